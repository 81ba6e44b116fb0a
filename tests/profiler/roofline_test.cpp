#include <lathe/profiler/roofline.hpp>

#include <gtest/gtest.h>

namespace lathe {
namespace {

/// 100 GB/s, 1 TFLOP/s and 10 µs, with a cache that holds 4 MB.
Peaks machine() {
    return {.figures = {{Peak::memory, {100e9}}, {Peak::f32, {1e12}}, {Peak::f16, {}}, {Peak::launch, {0.01}}},
            .bandwidths = {{1e5, 20e9}, {1e6, 300e9}, {4e6, 400e9}, {16e6, 105e9}, {64e6, 98e9}}};
}

TEST(Roofline, TheTableFollowsTheEnumeration) {
    ASSERT_EQ(peak_table().back().peak, Peak::round_trip);
    for (const PeakInfo& info : peak_table()) {
        EXPECT_EQ(&info_of(info.peak), &info);
    }
}

TEST(Roofline, TheNearerRoofIsTheBottleneck) {
    const Bottleneck streaming = find_bottleneck({10, 740e6, 1e9, 740e6}, machine()).value();
    EXPECT_EQ(streaming.bound, Bound::memory);
    EXPECT_DOUBLE_EQ(streaming.share, 0.74);
    EXPECT_FALSE(streaming.cached || streaming.above_peak());

    const Bottleneck product = find_bottleneck({10, 740e6, 9e9, 740e6}, machine()).value();
    EXPECT_EQ(product.bound, Bound::compute);
    EXPECT_DOUBLE_EQ(product.share, 0.9);
    EXPECT_TRUE(find_bottleneck({10, 740e6, 12e9, 740e6}, machine())->above_peak());
}

TEST(Roofline, DataThatFitsInCacheIsHeldAgainstTheCache) {
    const Bottleneck cached = find_bottleneck({0.04, 8e6, 0, 4e6}, machine()).value();
    EXPECT_TRUE(cached.cached);
    EXPECT_DOUBLE_EQ(cached.share, 0.5);
    EXPECT_EQ(bandwidth_for(machine(), 8e6), 400e9) << "between two sizes the faster counts";
    for (const double footprint : {1e3, 1e5, 16e6, 20e6, 1e12}) {
        EXPECT_EQ(bandwidth_for(machine(), footprint), 100e9) << footprint;
    }
}

TEST(Roofline, OnlyAShortKernelIsLaunchBound) {
    const Bottleneck brief = find_bottleneck({0.0125, 0, 0, 0}, machine()).value();
    EXPECT_EQ(brief.bound, Bound::launch);
    EXPECT_DOUBLE_EQ(brief.share, 0.8);
    EXPECT_FALSE(find_bottleneck({0.001, 0, 0, 0}, machine())->above_peak());
    EXPECT_EQ(find_bottleneck({1, 100, 0, 100}, machine())->bound, Bound::memory);
}

TEST(Roofline, NothingIsMadeOfWhatIsUnknown) {
    EXPECT_FALSE(find_bottleneck({1, 0, 0, 0}, machine()));
    EXPECT_FALSE(find_bottleneck({0, 1e6, 1e6, 1e6}, machine()));
    EXPECT_FALSE(find_bottleneck({1, 0, 1e6, 0, Peak::f16}, machine()));
    EXPECT_FALSE(find_bottleneck({1, 1e6, 1e6, 1e6}, Peaks()));
}

} // namespace
} // namespace lathe
