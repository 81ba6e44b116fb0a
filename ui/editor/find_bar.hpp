// The strip under the editor that finds, replaces and goes to a line.
#pragma once

#include <QFrame>

#include <functional>

class QLabel;
class QLineEdit;
class QToolButton;

namespace lathe::ui {

class CodeEditor;

class FindBar : public QFrame {
public:
    enum class Task : std::uint8_t { find, replace, goToLine };

    /// `editor` gives the one to work on, or null.
    explicit FindBar(std::function<CodeEditor*()> editor);

    void open(Task task);
    /// Selects the next match, going round the end.
    void findNext(bool forwards);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Match {
        long start = 0;
        long end = 0;
    };

    [[nodiscard]] std::vector<Match> matches() const;
    void select(long from, bool forwards);
    void replace(bool all);
    void dismiss();

    std::function<CodeEditor*()> editor_;
    QWidget* findRow_;
    QWidget* replaceRow_;
    QLineEdit* needle_;
    QLineEdit* replacement_;
    QLineEdit* line_;
    QToolButton* matchCase_;
    QToolButton* wholeWords_;
    QLabel* count_;
};

} // namespace lathe::ui
