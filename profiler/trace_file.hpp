// Writes and reads traces in Chrome's JSON format, which Perfetto and PyTorch's profiler use too.
#pragma once

#include "timeline.hpp"

#include <filesystem>
#include <functional>
#include <stdexcept>
#include <stop_token>

namespace lathe {

/// The version of what Lathe adds to Chrome's format.
constexpr int trace_format = 1;

[[nodiscard]] std::string to_chrome_trace(const Trace& trace);

/// Its message names the file, the place and the cause.
class TraceFileError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A file past one of these is refused as soon as that shows.
struct TraceLimits {
    std::uint64_t bytes = std::uint64_t{32} << 30U; ///< Of JSON, once unpacked.
    std::size_t events = 100'000'000;               ///< Counters' values and arrows' ends included.
    std::size_t lanes = 20'000;                     ///< Processes, threads and counters together.
    std::size_t nesting = 64;                       ///< Of JSON's lists and objects.
    std::size_t value_bytes = std::size_t{64} << 20U;
    std::size_t text_bytes = std::size_t{1} << 30U; ///< Of all distinct names and arguments.
};

struct TraceReading {
    TraceLimits limits;
    std::stop_token stop;                 ///< Ends the reading with a TraceFileError.
    std::function<void(double)> progress; ///< Is told the share of the file that has been read.
};

/// Streams the file, gzipped or not, so the memory needed follows the events and not the text.
[[nodiscard]] Timeline read_trace_file(const std::filesystem::path& path, const TraceReading& reading = {});
/// The same for JSON in memory. Messages call it `name`.
[[nodiscard]] Timeline parse_trace(std::string_view json, const std::string& name, const TraceReading& reading = {});

/// Whether a file begins as a trace does. It reads a few megabytes at most, and is false for what cannot be read.
[[nodiscard]] bool is_trace_file(const std::filesystem::path& path);

} // namespace lathe
