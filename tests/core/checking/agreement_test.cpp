#include "support/errors.hpp"

#include <lathe/checking/agreement.hpp>

#include <cmath>
#include <set>

namespace lathe {
namespace {

using enum ElementType;
constexpr double inf = INFINITY;

template <typename T = double>
HostTensor tensor(const std::vector<T>& values) {
    return HostTensor::from<T>({values.size()}, values);
}

Agreement judge(const std::vector<double>& output, const std::vector<double>& reference, ElementType type = f32) {
    return measure_agreement(tensor(output).converted(type), tensor(reference),
                             default_tolerance(type, tensor(reference)));
}

HostTensor poisoned(ElementType type, std::size_t size) {
    const Poison poison(type);
    std::string bytes;
    for (std::size_t i = 0; i < size; ++i) {
        bytes.append(reinterpret_cast<const char*>(poison.bytes().data()), size_of(type));
    }
    return {{type, {size}}, Bytes(bytes)};
}

TEST(Poison, EverySaltDiffersAndIsNanInFloatingTypes) {
    for (const ElementType type : all_element_types()) {
        std::set<std::vector<std::byte>> patterns;
        for (unsigned salt = 0; salt < 32; ++salt) {
            const Poison poison(type, salt);
            patterns.emplace(poison.bytes().begin(), poison.bytes().end());
            const double value = to_double(load_scalar(type, poison.bytes().data()));
            EXPECT_TRUE(is_floating(type) ? std::isnan(value) : std::abs(value) > 16) << to_string(type) << salt;
        }
        EXPECT_EQ(patterns.size(), 32U) << to_string(type);
    }
}

TEST(Poison, ArithmeticChangesIt) {
    const volatile float one = 1;
    const float result = poisoned(f32, 1).values<float>()[0] * one;
    EXPECT_FALSE(Poison(f32).is(reinterpret_cast<const std::byte*>(&result)));
}

TEST(Agreement, RoundingToTheTypePassesAndAHundredTimesItsToleranceFails) {
    const std::vector<double> reference{0.1, -3.3, 777.7};
    for (const ElementType type : {f16, bf16, f32, f64}) {
        EXPECT_TRUE(judge(reference, reference, type).passed()) << to_string(type);
        const double rtol = default_tolerance(type, tensor(reference)).rtol;
        EXPECT_EQ(judge({0.1, -3.3 * (1 + 100 * rtol), 777.7}, reference, type).wrong, 1U) << to_string(type);
    }
}

TEST(Agreement, ZerosDoNotPassForSmallValues) {
    EXPECT_EQ(judge(std::vector(100'000, 0.0), std::vector(100'000, 1e-9)).wrong, 100'000U);
}

TEST(Agreement, OneHugeElementDoesNotExcuseTheRest) {
    EXPECT_EQ(judge({1e20, 1, 1.01}, {1e20, 1, 1}).wrong, 1U);
    EXPECT_EQ(judge({1e20, 1.01}, {1e20, 1}).wrong, 1U);
}

TEST(Agreement, ASparseReferenceStillHasAScale) {
    std::vector reference(1'000'000, 0.0);
    reference[777'777] = 50;
    EXPECT_DOUBLE_EQ(default_tolerance(f32, tensor(reference)).atol, 50e-4);
}

TEST(Agreement, AReferenceBeyondTheTypesRangeExpectsZeroOrInfinity) {
    EXPECT_TRUE(judge({0, 0, inf, -inf}, {1e-60, 1e-50, 1e39, -1e300}).passed());
    EXPECT_TRUE(judge({0, inf}, {1e-9, 70'000}, f16).passed());
    EXPECT_EQ(judge({inf, -inf, 3e38}, {1e38, 1e39, 1e39}).wrong, 3U);
    EXPECT_EQ(judge({inf, inf, 2}, {1e300, 1e300, 1}).wrong, 1U);
    EXPECT_EQ(judge({0}, {1e-5}, f16).wrong, 1U);
}

TEST(Agreement, NanAndInfinityMatchOnlyThemselves) {
    EXPECT_TRUE(judge({NAN, inf, -inf, 1}, {NAN, inf, -inf, 1}).passed());
    const Agreement agreement = judge({NAN, 1, -inf, 1e38, 1.5}, {1, NAN, inf, inf, 1});
    EXPECT_EQ(agreement.wrong, 5U);
    EXPECT_EQ(agreement.max_error, 0.5);
}

TEST(Agreement, LargeIntegersAreComparedExactly) {
    const std::int64_t big = std::int64_t{1} << 60U;
    const Agreement agreement =
        measure_agreement(tensor<std::int64_t>({big, big + 1}), tensor<std::uint64_t>({big, big}), {});
    EXPECT_EQ(describe(agreement, "y", {i64, {2}}),
              "1 of 2 elements of y is wrong; y[1] is 1152921504606846977, expected 1152921504606846976");
}

TEST(Agreement, PoisonIsUnwrittenEvenWhereNanIsExpected) {
    const Agreement agreement = measure_agreement(poisoned(f32, 2), tensor<double>({NAN, 1}), {1, 1}, Poison(f32));
    EXPECT_EQ(agreement.unwritten, 2U);
    EXPECT_EQ(describe(agreement, "y", {f32, {2}}), "y was never written");
}

TEST(Agreement, AnIntegerThatIsRightlyEqualToPoisonPasses) {
    EXPECT_TRUE(measure_agreement(poisoned(u8, 3), poisoned(u8, 3), {}, Poison(u8)).passed());
    EXPECT_EQ(measure_agreement(poisoned(u8, 1), tensor<double>({0}), {}, Poison(u8)).unwritten, 1U);
}

TEST(Agreement, TheDescriptionNamesTheWorstElementWithEnoughDigits) {
    std::vector output(3000, 1.0);
    output[5] = 1.0003;
    output[2004] = 1.0006;
    output[2999] = 1.0004;
    EXPECT_EQ(describe(judge(output, std::vector(3000, 1.0)), "y", {f32, {3, 1000}}),
              "3 of 3,000 elements of y are wrong; y[2, 4] is 1.001, expected 1");
}

TEST(Agreement, SizesMustMatchAndEmptyTensorsAgree) {
    EXPECT_REFUSED(judge({1, 2}, {1}), "cannot compare f32[2]");
    EXPECT_TRUE(judge({}, {}).passed());
}

} // namespace
} // namespace lathe
