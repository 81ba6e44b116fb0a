// Works a real window as a user does, with keys and clicks. Its worker and devices are real too.
#pragma once

#include <lathe/ui/editor/code_editor.hpp>
#include <lathe/ui/shell/main_window.hpp>
#include <lathe/ui/state/workspace.hpp>

#include <QAbstractItemModelTester>
#include <QTest>

namespace lathe::ui {
class TensorView;
}

namespace lathe::test {

/// Every function throws when the window lacks what it looks for, or never gets there.
class Driver {
public:
    /// Shows a window and puts each of its item models under QAbstractItemModelTester. Waits for nothing else.
    explicit Driver(const std::filesystem::path& file = {}, bool testModels = true);

    [[nodiscard]] ui::MainWindow& window() { return window_; }
    [[nodiscard]] ui::Workspace& workspace() { return window_.workspace(); }
    [[nodiscard]] ui::Document& document() { return workspace().document(); }
    [[nodiscard]] ui::CodeEditor& editor();
    [[nodiscard]] ui::TensorView& tensors();
    [[nodiscard]] QString experimentText();

    /// The first widget of this type and name that is not hidden by itself.
    template <typename Widget>
    [[nodiscard]] Widget& find(const QString& name = {}) {
        return *static_cast<Widget*>(findWidget(Widget::staticMetaObject, name));
    }
    /// Whether a label on show contains `text`.
    [[nodiscard]] bool says(const QString& text);
    void waitToSay(const QString& text);

    static void waitFor(const std::function<bool()>& condition, const char* what);
    /// Waits until nothing is being read, compiled, run or drawn.
    void settle();
    void press(const QString& keys);
    /// Clicks the button on show that has this name or text, once there is one.
    void click(const QString& name);
    /// Brings a page of a tab widget to the front.
    void openTab(QWidget& page);
    /// Picks the entry of a combo box that contains `text`.
    void choose(const QString& picker, const QString& text);
    /// Types into a field, and presses Return.
    void fill(const QString& field, const QString& text);
    /// Replaces the first `from` in the editor on show.
    void edit(const QString& from, const QString& to);
    /// Opens a blank experiment, and pastes a kernel into it.
    void pasteIntoBlank(const QString& kernel);
    /// Presses Ctrl+R and waits for the result.
    const Run& run();

private:
    [[nodiscard]] QWidget* findWidget(const QMetaObject& type, const QString& name);

    ui::MainWindow window_;
    /// They end first, since a QTreeWidget's model resets itself when its view is already half gone.
    std::vector<std::unique_ptr<QAbstractItemModelTester>> testers_;
};

/// Removes the drafts, runs and preferences that earlier windows left in the sandbox.
void forgetUser();

} // namespace lathe::test

/// The run has this status; otherwise its message shows.
#define COMPARE_STATUS(run, expected)                                                                                  \
    do {                                                                                                               \
        const lathe::Run& compared = (run);                                                                            \
        QVERIFY2(compared.status == (expected),                                                                        \
                 (std::string(to_string(compared.status)) + ": " + compared.message).c_str());                         \
    } while (false)
