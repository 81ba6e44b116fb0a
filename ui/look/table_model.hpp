// Item models over cells that hold their own text, tone and icon.
#pragma once

#include "theme.hpp"

#include <QAbstractTableModel>
#include <QIcon>

#include <vector>

namespace lathe::ui {

struct TableColumn {
    QString title;
    bool numeric = false; ///< Aligned to the right, in figures of one width.
    bool code = false;    ///< In the editor's font, which never turns the x of 0x10 into a times sign.
};

struct TableCell {
    QString text;
    Tone tone = Tone::text;
    QIcon icon;
    QString tip;
};

using TableRow = std::vector<TableCell>;

/// Shows cells in the window's style.
class CellModel : public QAbstractTableModel {
public:
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

protected:
    CellModel(std::vector<TableColumn> columns, QObject* parent);

    [[nodiscard]] virtual TableCell cellAt(int row, int column) const = 0;
    /// Only during a reset.
    void setColumns(std::vector<TableColumn> columns) { columns_ = std::move(columns); }

private:
    [[nodiscard]] QVariant alignment(int column) const;

    std::vector<TableColumn> columns_;
};

/// For tables that are replaced as a whole.
class TableModel : public CellModel {
public:
    TableModel(std::vector<TableColumn> columns, QObject* parent) : CellModel(std::move(columns), parent) {}

    /// Each row has a cell for every column.
    void setRows(std::vector<TableRow> rows);
    void setTable(std::vector<TableColumn> columns, std::vector<TableRow> rows);

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;

protected:
    [[nodiscard]] TableCell cellAt(int row, int column) const override { return rows_.at(row).at(column); }

private:
    std::vector<TableRow> rows_;
};

} // namespace lathe::ui
