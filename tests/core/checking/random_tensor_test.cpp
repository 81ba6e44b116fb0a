#include "support/errors.hpp"

#include <lathe/checking/random_tensor.hpp>

#include <algorithm>
#include <cmath>
#include <set>

namespace lathe {
namespace {

using enum ElementType;

double mean_power(const HostTensor& tensor, double centre, int power) {
    double sum = 0;
    for (const double value : tensor.values<double>()) {
        sum += std::pow(value - centre, power);
    }
    return sum / static_cast<double>(tensor.size());
}

TEST(RandomTensor, ValuesDependOnTheSeedAndTheOffsetAlone) {
    const HostTensor longer = random_uniform({f32, {5000}}, -1, 1, 7);
    EXPECT_TRUE(longer.bytes().text().starts_with(random_uniform({f32, {3, 333}}, -1, 1, 7).bytes().text()));
    const HostTensor a = random_uniform({f64, {1000}}, 0, 1, 1);
    const HostTensor b = random_uniform({f64, {1000}}, 0, 1, 2);
    std::set<double> distinct(a.values<double>().begin(), a.values<double>().end());
    distinct.insert(b.values<double>().begin(), b.values<double>().end());
    EXPECT_EQ(distinct.size(), 2000U);
}

TEST(RandomTensor, ALargeTensorThatThreadsShareHasTheSameValues) {
    const HostTensor shared = random_uniform({f32, {3'200'001}}, 2, 3, 7);
    const HostTensor alone = random_uniform({f32, {2'000'001}}, 2, 3, 7);
    EXPECT_TRUE(shared.bytes().text().starts_with(alone.bytes().text()));
    const auto values = shared.values<float>();
    EXPECT_TRUE(std::all_of(values.begin(), values.end(), [](float value) { return value >= 2 && value <= 3; }));
}

TEST(RandomTensor, ASeedKeepsItsValues) {
    // Stored runs name their inputs by seed. These are SplitMix64's, from a state that the seed gives.
    EXPECT_EQ(random_uniform({f64, {2}}, 0, 1, 0).values<double>()[1], 0.6524484863740322);
    EXPECT_EQ(random_integers({i32, {2}}, 0, 1'000'000, 0).values<int>()[1], 652448);
}

TEST(RandomTensor, UniformValuesFillTheirRange) {
    const HostTensor tensor = random_uniform({f64, {100'001}}, 2, 5, 1);
    const auto [low, high] = std::minmax_element(tensor.values<double>().begin(), tensor.values<double>().end());
    EXPECT_TRUE(*low >= 2 && *low < 2.001 && *high > 4.999 && *high < 5);
    EXPECT_NEAR(mean_power(tensor, 3.5, 2), 0.75, 0.01);
}

TEST(RandomTensor, NormalValuesHaveTheirMoments) {
    const HostTensor tensor = random_normal({f64, {100'001}}, 3, 2, 1);
    EXPECT_NEAR(mean_power(tensor, 3, 1), 0, 0.03);
    EXPECT_NEAR(mean_power(tensor, 3, 2), 4, 0.08);
    EXPECT_NEAR(mean_power(tensor, 3, 4), 48, 2);
}

TEST(RandomTensor, IntegersTakeEveryValueOfTheirRangeInEveryType) {
    for (const ElementType type : all_element_types()) {
        std::vector<double> values(200);
        random_integers({type, {values.size()}}, 3, 6, 1).widen(0, values);
        EXPECT_EQ(std::set(values.begin(), values.end()), (std::set<double>{3, 4, 5})) << to_string(type);
    }
}

TEST(RandomTensor, WideIntegersKeepTheirLowBits) {
    const HostTensor tensor = random_integers({i64, {64}}, INT64_MIN, INT64_MAX, 1);
    const auto values = tensor.values<std::int64_t>();
    EXPECT_TRUE(
        std::any_of(values.begin(), values.end(), [](auto value) { return value < INT64_MIN / 2 && value % 2 != 0; }));
}

TEST(RandomTensor, ImpossibleRangesAreRefused) {
    EXPECT_REFUSED(random_integers({i32, {1}}, 5, 5, 1), "no integer from 5 up to 5");
    EXPECT_REFUSED(random_integers({u8, {1}}, 0, 257, 1), "do not all fit u8");
    EXPECT_REFUSED(random_uniform({f32, {1}}, 1, 0, 1), "from 1 up to 0");
}

} // namespace
} // namespace lathe
