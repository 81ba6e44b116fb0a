// How threads, elements and costs are written, the same in messages, on the command line and in the window.
#pragma once

#include "inspection.hpp"

namespace lathe {

/// "5", "(5, 2)" or "(5, 2, 1)", as far as the extent goes.
[[nodiscard]] std::string format_coordinates(std::uint64_t number, const Axes& extent);
/// "thread (5, 2) of block 3".
[[nodiscard]] std::string format_thread(const Moment& moment, const LaunchInspection& launch);
/// "y[1, 3]" in a tensor, "y[200]" outside one, and "tile[1][3]" for a variable.
[[nodiscard]] std::string format_element(const MemoryLayout& memory, std::int64_t element);
/// "reads", "writes" or "atomically updates".
[[nodiscard]] std::string_view verb_of(AccessKind kind);
/// "read", "write" or "atomic".
[[nodiscard]] std::string_view to_string(AccessKind kind);
[[nodiscard]] std::string_view to_string(MemorySpace space);
/// The mean over the requests: "4", "2.33".
[[nodiscard]] std::string format_per_request(std::uint64_t total, const AccessFigures& figures);
/// "4 sectors", "1 pass".
[[nodiscard]] std::string format_cost(const AccessFigures& figures);
/// "1 error and 2 warnings in 64 blocks".
[[nodiscard]] std::string format_tally(const LaunchInspection& launch);
/// "1 write and 2 reads".
[[nodiscard]] std::string format_history(const ElementHistory& history);

/// Takes "y[35]", "y[1, 3]", "tile[1][3]" and "count". Throws an input Error.
[[nodiscard]] ElementName parse_element(std::string_view text);
/// Takes "5", "5,2" and "(5, 2, 1)". Throws an input Error.
[[nodiscard]] std::vector<std::uint64_t> parse_coordinates(std::string_view text);

} // namespace lathe
