// Results as text for a terminal. Diagnostics and the causes of failures go to standard error.
#pragma once

#include <lathe/engine/engine.hpp>
#include <lathe/experiment/verdict.hpp>

namespace lathe::cli {

/// Aligned columns, two spaces apart.
void print_table(const std::vector<std::vector<std::string>>& rows);

/// A name from a file may hold anything, and a terminal would obey control characters.
[[nodiscard]] std::string printable(std::string text);

/// One line on standard error, if that is a terminal, which each call replaces. Empty text clears it.
void show_status(std::string_view text);
void show_progress(const Progress& progress);

void print_run(const Run& run, const std::optional<RunSummary>& baseline);

} // namespace lathe::cli
