#include "store.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/experiment/project.hpp>
#include <lathe/experiment/run_store.hpp>

#include <fmt/chrono.h>

#include <algorithm>
#include <cstdio>

namespace lathe {
namespace fs = std::filesystem;

fs::path benchmarks_directory() {
    return data_directory() / "benchmarks";
}

std::vector<fs::path> stored_benchmarks() {
    std::vector<fs::path> paths;
    std::error_code absent;
    for (fs::directory_iterator entry(benchmarks_directory(), absent); entry != fs::directory_iterator();
         entry.increment(absent)) {
        if (std::error_code gone; entry->path().extension() == ".json" && entry->file_size(gone) != 0) {
            paths.push_back(entry->path());
        }
    }
    std::sort(paths.rbegin(), paths.rend());
    return paths;
}

fs::path new_benchmark_path(std::string_view title) {
    std::string name(title.substr(0, 40));
    std::ranges::transform(name, name.begin(), [](char c) {
        const bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
        return plain ? c : '-';
    });
    std::error_code reported_by_saving;
    fs::create_directories(benchmarks_directory(), reported_by_saving);
    for (std::time_t time = std::time(nullptr);; ++time) {
        fs::path path = benchmarks_directory() / fmt::format("{:%Y-%m-%d-%H%M%S}-{}.json", fmt::localtime(time), name);
        // An empty file holds the name against a benchmark that starts in the same second.
        const std::unique_ptr<std::FILE, int (*)(std::FILE*)> claim(std::fopen(path.c_str(), "wxe"), std::fclose);
        if (claim || errno != EEXIST) {
            return path;
        }
    }
}

BenchmarkResult load_result(const std::string& address) {
    const std::size_t mark = address.rfind('@');
    const std::string which = mark == std::string::npos ? "" : address.substr(mark + 1);
    if (std::error_code absent; which.empty() || fs::exists(address, absent) ||
                                (which != "last" && which.find_first_not_of("0123456789") != std::string::npos)) {
        if (address.ends_with(experiment_suffix)) {
            throw Error(ErrorCategory::input,
                        fmt::format("{0} is an experiment; name one of its runs, as in {0}@3 or {0}@last", address));
        }
        return read_benchmark(address);
    }
    const std::string experiment = address.substr(0, mark);
    const RunStore store(data_directory());
    const std::vector<RunSummary> runs = store.list(fs::absolute(experiment).lexically_normal(), 1'000'000);
    for (const RunSummary& run : runs) {
        if (which == "last" || which == std::to_string(run.number)) {
            return result_of(store.load(run.id));
        }
    }
    throw Error(ErrorCategory::input,
                runs.empty() ? fmt::format("{} has no stored runs", experiment)
                             : fmt::format("{} has no run {}; its last is {}", experiment, which, runs.front().number));
}

} // namespace lathe
