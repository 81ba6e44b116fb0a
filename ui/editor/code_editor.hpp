// A text editor for one file. It holds the file's bytes as they are, so what is not edited saves back unchanged.
#pragma once

#include "dialect.hpp"

#include <lathe/source/diagnostic.hpp>

#include <Qsci/qsciscintilla.h>

namespace lathe::ui {

class Completion;

/// A few characters beside a line's number.
struct MarginNote {
    int line = 0;
    QString text;
    bool warning = false;
};

class CodeEditor : public QsciScintilla {
    Q_OBJECT
public:
    CodeEditor(Dialect dialect, std::string_view bytes);

    void setDialect(Dialect dialect);
    void setPlaceholder(const QString& text) { placeholder_ = text; }

    [[nodiscard]] std::string contents() const;
    /// Replaces only the part that differs, as one step of Undo. Does not emit edited().
    void setContents(std::string_view bytes);

    /// Underlines each place, and shows the message below its line.
    void showDiagnostics(const std::vector<Diagnostic>& diagnostics);
    /// Replaces the earlier ones. The margin is as wide as they need.
    void showMarginNotes(const std::vector<MarginNote>& notes);
    /// Empty for a line that has none.
    [[nodiscard]] QString marginNote(int line) const;
    /// Tints these lines, and no others. Lines count from 1 throughout.
    void tintLines(const std::vector<int>& lineNumbers);
    void goTo(int line, int column = 1);
    [[nodiscard]] int currentLine() const;
    /// Comments the selected lines, or uncomments them when all are comments.
    void toggleComment();
    /// Offers the built-ins that begin as the word at the cursor does.
    void complete();

signals:
    void dialectChanged();
    void edited();

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    void restyle();
    void fitMargin();
    void wrapMessages();
    void indentAfter(int character);
    void underline(const Diagnostic& diagnostic, int line);

    Dialect dialect_;
    Completion* completion_;
    QString placeholder_;
    QString widestNote_;
    bool byteOrderMark_ = false;
    bool replacing_ = false;
    bool annotated_ = false;
};

} // namespace lathe::ui
