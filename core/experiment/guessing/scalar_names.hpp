// What the name of a scalar parameter says about the value that it wants.
#pragma once

#include <optional>
#include <string>

namespace lathe::guessing {

/// n, width, rows, M, num_items.
[[nodiscard]] bool names_a_size(const std::string& name);
/// lda, pitch, row_stride: the distance between rows.
[[nodiscard]] bool names_a_pitch(const std::string& name);
/// nbins, bucket_count.
[[nodiscard]] bool names_bins(const std::string& name);
/// For an integer that does not grow with the problem: a radius, a count of channels or iterations, an offset.
[[nodiscard]] std::optional<int> fixed_integer(const std::string& name);
[[nodiscard]] double usual_float(const std::string& name);

} // namespace lathe::guessing
