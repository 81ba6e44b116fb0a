// A result's file, for saving it after every case, and its parts as JSON values, for the worker protocol.
#pragma once

#include "result.hpp"

#include <lathe/compute/compute_json.hpp>

namespace lathe {

/// Encodes each case only when it has changed.
class ResultFile {
public:
    /// Writes nothing yet. `result` must outlive it, and change only in its cases.
    ResultFile(std::filesystem::path path, const BenchmarkResult& result);

    /// All at once or not at all. Throws a storage Error.
    void save(std::optional<std::size_t> changed_case = {});
    [[nodiscard]] std::string text() const;
    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
    const BenchmarkResult& result_;
    std::string head_;
    std::vector<std::string> lines_;
};

LATHE_DECLARE_JSON(BenchmarkRule);
LATHE_DECLARE_JSON(BenchmarkDevice);
LATHE_DECLARE_JSON(BenchmarkCase);

} // namespace lathe
