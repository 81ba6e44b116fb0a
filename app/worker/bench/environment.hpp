// What a benchmark records of the machine that it runs on. Specific to Linux.
#pragma once

#include <lathe/benchmark/result.hpp>

namespace lathe::worker {

/// All but its peaks.
[[nodiscard]] BenchmarkDevice describe_environment(const Hardware& hardware);
[[nodiscard]] std::string host_name();
/// The vendors' libraries for a framework that are loaded by now, with their versions.
[[nodiscard]] std::vector<Property> loaded_libraries(const std::string& framework);

} // namespace lathe::worker
