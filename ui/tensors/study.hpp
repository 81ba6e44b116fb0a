// What is known so far of one tensor, and how it is to be shown.
#pragma once

#include "group_grid.hpp"
#include "peaks.hpp"

namespace lathe::ui {

/// The user's choices of colour and scale.
struct Style {
    std::optional<Ramp> ramp; ///< Nothing to choose by the data's signs.
    bool logarithmic = false;
    bool clips = false;
    bool keepsPeaks = false; ///< Whether a pixel of many values shows the greatest magnitude among them.
    bool showsGroups = false;
    Measure measure = Measure::absolute;

    bool operator==(const Style&) const = default;
};

struct Study {
    Evidence evidence;
    Plane plane;
    Style style;
    Statistics statistics; ///< Of the values.
    Statistics expected;   ///< Of the reference.
    Statistics errors;
    std::optional<std::size_t> worst;                            ///< The offset of the element that is most wrong.
    std::array<std::shared_ptr<const Peaks>, aspectCount> peaks; ///< Null until read, and where none are needed.
    QString caption;                                             ///< Why there is nothing to show.

    /// Whether there are elements to show for it.
    [[nodiscard]] bool has(Aspect aspect) const;
    [[nodiscard]] const Statistics& figures(Aspect aspect) const;
    [[nodiscard]] Reader reader(Aspect aspect) const { return {evidence, aspect, style.measure}; }
    /// The element that most deserves a look: the most wrong, or the largest error, a NaN, or the greatest magnitude.
    [[nodiscard]] std::optional<std::size_t> notable() const;

    [[nodiscard]] Ramp ramp(Aspect aspect) const;
    /// For errors, that of the right ones.
    [[nodiscard]] Shading shading(Aspect aspect) const;
    [[nodiscard]] Shading wrongShading() const;

    /// "Output", "Run 3", "Error in ULP".
    [[nodiscard]] QString title(Aspect aspect) const;
    /// "min 0   max 1.50   mean 0.731   sd 0.210".
    [[nodiscard]] QString summary(Aspect aspect) const;

    // These two read elements, so they belong on a lane.
    /// An element with all its digits, or with three for an error.
    [[nodiscard]] QString exactText(Aspect aspect, std::size_t offset) const;
    /// "y[3, 4] = 0.5   expected 0.731   off by 0.231".
    [[nodiscard]] QString describe(std::size_t offset) const;
};

/// Whole numbers in full, and others to three digits.
[[nodiscard]] QString shortNumber(double value);

} // namespace lathe::ui
