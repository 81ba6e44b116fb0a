#include <lathe/profiler/comparison.hpp>

#include <gtest/gtest.h>

namespace lathe {
namespace {

Timing around(double median, double noise, std::size_t samples = 20) {
    return {median, median * (1 - noise), median * (1 + noise), samples};
}

TEST(Comparison, SeparateIntervalsAreFasterOrSlower) {
    const Comparison comparison = compare(around(2, 0.01), around(1, 0.01));
    EXPECT_EQ(comparison.change, Change::faster);
    EXPECT_EQ(comparison.speedup, 2);
    EXPECT_DOUBLE_EQ(comparison.low, 1.98 / 1.01);
    EXPECT_DOUBLE_EQ(comparison.high, 2.02 / 0.99);
    EXPECT_EQ(compare(around(1, 0.01), around(2, 0.01)).change, Change::slower);
}

TEST(Comparison, ADifferenceWithinTheThresholdIsTheSame) {
    EXPECT_EQ(compare(around(1, 0.001), around(1.03, 0.001)).change, Change::same);
    EXPECT_EQ(compare(around(1, 0.001), around(1.03, 0.001), 0.01).change, Change::slower);
}

TEST(Comparison, NoiseIsUnclearRatherThanTheSame) {
    EXPECT_EQ(compare(around(1, 0.2), around(1, 0.2)).change, Change::unclear);
    EXPECT_EQ(compare(around(1.3, 0.2), around(1, 0.2)).change, Change::unclear);
}

TEST(Comparison, TooFewSamplesOrNoTimeAreUnclear) {
    EXPECT_EQ(compare(around(10, 0, samples_for_interval - 1), around(1, 0)).change, Change::unclear);
    EXPECT_EQ(compare(Timing{}, around(1, 0)).change, Change::unclear);
}

} // namespace
} // namespace lathe
