// The selected run in words: whether it is right, how long it took, how that compares, and what limits it.
#pragma once

#include <lathe/experiment/explanation.hpp>
#include <lathe/experiment/verdict.hpp>

#include <QWidget>

class QPushButton;

namespace lathe::ui {

class Workspace;

class VerdictPanel : public QWidget {
    Q_OBJECT
public:
    explicit VerdictPanel(Workspace& workspace);

    /// Empty before the first run.
    [[nodiscard]] const Verdict& verdict() const { return verdict_; }
    [[nodiscard]] const Explanation& limit() const { return limit_; }

signals:
    void painted();

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void refresh();
    void offerMeasuring();
    void paintInvitation(QPainter& painter) const;
    void paintVerdict(QPainter& painter, const Run& run) const;
    [[nodiscard]] QRect line(int top, int height) const;

    Workspace& workspace_;
    Verdict verdict_;
    Explanation limit_;
    QString detail_;
    QPushButton* measure_;
};

} // namespace lathe::ui
