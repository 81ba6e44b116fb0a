// When sampling stops, and what a comparison says, for made-up samples.
#include "support/errors.hpp"

#include <lathe/benchmark/comparing.hpp>
#include <lathe/benchmark/stopping.hpp>

#include <algorithm>
#include <random>

namespace lathe {
namespace {

/// Each round's times are off by `drift`, and each sample by `noise` besides.
Measurement sampled(std::mt19937& random, double time_ms, double noise, double drift, double wall_ms = 3) {
    std::normal_distribution<double> normal;
    Rounds rounds{BenchmarkRule()};
    while (!rounds.done()) {
        const double level = time_ms * std::exp(drift * normal(random));
        while (rounds.add(level * std::exp(noise * normal(random)), wall_ms)) {
        }
    }
    return rounds.measurement();
}

BenchmarkCase timed(const std::string& n, double time_ms, std::size_t device = 0) {
    std::mt19937 random(1);
    return {.device = device,
            .swept = {{"n", n}},
            .state = CaseState::done,
            .status = Status::correct,
            .cold = sampled(random, time_ms, 0.001, 0)};
}

BenchmarkCase failed(const std::string& n) {
    return {.swept = {{"n", n}}, .state = CaseState::done, .status = Status::wrong, .message = "y is off"};
}

BenchmarkResult on_gpu(std::vector<BenchmarkCase> cases) {
    return {.experiments = {{.name = "k"}},
            .devices = {{{.framework = "cuda", .name = "A", .kind = HardwareKind::gpu, .driver = "CUDA 13.0"}, "one"}},
            .cases = std::move(cases)};
}

std::vector<std::string_view> verdicts(const ResultComparison& found) {
    std::vector<std::string_view> all(found.cases.size());
    std::ranges::transform(found.cases, all.begin(), &CaseComparison::verdict);
    return all;
}

TEST(Stopping, GivesItsReason) {
    std::mt19937 random(1);
    const Measurement quiet = sampled(random, 1, 0.002, 0);
    EXPECT_EQ(quiet.stop, StopReason::quiet);
    EXPECT_EQ(quiet.rounds, std::vector<std::size_t>(5, 20));
    const Measurement noisy = sampled(random, 1, 0.05, 0);
    EXPECT_EQ(noisy.stop, StopReason::settled);
    EXPECT_NEAR(noisy.noise(), 0.05, 0.015);
    const Measurement slow = sampled(random, 5000, 0.05, 0, 5000);
    EXPECT_EQ(slow.stop, StopReason::time);
    EXPECT_EQ(slow.rounds, std::vector<std::size_t>(3, 2));

    Rounds worsening{BenchmarkRule()};
    for (double time_ms = 1; !worsening.done(); time_ms *= 1.001) {
        worsening.add(time_ms, 0.01, time_ms > 2 ? "heat" : "");
    }
    const Measurement& taken = worsening.measurement();
    EXPECT_EQ(taken.stop, StopReason::samples);
    EXPECT_EQ(taken.samples_ms.size(), 1000U);
    EXPECT_EQ(taken.throttled.size(), 306U);
    EXPECT_EQ(taken.throttle_cause, "heat");
}

TEST(Comparing, ADriftBetweenRunsIsNoChange) {
    std::mt19937 random(2);
    std::normal_distribution<double> normal;
    int false_alarms = 0;
    int by_samples_alone = 0;
    const auto is_change = [](const Comparison& it) {
        return it.change == Change::faster || it.change == Change::slower;
    };
    for (int turn = 0; turn < 200; ++turn) {
        // Each run as a whole is off by as much as its rounds are.
        const Measurement before = sampled(random, std::exp(0.02 * normal(random)), 0.001, 0.02);
        const Measurement after = sampled(random, std::exp(0.02 * normal(random)), 0.001, 0.02);
        false_alarms += is_change(compare_measurements(before, after, 0.01, 0.001)) ? 1 : 0;
        by_samples_alone += is_change(compare(before.timing(), after.timing(), 0.01)) ? 1 : 0;
    }
    EXPECT_LE(false_alarms, 10);
    EXPECT_GT(by_samples_alone, 50);
}

TEST(Comparing, SteadyTimesGiveClearVerdicts) {
    std::mt19937 random(3);
    const auto change = [&](double old_ms, double new_ms, double floor = 0.001) {
        const Measurement before = sampled(random, old_ms, 0.003, 0.0005);
        return compare_measurements(before, sampled(random, new_ms, 0.003, 0.0005), 0.01, floor).change;
    };
    EXPECT_EQ(change(1, 1), Change::same);
    EXPECT_EQ(change(1, 1.03), Change::slower);
    EXPECT_EQ(change(1.03, 1), Change::faster);
    EXPECT_EQ(change(1, 1.01), Change::unclear);
    EXPECT_EQ(change(1, 1.03, 0.01), Change::unclear);
    EXPECT_EQ(change(0.005, 0.0052), Change::unclear); // Under one tick of a clock.
    const Measurement few{.samples_ms = {1, 1, 1, 1, 1, 1}, .rounds = {3, 3}};
    EXPECT_EQ(compare_measurements(few, sampled(random, 2, 0.001, 0), 0.01, 0.001).change, Change::unclear);
}

TEST(Comparing, EveryCaseIsAccountedFor) {
    const BenchmarkResult before =
        on_gpu({timed("1", 1), timed("2", 1), timed("3", 1), failed("4"), failed("5"), timed("6", 1), timed("7", 1)});
    const BenchmarkResult after = on_gpu({timed("2", 2),
                                          timed("1", 1),
                                          failed("3"),
                                          timed("4", 1),
                                          failed("5"),
                                          {.swept = {{"n", "6"}}},
                                          timed("8", 1),
                                          failed("9")});
    const ResultComparison found = compare_results(before, after);
    EXPECT_EQ(verdicts(found), (std::vector<std::string_view>{"slower", "same", "newly_wrong", "fixed", "untimed",
                                                              "untimed", "added", "newly_wrong", "removed"}));
    EXPECT_EQ(found.cases[0].name, "k n=2");
    EXPECT_EQ(found.cases[0].change_text(), "+100% (+99.3% to +101%)");
    EXPECT_EQ(found.cases[2].note, "wrong: y is off");
    EXPECT_TRUE(found.regressed());
    ASSERT_EQ(found.warnings.size(), 1U);
    EXPECT_CONTAINS(found.warnings[0], "interrupted");
    EXPECT_FALSE(compare_results(before, before).regressed());
}

TEST(Comparing, WarnsWhenMachinesDiffer) {
    BenchmarkResult before = on_gpu({timed("1", 1), timed("2", 1)});
    before.cases[0].libraries = {{"cuBLAS", "12.0"}};
    EXPECT_TRUE(compare_results(before, before).warnings.empty());
    BenchmarkResult after = before;
    after.devices[0].host = "two";
    after.devices[0].hardware.index = 1;
    after.devices[0].hardware.driver = "CUDA 13.1";
    after.cases[0].libraries = {{"cuBLAS", "13.0"}};
    const ResultComparison found = compare_results(before, after);
    EXPECT_EQ(found.count("same"), 2U);
    EXPECT_EQ(found.warnings,
              (std::vector<std::string>{"the drivers differ: CUDA 13.0, then CUDA 13.1",
                                        "the machines differ: one, then two", "cuBLAS differs: 12.0, then 13.0"}));
}

TEST(Comparing, SeveralDevicesAreMatchedOneByOne) {
    BenchmarkResult before = on_gpu({timed("1", 1), timed("1", 9, 1)});
    before.devices.push_back({{.framework = "opencl", .kind = HardwareKind::gpu}});
    BenchmarkResult after = before;
    std::swap(after.cases[0], after.cases[1]);
    EXPECT_EQ(compare_results(before, after).count("same"), 2U);
}

TEST(Comparing, AnEmulatedTimeIsNotRankedAgainstARealOne) {
    BenchmarkResult emulated = on_gpu({timed("1", 100)});
    emulated.cases[0].emulated = true;
    const ResultComparison found = compare_results(on_gpu({timed("1", 1)}), emulated);
    EXPECT_EQ(found.cases.at(0).verdict(), "untimed");
    EXPECT_FALSE(found.regressed());
}

} // namespace
} // namespace lathe
