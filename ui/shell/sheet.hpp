// A panel that floats over the dimmed window. Escape, or a click beside it, puts it away.
#pragma once

#include <QPointer>
#include <QToolButton>
#include <QWidget>

class QFrame;

namespace lathe::ui {

class Sheet : public QWidget {
public:
    /// `most` is the panel's size where the window has room for it.
    Sheet(QWidget* window, QSize most);

    void present();
    void dismiss();

protected:
    [[nodiscard]] QFrame* panel() const { return panel_; }
    /// The button that dismisses it.
    [[nodiscard]] QToolButton* makeCloser();

    bool eventFilter(QObject* watched, QEvent* event) override;
    /// Tab stays within the sheet.
    bool focusNextPrevChild(bool next) override;
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    void cover();

    QFrame* panel_;
    QSize most_;
    QPointer<QWidget> focusBefore_;
};

} // namespace lathe::ui
