// Where results are found: the ordinary result files that Lathe keeps in one folder, and stored runs.
#pragma once

#include "result.hpp"

namespace lathe {

/// $XDG_DATA_HOME/lathe/benchmarks.
[[nodiscard]] std::filesystem::path benchmarks_directory();
/// Newest first. read_benchmark() reads one.
[[nodiscard]] std::vector<std::filesystem::path> stored_benchmarks();
/// Claims a name that no stored result has, such as 2027-01-31-142501-blas.json.
[[nodiscard]] std::filesystem::path new_benchmark_path(std::string_view title);

/// A result file, or a stored run as EXPERIMENT@NUMBER or EXPERIMENT@last. Throws an input Error.
[[nodiscard]] BenchmarkResult load_result(const std::string& address);

} // namespace lathe
