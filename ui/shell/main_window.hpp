// The window: a toolbar, a bar of modes, the page of the chosen mode, and the menus that reach everything.
#pragma once

#include <QMainWindow>

#include <filesystem>
#include <functional>
#include <memory>

class QBoxLayout;
class QStackedWidget;

namespace lathe::ui {

class Activity;
class BenchPage;
class CommandSearch;
class Errands;
class Gallery;
class ReportPage;
class RunBar;
class Sheet;
class StepSheet;
class Steps;
class TimelinePage;
class Traces;
class TunePage;
class Tuning;
class Workspace;

class MainWindow : public QMainWindow {
    Q_OBJECT
public:
    /// Opens `file`, or what was open last when it is empty. Needs prepareApplication().
    explicit MainWindow(const std::filesystem::path& file = {});
    ~MainWindow() override;

    /// An experiment, a bare kernel, a result, a trace, or another tuner's file. Tensors get a window of their own.
    void open(const std::filesystem::path& file);

    [[nodiscard]] Workspace& workspace() const { return *workspace_; }
    [[nodiscard]] Errands& errands() const { return *errands_; }
    [[nodiscard]] Steps& steps() const { return *steps_; }
    [[nodiscard]] Tuning& tuning() const { return *tuning_; }
    [[nodiscard]] Traces& traces() const { return *traces_; }
    [[nodiscard]] BenchPage& bench() const { return *bench_; }
    [[nodiscard]] TimelinePage& timeline() const { return *timeline_; }
    [[nodiscard]] ReportPage& report() const { return *report_; }
    [[nodiscard]] Gallery& gallery() const { return *gallery_; }

    /// Adds to the Run menu, and with an icon to the toolbar too.
    QAction* addRunCommand(const QString& text, const QStringList& keys, const std::function<void()>& act,
                           const QString& icon = {});
    /// Shows its progress in the toolbar, and lets Stop end it.
    void follow(Activity& activity);
    void showPage(QWidget& page);

protected:
    bool focusNextPrevChild(bool next) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    QAction* addCommand(QMenu* menu, const QString& text, const QStringList& keys, const std::function<void()>& act);
    void addFileMenu();
    void addEditMenu();
    void addRunMenu();
    void addTimeLimits(QMenu* menu);
    void addViewMenu(QBoxLayout* modeBar);
    void addTabCommands(QMenu* menu);
    void addHelpMenu();
    void addMode(QMenu* menu, QBoxLayout* modeBar, const QString& name, const QString& icon, const QString& key,
                 QWidget* page);

    /// The sheet on show, or else the window.
    [[nodiscard]] QWidget& focusScope();
    void showTitle();
    void askToOpen();
    void askToSaveAs();
    void askToExport();
    void askForKernelFile();

    std::unique_ptr<Workspace> workspace_;
    std::unique_ptr<Errands> errands_;
    std::unique_ptr<Steps> steps_;
    std::unique_ptr<Tuning> tuning_;
    std::unique_ptr<Traces> traces_;
    QStackedWidget* pages_;
    RunBar* runBar_;
    BenchPage* bench_;
    TunePage* tune_;
    TimelinePage* timeline_;
    ReportPage* report_;
    Gallery* gallery_;
    StepSheet* stepSheet_;
    CommandSearch* commands_;
    Sheet* settings_;
    QMenu* runMenu_ = nullptr;
    QMenu* tabMenu_ = nullptr;
    QAction* stop_ = nullptr;
};

/// Call once a QApplication exists: restores the C locale and applies the user's language and theme.
void prepareApplication();

} // namespace lathe::ui
