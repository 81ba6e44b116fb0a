// A report's figures for other programs.
#pragma once

#include "material.hpp"

namespace lathe::ui {

/// A row for each case, and for each configuration of a tuning.
[[nodiscard]] std::string dataAsCsv(const Material& material);
/// The same rows, with the summary and every source in full.
[[nodiscard]] std::string dataAsJson(const Material& material);
/// The cases that ran, in the layout of --benchmark_format=json. Throws an input Error when there are only tunings.
[[nodiscard]] std::string dataAsGoogleBenchmark(const Material& material);

} // namespace lathe::ui
