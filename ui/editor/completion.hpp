// The popup that completes built-in names, each with a line of help.
#pragma once

#include "dialect.hpp"

#include <QObject>

class QCompleter;
class QKeyEvent;
class QsciScintilla;

namespace lathe::ui {

class TableModel;

class Completion : public QObject {
public:
    explicit Completion(QsciScintilla* editor);

    void setBuiltins(std::vector<Builtin> builtins);
    /// Empty for a word that is no built-in.
    [[nodiscard]] QString helpFor(const QString& word) const;

    /// Whether the popup is open and needs this key for itself.
    [[nodiscard]] bool takes(const QKeyEvent& key) const;
    /// Opens, narrows or closes the popup after the editor has handled a key.
    void follow(const QKeyEvent& key);
    /// Opens it however little has been typed.
    void offer();

private:
    [[nodiscard]] QString prefix() const;
    void insert(const QString& usage);

    QsciScintilla* editor_;
    std::vector<Builtin> builtins_;
    TableModel* model_;
    QCompleter* completer_;
};

} // namespace lathe::ui
