#include <lathe/profiler/statistics.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <random>
#include <vector>

namespace lathe {
namespace {

/// n, n - 1, ..., 1: each sample is its own rank.
Timing of_ranks(std::size_t n) {
    std::vector<double> samples(n);
    std::iota(samples.rbegin(), samples.rend(), 1);
    return summarize(samples);
}

TEST(Statistics, NoSamplesGiveZeros) {
    EXPECT_EQ(summarize({}).samples, 0U);
    EXPECT_EQ(summarize({}).noise(), 0);
}

TEST(Statistics, FewSamplesGiveTheirWholeRange) {
    const Timing timing = of_ranks(4);
    EXPECT_EQ(timing.median, 2.5);
    EXPECT_EQ(timing.low, 1);
    EXPECT_EQ(timing.high, 4);
    EXPECT_DOUBLE_EQ(timing.noise(), 0.6);
}

TEST(Statistics, TheIntervalHasTheRanksOfTheSignTest) {
    for (const auto& [n, low] : {std::pair{6, 1}, {9, 2}, {20, 6}, {100, 40}, {2000, 956}}) {
        EXPECT_EQ(of_ranks(n).low, low) << n;
        EXPECT_EQ(of_ranks(n).high, n + 1 - low) << n;
    }
}

TEST(Statistics, TheIntervalCoversTheMedianOfASkewedDistribution) {
    std::mt19937_64 random(1);
    std::exponential_distribution<double> delay;
    int covered = 0;
    for (int trial = 0; trial < 2000; ++trial) {
        std::vector<double> samples(30);
        for (double& sample : samples) {
            sample = delay(random);
        }
        const Timing timing = summarize(samples);
        covered += timing.low <= std::log(2) && std::log(2) <= timing.high ? 1 : 0;
    }
    EXPECT_NEAR(covered / 2000.0, 0.957, 0.015);
}

} // namespace
} // namespace lathe
