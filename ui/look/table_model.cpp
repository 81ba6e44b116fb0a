#include "table_model.hpp"

#include "controls.hpp"

namespace lathe::ui {

CellModel::CellModel(std::vector<TableColumn> columns, QObject* parent)
    : QAbstractTableModel(parent), columns_(std::move(columns)) {}

void TableModel::setRows(std::vector<TableRow> rows) {
    beginResetModel();
    rows_ = std::move(rows);
    endResetModel();
}

void TableModel::setTable(std::vector<TableColumn> columns, std::vector<TableRow> rows) {
    beginResetModel();
    setColumns(std::move(columns));
    rows_ = std::move(rows);
    endResetModel();
}

int TableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int CellModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(columns_.size());
}

QVariant CellModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    constexpr int longText = 60;
    const TableCell cell = cellAt(index.row(), index.column());
    switch (role) {
    case Qt::DisplayRole:
        return cell.text;
    case Qt::ToolTipRole:
        return plainToolTip(cell.tip.isEmpty() && cell.text.size() > longText ? cell.text : cell.tip);
    case Qt::DecorationRole:
        return cell.icon.isNull() ? QVariant() : cell.icon;
    case Qt::ForegroundRole:
        return colour(cell.tone);
    case Qt::FontRole:
        return columns_.at(index.column()).numeric || columns_.at(index.column()).code ? codeFont(12) : QVariant();
    case Qt::TextAlignmentRole:
        return alignment(index.column());
    default:
        return {};
    }
}

QVariant CellModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) {
        return {};
    }
    return role == Qt::DisplayRole         ? columns_.at(section).title
           : role == Qt::TextAlignmentRole ? alignment(section)
                                           : QVariant();
}

QVariant CellModel::alignment(int column) const {
    return static_cast<int>(Qt::AlignVCenter | (columns_.at(column).numeric ? Qt::AlignRight : Qt::AlignLeft));
}

} // namespace lathe::ui
