#include "entry_list.hpp"

#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../look/table_model.hpp"
#include "../state/strings.hpp"
#include "plane.hpp"

#include <QCollator>
#include <QHeaderView>
#include <QLineEdit>
#include <QSortFilterProxyModel>
#include <QTreeView>

#include <numeric>

namespace lathe::ui {

EntryList::EntryList()
    : query_(new QLineEdit),
      model_(new TableModel({{Tr::tr("TENSOR")}, {Tr::tr("TYPE AND SHAPE"), false, true}}, this)),
      matches_(new QSortFilterProxyModel(this)) {
    matches_->setSourceModel(model_);
    matches_->setFilterCaseSensitivity(Qt::CaseInsensitive);
    table_ = makeTable(matches_, Tr::tr("No name matches."));
    table_->setObjectName("entries");
    // Names differ at their ends.
    table_->setTextElideMode(Qt::ElideLeft);
    table_->header()->setStretchLastSection(false);
    table_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    query_->setObjectName("Filter");
    query_->setPlaceholderText(Tr::tr("Filter by name"));
    query_->addAction(themedIcon("search"), QLineEdit::LeadingPosition);
    QVBoxLayout* layout = makeColumn(this);
    QHBoxLayout* top = makeRow(nullptr, {10, 8, 10, 4});
    top->addWidget(query_);
    layout->addLayout(top);
    layout->addWidget(table_, 1);
    setFocusProxy(table_);
    connect(query_, &QLineEdit::textChanged, matches_, &QSortFilterProxyModel::setFilterFixedString);
    connect(query_, &QLineEdit::returnPressed, this, [this] {
        step(0);
        table_->setFocus();
    });
    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& current) {
                if (current.isValid()) {
                    emit chosen(order_.at(matches_->mapToSource(current).row()));
                }
            });
}

void EntryList::present(const std::vector<TensorEntry>& entries, const std::string& name) {
    // Layer 2 comes before layer 10. The collator ignores numbers in the C locale.
    QCollator collator{QLocale(QLocale::English)};
    collator.setNumericMode(true);
    std::vector<QCollatorSortKey> keys;
    keys.reserve(entries.size());
    for (const TensorEntry& entry : entries) {
        keys.push_back(collator.sortKey(toQt(entry.name)));
    }
    order_.resize(entries.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::stable_sort(order_.begin(), order_.end(), [&](std::size_t a, std::size_t b) { return keys[a] < keys[b]; });

    std::vector<TableRow> rows;
    rows.reserve(entries.size());
    int first = -1;
    for (const std::size_t index : order_) {
        const TensorEntry& entry = entries[index];
        const bool readable = entry.problem.empty();
        if (entry.name == name || (first < 0 && readable && longAxes(entry.spec.shape).size() > 1)) {
            first = static_cast<int>(rows.size());
        }
        rows.push_back({{toQt(entry.name), Tone::text, {}, toQt(entry.name)},
                        readable ? TableCell{toQt(to_string(entry.spec)), Tone::muted, {}, toQt(entry.note)}
                                 : TableCell{Tr::tr("unreadable"), Tone::warning}});
    }
    model_->setRows(std::move(rows));
    query_->clear();
    table_->setCurrentIndex(matches_->index(std::max(first, 0), 0));
}

void EntryList::step(int places) {
    if (const int count = matches_->rowCount(); count > 0) {
        table_->setCurrentIndex(
            matches_->index((std::max(table_->currentIndex().row(), 0) + count + places) % count, 0));
    }
}

} // namespace lathe::ui
