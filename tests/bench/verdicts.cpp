// bench-verdicts [DEVICE [COUNT]]: how often a comparison at a threshold of 1% calls a kernel the same as itself, and
// how often it catches 3% more work. Every measurement has a worker of its own, as in separate runs of lathe bench, and
// is compared with the last one of the unchanged kernel, as in a CI job.
#include <lathe/base/directories.hpp>
#include <lathe/base/units.hpp>
#include <lathe/benchmark/comparing.hpp>
#include <lathe/benchmark/plan.hpp>
#include <lathe/engine/benchmarking.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <future>
#include <utility>

namespace lathe::bench {
namespace {

constexpr std::array thresholds{0.01, 0.05};

/// Measures each plan in a worker that has measured nothing. They start and end in batches, which saves time, and never
/// while one of them measures.
class FreshWorkers {
public:
    [[nodiscard]] BenchmarkResult measured(BenchmarkResult plan) {
        if (used_ == workers_.size()) {
            replace_all(plan);
        }
        plan.cases.front() = workers_.at(used_++)->measure(plan, 0);
        if (plan.cases.front().status != Status::correct) {
            throw Error(ErrorCategory::device, plan.cases.front().message);
        }
        return plan;
    }

private:
    void replace_all(const BenchmarkResult& plan) {
        std::vector<std::future<void>> starts;
        starts.reserve(workers_.size());
        for (std::optional<CaseMeasurer>& worker : workers_) {
            starts.push_back(std::async(
                std::launch::async, [&worker](BenchmarkResult copy) { worker.emplace().describe_devices(copy); },
                plan));
        }
        std::ranges::for_each(starts, &std::future<void>::get);
        used_ = 0;
    }

    std::array<std::optional<CaseMeasurer>, 12> workers_;
    std::size_t used_ = workers_.size();
};

struct Tally {
    std::array<std::array<int, 4>, thresholds.size()> verdicts{};
    std::vector<double> changes; ///< New over old, less 1.
    std::vector<double> reaches; ///< Half the interval's width.

    void add(const BenchmarkResult& before, const BenchmarkResult& after) {
        Comparison found;
        for (std::size_t index = 0; index < thresholds.size(); ++index) {
            found = compare_results(before, after, {thresholds.at(index)}).cases.front().comparison;
            ++verdicts.at(index).at(static_cast<std::size_t>(found.change));
        }
        changes.push_back(1 / found.speedup - 1);
        reaches.push_back(found.high / found.speedup - 1);
    }

    void print(std::string_view name) const {
        for (std::size_t index = 0; index < thresholds.size(); ++index) {
            const std::array<int, 4>& counts = verdicts.at(index);
            fmt::print("{:<16}{:>8.0f}%{:>8}{:>8}{:>8}{:>9}{:>+14.2f}%{:>16.2f}%\n", name, 100 * thresholds.at(index),
                       counts[0], counts[1], counts[2], counts[3], 100 * summarize(changes).median,
                       100 * summarize(reaches).median);
        }
    }
};

void race(const std::string& selector, int count) {
    const HardwareList hardware = CaseMeasurer().devices();
    const auto plan_for = [&](const char* steps) {
        return plan_benchmark({.projects = {Project::open(shared_directory() / "bench/chain.lathe.toml")},
                               .devices = {selector},
                               .values = {{"steps", steps}}},
                              hardware);
    };
    const BenchmarkResult usual = plan_for("4000");
    const BenchmarkResult longer = plan_for("4120");
    Tally itself;
    Tally slowed;
    std::vector<double> times;
    std::size_t samples = 0;
    std::size_t throttled = 0;
    FreshWorkers workers;
    BenchmarkResult latest = workers.measured(usual);
    for (int turn = 0; turn < count; ++turn) {
        const BenchmarkResult baseline = std::exchange(latest, workers.measured(usual));
        itself.add(baseline, latest);
        slowed.add(latest, workers.measured(longer));
        const Measurement& cold = baseline.cases.front().cold;
        times.push_back(cold.timing().median);
        samples += cold.samples_ms.size();
        throttled += cold.throttled.size();
        fmt::print(stderr, "{} of {}: {}, itself {:+.2f}% ±{:.2f}%, slowed {:+.2f}% ±{:.2f}% {}\n", turn + 1, count,
                   format_time(times.back()), 100 * itself.changes.back(), 100 * itself.reaches.back(),
                   100 * slowed.changes.back(), 100 * slowed.reaches.back(), cold.note);
    }
    const Hardware& device = usual.devices.front().hardware;
    fmt::print("{} ({}, {}): the kernel takes {}, and {} of the baselines' {} samples were throttled\n\n", device.id(),
               device.name, device.driver, format_time(summarize(times).median), throttled, samples);
    fmt::print("AGAINST         THRESHOLD  FASTER  SLOWER    SAME  UNCLEAR  MEDIAN CHANGE  MEDIAN INTERVAL ±\n");
    itself.print("itself");
    slowed.print("3% more work");
    fmt::print("\nTargets for 100 on a GPU, at 1%. Itself: 90 or more same, and at most 2 faster or slower. "
               "3% more work: 95 or more slower.\n");
}

} // namespace
} // namespace lathe::bench

int main(int argc, char** argv) {
    try {
        lathe::bench::race(argc > 1 ? argv[1] : "", argc > 2 ? std::max(std::stoi(argv[2]), 1) : 100);
    } catch (const std::exception& error) {
        fmt::print(stderr, "bench-verdicts: {}\n", error.what());
        return 1;
    }
}
