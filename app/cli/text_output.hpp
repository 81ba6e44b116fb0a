// Results as text for a terminal. Diagnostics and the causes of failures go to standard error.
#pragma once

#include <lathe/experiment/verdict.hpp>

namespace lathe::cli {

/// Aligned columns, two spaces apart.
void print_table(const std::vector<std::vector<std::string>>& rows);

void print_run(const Run& run, const std::optional<RunSummary>& baseline);

} // namespace lathe::cli
