// An editor for each of the experiment's files.
#pragma once

#include <QWidget>

class QTabWidget;

namespace lathe::ui {

class CodeEditor;
class FindBar;
class Workspace;

class EditorTabs : public QWidget {
    Q_OBJECT
public:
    explicit EditorTabs(Workspace& workspace);

    /// Null while nothing is open.
    [[nodiscard]] CodeEditor* current() const;
    [[nodiscard]] std::string currentFile() const;
    /// Null for a file that has no tab.
    [[nodiscard]] CodeEditor* editorOf(const std::string& file) const;
    [[nodiscard]] FindBar& findBar() const { return *findBar_; }
    /// Shows a file's tab with the cursor at a place. Does nothing for a file that has no tab.
    void reveal(const std::string& file, int line, int column = 1);

signals:
    void cursorMoved();

private:
    [[nodiscard]] CodeEditor* editorAt(int index) const;
    void closeAll();
    void syncTabs();
    void syncText(const std::string& file);
    void followActiveSource();
    void showDiagnostics();

    Workspace& workspace_;
    QTabWidget* tabs_;
    FindBar* findBar_;
    std::string followed_;
    bool typing_ = false;
};

} // namespace lathe::ui
