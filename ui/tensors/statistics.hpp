// Figures over every element of a tensor, or over a few of them for a start.
#pragma once

#include "reader.hpp"

namespace lathe::ui {

/// Takes the share of the work that is done, and answers whether to go on.
using Pace = std::function<bool(double)>;

struct Statistics {
    bool exact = false; ///< False when only a sample was read. The counts are then the sample's.
    double min = 0;     ///< Of the finite elements, like the next three.
    double max = 0;
    double mean = 0;
    double deviation = 0;
    std::size_t finite = 0;
    std::size_t zeros = 0;
    std::size_t nans = 0;
    std::size_t infinities = 0;
    std::size_t unwritten = 0;
    std::size_t marked = 0; ///< Those three kinds and, among errors, the other wrong ones.

    double largestUnmarked = 0;
    /// The offset of the error that is most wrong. For values, that of the first marked one.
    std::optional<std::size_t> worst;
    std::optional<std::size_t> extreme; ///< The offset of the greatest finite magnitude.

    // These come from a sample, even when `exact`.
    double lowClip = 0; ///< Half a percent lie below it, and as many above `highClip`.
    double highClip = 0;
    double knee = 0; ///< One percent of the magnitudes other than zero lie below it.
};

/// Reads a few dozen stretches, however large the tensor is.
[[nodiscard]] Statistics estimate(const Evidence& evidence, Aspect aspect, Measure measure);
/// Reads everything. What it gives after `pace` has said no is not `exact`.
[[nodiscard]] Statistics survey(const Evidence& evidence, Aspect aspect, Measure measure, const Pace& pace);

} // namespace lathe::ui
