// The generated code of the experiment's kernels, linked to their source line by line, with the resources they use.
#pragma once

#include <lathe/compute/compilation.hpp>

#include <QWidget>

class QComboBox;
class QLabel;

namespace lathe::ui {

class CodeEditor;
class EditorTabs;
class Workspace;

class AssemblyView : public QWidget {
    Q_OBJECT
public:
    AssemblyView(Workspace& workspace, EditorTabs& editors);

    /// Only while it is active does compiling also make assembly.
    void setActive(bool active);
    [[nodiscard]] const Assembly& assembly() const { return assembly_; }

private:
    void request();
    void refresh();
    void followSource();
    void followListing();
    /// Tints the listing's lines that came from a source line, and gives them.
    std::vector<int> tintFrom(const std::string& file, int line);

    Workspace& workspace_;
    EditorTabs& editors_;
    QComboBox* languages_;
    QComboBox* architectures_;
    QLabel* resources_;
    CodeEditor* listing_;
    Assembly assembly_;
    bool active_ = false;
    bool linking_ = false;
};

} // namespace lathe::ui
