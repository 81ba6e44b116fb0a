#include <lathe/profiler/sampler.hpp>

#include <gtest/gtest.h>

namespace lathe {
namespace {

/// Feeds `times` in a cycle, on a pretended clock, until the sampler is done. Gives the time that passed.
double feed(Sampler& sampler, const std::vector<double>& times) {
    double elapsed = 0;
    for (std::size_t i = 0; !sampler.done() && i < 1'000'000; ++i) {
        elapsed += times[i % times.size()];
        sampler.add(times[i % times.size()], elapsed);
    }
    return elapsed;
}

TEST(Sampler, DiscardsTheWarmUp) {
    Sampler sampler({.warm_up_ms = 10});
    sampler.add(3, 3);
    sampler.add(2, 5);
    EXPECT_FALSE(sampler.warm());
    sampler.add(1, 11);
    EXPECT_EQ(sampler.samples(), std::vector<double>{1});
}

TEST(Sampler, DiscardsTheFirstSampleHoweverLateItEnds) {
    Sampler sampler({.warm_up_ms = 10, .budget_ms = 200});
    sampler.add(90, 90);
    EXPECT_FALSE(sampler.warm());
}

TEST(Sampler, SteadyTimesEndEarly) {
    Sampler sampler({.least_ms = 40, .budget_ms = 200});
    EXPECT_EQ(feed(sampler, {1}), 40);
}

TEST(Sampler, NoisyTimesUseTheBudget) {
    Sampler sampler({.budget_ms = 200});
    EXPECT_NEAR(feed(sampler, {1, 2}), 201, 1);
}

TEST(Sampler, SlowKernelsStillGetAnInterval) {
    Sampler sampler({.budget_ms = 200, .patience_ms = 5000});
    feed(sampler, {300});
    EXPECT_EQ(sampler.samples().size(), samples_for_interval);
}

TEST(Sampler, AVerySlowKernelRunsOnce) {
    Sampler sampler({.patience_ms = 5000});
    EXPECT_EQ(feed(sampler, {6000}), 6000);
    EXPECT_EQ(sampler.samples().size(), 1U);
}

TEST(Sampler, QuickKernelsStopAtTheMostSamples) {
    Sampler sampler({.most_samples = 50});
    feed(sampler, {0.001, 0.002});
    EXPECT_EQ(sampler.samples().size(), 50U);
}

} // namespace
} // namespace lathe
