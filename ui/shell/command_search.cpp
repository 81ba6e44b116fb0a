#include "command_search.hpp"

#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../look/table_model.hpp"
#include "../state/strings.hpp"

#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QMenuBar>
#include <QPushButton>
#include <QTreeView>

namespace lathe::ui {
namespace {

struct Command {
    QObject* target; ///< An action or a button.
    QString name;
    QString menu;
    QString synonyms;
    QString keys;
};

void collect(const QList<QAction*>& actions, const QString& menu, std::vector<Command>& all) {
    for (QAction* action : actions) {
        const QString name = action->text().remove('&');
        if (QMenu* inner = action->menu()) {
            emit inner->aboutToShow(); // Some are filled only then.
            collect(inner->actions(), name, all);
        } else if (!action->isSeparator() && action->isEnabled()) {
            all.push_back(
                {action, name, menu, action->data().toString(), action->shortcut().toString(QKeySequence::NativeText)});
        }
    }
}

/// Those on show that no menu has a command for.
void collectButtons(const QWidget& pages, std::vector<Command>& all) {
    for (QPushButton* button : pages.findChildren<QPushButton*>()) {
        const QString name = button->text().remove('&');
        const auto isTwin = [&](const Command& other) { return QString(other.name).remove(u'…') == name; };
        if (button->isVisible() && button->isEnabled() && button->window() == pages.window() &&
            !button->isCheckable() && !name.isEmpty() && std::none_of(all.begin(), all.end(), isTwin)) {
            all.push_back({button, name, Tr::tr("This page"), {}, {}});
        }
    }
}

/// Lower is better: the whole name, its start, any part of it, and last the menu or another word for the command.
int rankOf(const Command& command, const QString& query) {
    const QString name = QString(command.name).remove(u'…');
    return name.compare(query, Qt::CaseInsensitive) == 0 ? 0
           : name.startsWith(query, Qt::CaseInsensitive) ? 1
           : name.contains(query, Qt::CaseInsensitive)   ? 2
                                                         : 3;
}

} // namespace

CommandSearch::CommandSearch(QWidget* window, const QMenuBar& menus, const QWidget& pages)
    : Sheet(window, {600, 400}), menus_(menus), pages_(pages), query_(new QLineEdit),
      model_(new TableModel({{Tr::tr("Menu")}, {Tr::tr("Command")}, {Tr::tr("Keys"), true}}, this)),
      table_(makeTable(model_, Tr::tr("No command matches."))) {
    query_->setPlaceholderText(Tr::tr("Search commands"));
    query_->setAccessibleName(query_->placeholderText());
    query_->addAction(themedIcon("search"), QLineEdit::LeadingPosition);
    table_->setHeaderHidden(true);
    table_->setFocusPolicy(Qt::NoFocus);
    table_->header()->setStretchLastSection(false);
    table_->header()->setSectionResizeMode(1, QHeaderView::Stretch);
    QVBoxLayout* layout = makeColumn(panel(), {10, 10, 10, 10}, 8);
    layout->addWidget(query_);
    layout->addWidget(table_);
    setFocusProxy(query_);
    connect(query_, &QLineEdit::textEdited, this, &CommandSearch::list);
    connect(query_, &QLineEdit::returnPressed, this, &CommandSearch::trigger);
    connect(table_, &QTreeView::clicked, this, &CommandSearch::trigger);
}

void CommandSearch::showEvent(QShowEvent* event) {
    Sheet::showEvent(event);
    query_->clear();
    list();
}

void CommandSearch::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Up || event->key() == Qt::Key_Down) {
        const QModelIndex next = model_->index(table_->currentIndex().row() + (event->key() == Qt::Key_Up ? -1 : 1), 0);
        table_->setCurrentIndex(next.isValid() ? next : table_->currentIndex());
    } else {
        Sheet::keyPressEvent(event);
    }
}

void CommandSearch::list() {
    std::vector<Command> all;
    collect(menus_.actions(), {}, all);
    collectButtons(pages_, all);
    std::stable_sort(all.begin(), all.end(), [query = query_->text().trimmed()](const Command& a, const Command& b) {
        return rankOf(a, query) < rankOf(b, query);
    });
    const QStringList words = query_->text().split(' ', Qt::SkipEmptyParts);
    std::vector<TableRow> rows;
    listed_.clear();
    for (const Command& command : all) {
        if (std::all_of(words.begin(), words.end(), [&](const QString& word) {
                return (command.menu + ' ' + command.name + ' ' + command.synonyms).contains(word, Qt::CaseInsensitive);
            })) {
            listed_.emplace_back(command.target);
            rows.push_back({{command.menu, Tone::muted}, {command.name}, {command.keys, Tone::muted}});
        }
    }
    model_->setRows(std::move(rows));
    table_->setCurrentIndex(model_->index(0, 0));
}

void CommandSearch::trigger() {
    if (table_->currentIndex().isValid()) {
        const QPointer<QObject> target = listed_.at(table_->currentIndex().row());
        dismiss();
        if (auto* action = qobject_cast<QAction*>(target)) {
            action->trigger();
        } else if (auto* button = qobject_cast<QPushButton*>(target)) {
            button->click();
        }
    }
}

} // namespace lathe::ui
