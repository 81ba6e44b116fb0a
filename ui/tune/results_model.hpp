// A tuning's rows as a table that sorts by any column. Cells are made as they are shown, so any number of rows is
// cheap.
#pragma once

#include "../look/table_model.hpp"
#include "../state/findings.hpp"

namespace lathe::ui {

class ResultsModel : public CellModel {
public:
    /// A column for each of Findings::dimensions follows these, and then the note.
    enum Column { numberColumn, verdictColumn, timeColumn, noiseColumn, speedupColumn, firstParameterColumn };

    explicit ResultsModel(QObject* parent);

    void setFindings(SharedFindings findings);
    /// The result's row that a line of the table shows, and the other way round.
    [[nodiscard]] std::size_t rowAt(int line) const { return order_.at(line); }
    [[nodiscard]] int lineOf(std::size_t row) const;

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    /// Rows that lack the column's value come last either way.
    void sort(int column, Qt::SortOrder order) override;

protected:
    [[nodiscard]] TableCell cellAt(int line, int column) const override;

private:
    [[nodiscard]] std::optional<double> keyOf(std::size_t row) const;

    SharedFindings findings_;
    std::vector<std::size_t> order_;
    int sortColumn_ = timeColumn;
    Qt::SortOrder sortOrder_ = Qt::AscendingOrder;
};

} // namespace lathe::ui
