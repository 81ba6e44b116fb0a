#include "completion.hpp"

#include "../look/controls.hpp"
#include "../look/table_model.hpp"
#include "../state/strings.hpp"

#include <QCompleter>
#include <QHeaderView>
#include <QKeyEvent>
#include <QStyledItemDelegate>
#include <QTreeView>
#include <Qsci/qscilexercpp.h>
#include <Qsci/qsciscintilla.h>

namespace lathe::ui {
namespace {

using Sci = QsciScintillaBase;

} // namespace

Completion::Completion(QsciScintilla* editor)
    : QObject(editor), editor_(editor),
      model_(new TableModel({{.title = Tr::tr("Usage"), .code = true}, {Tr::tr("Help")}}, this)),
      completer_(new QCompleter(model_, this)) {
    QTreeView* popup = withRole(makeTable(model_, {}), "popup");
    popup->setHeaderHidden(true);
    popup->setSelectionBehavior(QAbstractItemView::SelectRows);
    completer_->setPopup(popup);
    popup->setItemDelegate(new QStyledItemDelegate(popup));
    completer_->setWidget(editor);
    completer_->setCompletionRole(Qt::DisplayRole);
    completer_->setMaxVisibleItems(9);
    connect(completer_, qOverload<const QString&>(&QCompleter::activated), this, &Completion::insert);
}

void Completion::setBuiltins(std::vector<Builtin> builtins) {
    builtins_ = std::move(builtins);
    std::vector<TableRow> rows;
    rows.reserve(builtins_.size());
    for (const Builtin& builtin : builtins_) {
        rows.push_back({{builtin.usage}, {builtin.help, Tone::muted}});
    }
    model_->setRows(std::move(rows));
}

QString Completion::helpFor(const QString& word) const {
    for (const Builtin& builtin : builtins_) {
        if (builtin.name == word) {
            return builtin.usage + "\n" + builtin.help;
        }
    }
    return {};
}

bool Completion::takes(const QKeyEvent& key) const {
    return completer_->popup()->isVisible() && (key.key() == Qt::Key_Return || key.key() == Qt::Key_Enter ||
                                                key.key() == Qt::Key_Tab || key.key() == Qt::Key_Escape);
}

void Completion::follow(const QKeyEvent& key) {
    if (key.key() == Qt::Key_Shift) {
        return;
    }
    constexpr int shortest = 3;
    const QString typed = prefix();
    const bool open = completer_->popup()->isVisible();
    const bool extends = !key.text().isEmpty() && typed.endsWith(key.text());
    const long position = editor_->SendScintilla(Sci::SCI_GETCURRENTPOS);
    const long style = editor_->SendScintilla(Sci::SCI_GETSTYLEAT, position - static_cast<long>(typed.size()));
    const bool inComment = style >= QsciLexerCPP::Comment && style <= QsciLexerCPP::CommentDoc;
    const bool whole = !helpFor(typed).isEmpty();
    if (!inComment && !whole &&
        (open ? extends || key.key() == Qt::Key_Backspace : extends && typed.size() >= shortest) && !typed.isEmpty()) {
        offer();
    } else {
        completer_->popup()->hide();
    }
}

void Completion::offer() {
    completer_->setCompletionPrefix(prefix());
    auto* popup = static_cast<QTreeView*>(completer_->popup());
    if (completer_->completionCount() == 0 || editor_->isReadOnly()) {
        popup->hide();
        return;
    }
    const long start = editor_->SendScintilla(Sci::SCI_GETCURRENTPOS) - prefix().size();
    popup->ensurePolished();
    const QAbstractItemView* view = popup;
    completer_->complete({static_cast<int>(editor_->SendScintilla(Sci::SCI_POINTXFROMPOSITION, 0UL, start)) - 12,
                          static_cast<int>(editor_->SendScintilla(Sci::SCI_POINTYFROMPOSITION, 0UL, start)),
                          view->sizeHintForColumn(0) + view->sizeHintForColumn(1) + 20, editor_->textHeight(0)});
    popup->setCurrentIndex(completer_->completionModel()->index(0, 0));
}

QString Completion::prefix() const {
    const long position = editor_->SendScintilla(Sci::SCI_GETCURRENTPOS);
    return editor_->text(static_cast<int>(editor_->SendScintilla(Sci::SCI_WORDSTARTPOSITION, position, 1L)),
                         static_cast<int>(position));
}

void Completion::insert(const QString& usage) {
    const long position = editor_->SendScintilla(Sci::SCI_GETCURRENTPOS);
    editor_->SendScintilla(Sci::SCI_SETSEL, editor_->SendScintilla(Sci::SCI_WORDSTARTPOSITION, position, 1L), position);
    editor_->replaceSelectedText(usage.section('(', 0, 0));
}

} // namespace lathe::ui
