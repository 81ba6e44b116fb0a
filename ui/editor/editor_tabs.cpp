#include "editor_tabs.hpp"

#include "../look/controls.hpp"
#include "../state/strings.hpp"
#include "../state/workspace.hpp"
#include "code_editor.hpp"
#include "find_bar.hpp"
#include "fix_bar.hpp"

#include <QTabBar>
#include <QTabWidget>

namespace lathe::ui {

EditorTabs::EditorTabs(Workspace& workspace)
    : workspace_(workspace), tabs_(new QTabWidget), findBar_(new FindBar([this] { return current(); })) {
    QVBoxLayout* layout = makeColumn(this);
    layout->addWidget(tabs_, 1);
    layout->addWidget(new FixBar(workspace));
    layout->addWidget(findBar_);
    tabs_->tabBar()->setFocusPolicy(Qt::TabFocus);

    const Document* document = &workspace.document();
    connect(document, &Document::opened, this, &EditorTabs::closeAll);
    connect(document, &Document::filesChanged, this, &EditorTabs::syncTabs);
    connect(document, &Document::edited, this, &EditorTabs::syncText);
    connect(&workspace, &Workspace::setupChanged, this, &EditorTabs::followActiveSource);
    connect(&workspace, &Workspace::diagnosticsChanged, this, &EditorTabs::showDiagnostics);
    connect(tabs_, &QTabWidget::currentChanged, this, &EditorTabs::cursorMoved);
}

CodeEditor* EditorTabs::current() const {
    return editorAt(tabs_->currentIndex());
}

std::string EditorTabs::currentFile() const {
    return current() == nullptr ? "" : current()->objectName().toStdString();
}

void EditorTabs::reveal(const std::string& file, int line, int column) {
    if (CodeEditor* editor = editorOf(file)) {
        tabs_->setCurrentWidget(editor);
        if (line > 0) {
            editor->goTo(line, column);
        }
    }
}

CodeEditor* EditorTabs::editorAt(int index) const {
    return static_cast<CodeEditor*>(tabs_->widget(index));
}

CodeEditor* EditorTabs::editorOf(const std::string& file) const {
    for (int index = 0; index < tabs_->count(); ++index) {
        if (editorAt(index)->objectName() == toQt(file)) {
            return editorAt(index);
        }
    }
    return nullptr;
}

void EditorTabs::closeAll() {
    while (tabs_->count() > 0) {
        delete tabs_->widget(0);
    }
    followed_.clear();
}

void EditorTabs::syncTabs() {
    // Sources come first, and the experiment last.
    std::vector<TextFile> files = workspace_.document().manuscript().files;
    std::rotate(files.begin(), files.begin() + 1, files.end());
    const bool first = tabs_->count() == 0;
    const auto wanted = [&](const CodeEditor* editor) {
        return std::any_of(files.begin(), files.end(),
                           [&](const TextFile& file) { return toQt(file.name) == editor->objectName(); });
    };
    int index = 0;
    for (const TextFile& file : files) {
        CodeEditor* editor = editorOf(file.name);
        if (CodeEditor* here = editorAt(index);
            editor == nullptr && here != nullptr && !wanted(here) && here->contents() == file.text) {
            // The file was renamed, and keeps its cursor and its Undo.
            editor = here;
        }
        if (editor == nullptr) {
            editor = new CodeEditor(dialectOf(file.name, file.text), file.text);
            editor->setPlaceholder(workspace_.document().manuscript().untitled()
                                       ? Tr::tr("Paste an OpenCL, CUDA or C++ kernel, and press Ctrl+R.\n"
                                                "Its arguments and launch are guessed from its signature.")
                                       : "");
            tabs_->insertTab(index, editor, {});
            connect(editor, &CodeEditor::cursorPositionChanged, this, &EditorTabs::cursorMoved);
            connect(editor, &CodeEditor::edited, this, [this, editor] {
                const std::string name = editor->objectName().toStdString();
                const std::string text = editor->contents();
                typing_ = true;
                editor->setDialect(dialectOf(name, text));
                workspace_.document().setText(name, text);
                typing_ = false;
            });
        }
        editor->setObjectName(toQt(file.name));
        editor->setAccessibleName(Tr::tr("Source of %1").arg(toQt(file.name)));
        editor->setAccessibleDescription(Tr::tr("Tab indents, and Ctrl+M leaves the editor."));
        editor->setDialect(dialectOf(file.name, file.text));
        tabs_->tabBar()->moveTab(tabs_->indexOf(editor), index);
        const QString name = toQt(std::filesystem::path(file.name).filename().string());
        tabs_->setTabText(index, plainCaption(name) + (file.modified() ? " •" : ""));
        tabs_->setTabToolTip(index++, plainToolTip(toQt(file.name)));
    }
    while (tabs_->count() > index) {
        QWidget* closed = tabs_->widget(index);
        tabs_->removeTab(index);
        closed->deleteLater();
    }
    followActiveSource();
    if (first) {
        current()->setFocus();
    }
}

void EditorTabs::syncText(const std::string& file) {
    for (const TextFile& text : workspace_.document().manuscript().files) {
        if (CodeEditor* editor = editorOf(file); editor != nullptr && text.name == file && !typing_) {
            editor->setContents(text.text);
        }
    }
}

void EditorTabs::followActiveSource() {
    const std::string source = workspace_.activeSource();
    if (source != followed_ && editorOf(source) != nullptr) {
        // Someone who is typing in the experiment's own tab stays there.
        const bool editing = !followed_.empty() && currentFile() == workspace_.document().experimentFile().name &&
                             current()->hasFocus() && current()->isUndoAvailable();
        followed_ = source;
        if (!editing) {
            reveal(source, 0);
        }
    }
}

void EditorTabs::showDiagnostics() {
    const std::vector<Diagnostic> all = workspace_.diagnostics();
    for (int index = 0; index < tabs_->count(); ++index) {
        std::vector<Diagnostic> own;
        std::copy_if(all.begin(), all.end(), std::back_inserter(own), [&](const Diagnostic& diagnostic) {
            return toQt(diagnostic.file) == editorAt(index)->objectName();
        });
        editorAt(index)->showDiagnostics(own);
    }
}

} // namespace lathe::ui
