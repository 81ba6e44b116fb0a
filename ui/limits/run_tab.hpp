// What the tabs about the run on show share: they follow it only while they are seen, and dim when it is stale.
#pragma once

#include <QWidget>

class QComboBox;
class QLabel;

namespace lathe {
struct Run;
}

namespace lathe::ui {

class Workspace;

class RunTab : public QWidget {
protected:
    RunTab(Workspace& workspace, const QString& name);

    /// `run` is null before the first.
    virtual void present(const Run* run) = 0;
    void refresh();
    void showEvent(QShowEvent* event) override;

    [[nodiscard]] Workspace& workspace() const { return workspace_; }
    /// Keeps the choice while the entries stay the same, and hides a picker that offers none. Gives the index.
    static std::size_t offer(QComboBox& picker, const QStringList& entries, std::size_t first);

private:
    Workspace& workspace_;
};

} // namespace lathe::ui
