// A tuning's result with all that the views need to show it.
#pragma once

#include <lathe/experiment/tuning_result.hpp>

#include <QStringList>

namespace lathe::ui {

struct Findings {
    /// A parameter that has more than one value.
    struct Dimension {
        std::size_t parameter = 0;
        QString name;
        QStringList labels;      ///< Its values in order.
        std::vector<int> places; ///< For each of the parameter's values, its place among the labels.
        double importance = 0;
    };

    TuningResult result;
    std::vector<Dimension> dimensions; ///< In the order of the parameters.
    std::size_t failures = 0;

    /// Takes a moment for many rows, so it belongs on a lane.
    [[nodiscard]] static std::shared_ptr<const Findings> of(TuningResult result);

    [[nodiscard]] int placeOf(std::size_t row, const Dimension& dimension) const {
        return dimension.places[result.rows[row].point[dimension.parameter]];
    }
    /// Nothing for a row that failed.
    [[nodiscard]] std::optional<double> timeOf(std::size_t row) const;
    /// How many times faster than the default a row is. Nothing unless both passed.
    [[nodiscard]] std::optional<double> speedupOf(std::size_t row) const;
    /// "best, default", "cut short", or why it failed.
    [[nodiscard]] QString noteOn(std::size_t row) const;
    /// Its number, values, time and note, on lines of their own.
    [[nodiscard]] QString describe(std::size_t row) const;
    /// Indices into `dimensions`, the most important first.
    [[nodiscard]] std::vector<std::size_t> byImportance() const;
};

using SharedFindings = std::shared_ptr<const Findings>;

} // namespace lathe::ui
