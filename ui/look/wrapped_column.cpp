#include "wrapped_column.hpp"

#include "theme.hpp"

#include <QHeaderView>
#include <QStyledItemDelegate>
#include <QTreeView>

namespace lathe::ui {
namespace {

/// QTreeView wraps text when it paints, but leaves room for one line.
class WrappingDelegate final : public QStyledItemDelegate {
public:
    explicit WrappingDelegate(QTreeView& table) : QStyledItemDelegate(&table), table_(table) {}

    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const QSize line = QStyledItemDelegate::sizeHint(option, index);
        const QString text = index.data().toString();
        const QFontMetrics& metrics = option.fontMetrics;
        const int margins = line.width() - metrics.horizontalAdvance(text);
        const QRect room(0, 0, std::max(table_.columnWidth(index.column()) - margins, scaled(80)), 0);
        const int height = metrics.boundingRect(room, Qt::TextWordWrap, text).height();
        return {0, line.height() + std::max(height - metrics.height(), 0)};
    }

private:
    QTreeView& table_;
};

} // namespace

void wrapLastColumn(QTreeView& table) {
    const int last = table.header()->count() - 1;
    table.setWordWrap(true);
    table.setUniformRowHeights(false);
    table.setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    table.setItemDelegateForColumn(last, new WrappingDelegate(table));
    QObject::connect(table.header(), &QHeaderView::sectionResized, &table, &QTreeView::doItemsLayout,
                     Qt::QueuedConnection);
}

} // namespace lathe::ui
