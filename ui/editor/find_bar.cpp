#include "find_bar.hpp"

#include "../look/controls.hpp"
#include "../state/strings.hpp"
#include "code_editor.hpp"

#include <QGuiApplication>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPushButton>
#include <QToolButton>

#include <algorithm>

namespace lathe::ui {
namespace {

using Sci = QsciScintillaBase;

QLineEdit* makeField(const QString& name) {
    auto* field = withRole(new QLineEdit, "field");
    field->setObjectName(name);
    field->setPlaceholderText(name);
    return field;
}

QToolButton* makeOption(const QString& text, const QString& tip) {
    QToolButton* option = makeChip(text);
    option->setAutoExclusive(false);
    option->setToolTip(tip);
    return option;
}

} // namespace

FindBar::FindBar(std::function<CodeEditor*()> editor)
    : editor_(std::move(editor)), findRow_(new QWidget), replaceRow_(new QWidget), needle_(makeField(Tr::tr("Find"))),
      replacement_(makeField(Tr::tr("Replace with"))), line_(makeField(Tr::tr("Go to line"))),
      matchCase_(makeOption(Tr::tr("Aa"), Tr::tr("Match case"))),
      wholeWords_(makeOption(Tr::tr("Word"), Tr::tr("Whole words only"))), count_(makeLabel({}, "muted")) {
    withRole(this, "strip");
    QToolButton* previous = makeIconButton("up", Tr::tr("Previous match (Shift+F3)"));
    QToolButton* next = makeIconButton("down", Tr::tr("Next match (F3)"));
    QToolButton* closer = makeIconButton("close", Tr::tr("Close (Esc)"));
    QPushButton* one = makeButton(Tr::tr("Replace"), "small");
    QPushButton* all = makeButton(Tr::tr("Replace all"), "small");

    QHBoxLayout* finding = makeRow(findRow_, {}, 6);
    for (QWidget* widget : std::initializer_list<QWidget*>{needle_, count_, matchCase_, wholeWords_, previous, next}) {
        finding->addWidget(widget);
    }
    QHBoxLayout* replacing = makeRow(replaceRow_, {}, 6);
    for (QWidget* widget : std::initializer_list<QWidget*>{replacement_, one, all}) {
        replacing->addWidget(widget);
    }
    QVBoxLayout* rows = makeColumn(nullptr, {}, 4);
    rows->addWidget(findRow_);
    rows->addWidget(replaceRow_);
    rows->addWidget(line_);
    QHBoxLayout* layout = makeRow(this, {12, 6, 6, 6}, 4);
    layout->addLayout(rows, 1);
    layout->addWidget(closer, 0, Qt::AlignTop);

    const auto search = [this] {
        if (const CodeEditor* target = editor_()) {
            select(target->SendScintilla(Sci::SCI_GETSELECTIONSTART), true);
        }
    };
    connect(needle_, &QLineEdit::textEdited, this, search);
    connect(matchCase_, &QToolButton::toggled, this, search);
    connect(wholeWords_, &QToolButton::toggled, this, search);
    connect(needle_, &QLineEdit::returnPressed, this,
            [this] { findNext(!QGuiApplication::keyboardModifiers().testFlag(Qt::ShiftModifier)); });
    connect(previous, &QToolButton::clicked, this, [this] { findNext(false); });
    connect(next, &QToolButton::clicked, this, [this] { findNext(true); });
    connect(replacement_, &QLineEdit::returnPressed, this, [this] { replace(false); });
    connect(one, &QPushButton::clicked, this, [this] { replace(false); });
    connect(all, &QPushButton::clicked, this, [this] { replace(true); });
    connect(closer, &QToolButton::clicked, this, &FindBar::dismiss);
    connect(line_, &QLineEdit::returnPressed, this, [this] {
        const int line = line_->text().section(':', 0, 0).toInt();
        if (CodeEditor* target = editor_(); target != nullptr && line > 0) {
            target->goTo(line, line_->text().section(':', 1).toInt());
            dismiss();
        }
    });
    hide();
}

void FindBar::open(Task task) {
    findRow_->setVisible(task != Task::goToLine);
    replaceRow_->setVisible(task == Task::replace);
    line_->setVisible(task == Task::goToLine);
    const QString selected = editor_() != nullptr ? editor_()->selectedText() : QString();
    if (!selected.isEmpty() && !selected.contains('\n')) {
        needle_->setText(selected);
    }
    count_->clear();
    show();
    QLineEdit* field = task == Task::goToLine ? line_ : needle_;
    field->setFocus();
    field->selectAll();
}

void FindBar::findNext(bool forwards) {
    if (const CodeEditor* target = editor_()) {
        select(target->SendScintilla(forwards ? Sci::SCI_GETSELECTIONEND : Sci::SCI_GETSELECTIONSTART), forwards);
    }
}

std::vector<FindBar::Match> FindBar::matches() const {
    const CodeEditor* target = editor_();
    const QByteArray needle = needle_->text().toUtf8();
    std::vector<Match> found;
    if (target == nullptr || needle.isEmpty()) {
        return found;
    }
    target->SendScintilla(Sci::SCI_SETSEARCHFLAGS, (matchCase_->isChecked() ? Sci::SCFIND_MATCHCASE : 0) |
                                                       (wholeWords_->isChecked() ? Sci::SCFIND_WHOLEWORD : 0));
    while (true) {
        target->SendScintilla(Sci::SCI_SETTARGETRANGE, found.empty() ? 0 : found.back().end, target->length());
        const long start = target->SendScintilla(Sci::SCI_SEARCHINTARGET, needle.size(), needle.data());
        if (start < 0) {
            return found;
        }
        found.push_back({start, target->SendScintilla(Sci::SCI_GETTARGETEND)});
    }
}

void FindBar::select(long from, bool forwards) {
    const std::vector<Match> found = matches();
    if (found.empty()) {
        count_->setText(needle_->text().isEmpty() ? "" : Tr::tr("No matches"));
        return;
    }
    const std::size_t before =
        std::count_if(found.begin(), found.end(), [&](const Match& match) { return match.start < from; });
    const std::size_t index = (before + (forwards ? 0 : found.size() - 1)) % found.size();
    editor_()->SendScintilla(Sci::SCI_SETSEL, found[index].start, found[index].end);
    count_->setText(Tr::tr("%1 of %2").arg(index + 1).arg(found.size()));
}

void FindBar::replace(bool all) {
    CodeEditor* target = editor_();
    if (target == nullptr) {
        return;
    }
    const QByteArray replacement = replacement_->text().toUtf8();
    const std::vector<Match> found = matches();
    const Match selected{target->SendScintilla(Sci::SCI_GETSELECTIONSTART),
                         target->SendScintilla(Sci::SCI_GETSELECTIONEND)};
    long next = selected.start;
    target->beginUndoAction();
    // From the end, so that the earlier places stay valid.
    std::for_each(found.rbegin(), found.rend(), [&](const auto& match) {
        if (all || (match.start == selected.start && match.end == selected.end)) {
            target->SendScintilla(Sci::SCI_SETTARGETRANGE, match.start, match.end);
            target->SendScintilla(Sci::SCI_REPLACETARGET, replacement.size(), replacement.data());
            next = match.start + replacement.size();
        }
    });
    target->endUndoAction();
    if (all) {
        count_->setText(Tr::tr("%1 replaced").arg(found.size()));
    } else {
        select(next, true);
    }
}

void FindBar::dismiss() {
    if (CodeEditor* target = editor_()) {
        target->setFocus();
    }
    hide();
}

void FindBar::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape) {
        dismiss();
    } else {
        QFrame::keyPressEvent(event);
    }
}

} // namespace lathe::ui
