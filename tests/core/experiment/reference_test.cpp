#include "bench.hpp"
#include "support/errors.hpp"

#include <cmath>

namespace lathe {
namespace {

using test::Bench;
using V = std::vector<double>;

const std::string tensors = "[sizes]\nn = 3\n[tensors]\nm = { file = 'm.npy' }\n"
                            "v = { type = 'f32', shape = ['n'], fill = [2, 0, -1] }\n"
                            "big = { type = 'f32', shape = [70, 90], fill = 'arange' }\n"
                            "out = { type = 'f32', shape = [] }";

Check equals(const std::string& text) {
    return {.tensor = {"out"}, .equals = Formula{text, {}, 9}};
}

V reference(const Check& check, const Shape& shape) {
    const Bench bench(tensors);
    const HostTensor result = bench.instance.reference(
        check, {ElementType::f32, shape}, [&](const std::string& name) { return bench.tensor(name).make(); });
    EXPECT_EQ(result.shape(), shape);
    return test::values_of(result);
}

V reference(const std::string& text, const Shape& shape) {
    return reference(equals(text), shape);
}

TEST(Reference, BroadcastsAsNumPyDoes) {
    EXPECT_EQ(reference("m * v + n", {2, 3}), (V{5, 3, 0, 11, 3, -3}));
    EXPECT_EQ(reference("m - mean(m, axis=1, keepdims=True)", {2, 3}), (V{-1, 0, 1, -1, 0, 1}));
    EXPECT_EQ(reference("v", {2, 3}), (V{2, 0, -1, 2, 0, -1}));
    EXPECT_EQ(reference("n / 2", {2}), (V{1.5, 1.5}));
    EXPECT_EQ(reference("m.T", {6}), (V{1, 4, 2, 5, 3, 6}));
    EXPECT_REFUSED(reference("m", {3, 2}), "e:9: \"m\" has the shape [2, 3], but out has the shape [3, 2]");
    EXPECT_REFUSED(reference("m.T + v", {3, 2}), "column 5 of \"m.T + v\": the shapes [3, 2] and [3] do not broadcast");
}

TEST(Reference, IsRightAcrossBlocks) {
    const V result = reference("big.T * 2 + arange(70) - reshape(sum(big, 0), [-1, 1])", {90, 70});
    for (std::size_t row = 0; row < 90; ++row) {
        for (std::size_t column = 0; column < 70; ++column) {
            const auto total = static_cast<double>(70 * row + std::size_t{90} * 69 * 35);
            ASSERT_EQ(result[row * 70 + column], static_cast<double>((column * 90 + row) * 2 + column) - total);
        }
    }
}

TEST(Reference, HasOperatorsAndFunctions) {
    EXPECT_EQ(reference("v // 2 + v % 2 * 10 + v ** 2 * 100", {3}), (V{401, 0, 109}));
    EXPECT_EQ(reference("where(v > 0, v, -5)", {3}), (V{2, -5, -5}));
    EXPECT_EQ(reference("1 if -1 < v <= 1 or not v + 1 else 0", {3}), (V{0, 1, 1}));
    EXPECT_EQ(reference("max(v, 0) + np.minimum(v, 1) * 10", {3}), (V{12, 0, -10}));
    EXPECT_EQ(reference("clip(abs(v), 0.5, 1.5)", {3}), (V{1.5, 0.5, 1}));
    EXPECT_EQ(reference("exp(v)", {3}), (V{std::exp(2.0), 1, std::exp(-1.0)}));
    EXPECT_EQ(reference("m[0] & 1 | m[1] << 1", {3}), (V{9, 10, 13}));
    EXPECT_EQ(reference("m[1][v]", {3}), (V{6, 4, 6}));
    EXPECT_EQ(reference("sum(m) + max(m) + min(m, axis=-1)", {2}), (V{28, 31}));
    EXPECT_EQ(reference("cumsum(m, 0)", {2, 3}), (V{1, 2, 3, 5, 7, 9}));
    EXPECT_EQ(reference("bincount(m % 4, 4)", {4}), (V{1, 2, 2, 1}));
    EXPECT_EQ(reference("f16(v + 4096)", {3}), (V{4096, 4096, 4096}));
    EXPECT_TRUE(std::isnan(reference("max(v / v)", {})[0]));
}

TEST(Reference, CallsOps) {
    EXPECT_EQ(reference("m @ v", {2}), (V{-1, 2}));
    EXPECT_EQ(reference("v @ m.T + v @ v", {2}), (V{4, 7}));
    EXPECT_EQ(reference("gemm(m, transpose(m), None, alpha=n - 1)", {2, 2}), (V{28, 64, 64, 154}));
    const Bench bench(tensors);
    EXPECT_EQ(bench.instance.tolerance_factor(equals("transpose(m)"), ElementType::f32), 0);
    EXPECT_EQ(bench.instance.tolerance_factor(equals("transpose(m / 3)"), ElementType::f32), 1);
    EXPECT_EQ(bench.instance.tolerance_factor(equals("m"), ElementType::f32), 1);
}

TEST(Reference, SaysWhatIsWrong) {
    EXPECT_REFUSED(reference("out + 1", {}), "'out' has no values then");
    EXPECT_REFUSED(reference("bug", {}), "did you mean 'big'?");
    EXPECT_REFUSED(reference("sofmax(m)", {}), "did you mean 'softmax'?");
    EXPECT_REFUSED(reference("sum(m, axis=2)", {}), "has no axis 2");
    EXPECT_REFUSED(reference("where(m)", {}), "do not fit where(condition, a, b)");
    EXPECT_REFUSED(reference("m @ m", {}), "cannot multiply the shapes [2, 3] and [2, 3]");
    EXPECT_REFUSED(reference("v[m]", {}), "3 is no index into 3 elements");
    EXPECT_REFUSED(reference("sum(arange(10 ** 12))", {}), "over 2^33");
}

TEST(Reference, ComesFromAFile) {
    const Check check{.tensor = {"out"}, .file = Placed<std::string>{"m.npy"}};
    EXPECT_EQ(reference(check, {6}), (V{1, 2, 3, 4, 5, 6}));
    EXPECT_REFUSED(reference(check, {3, 2}), "m.npy has the shape [2, 3]");
}

TEST(Reference, HasAKeyThatFollowsWhatItReads) {
    const auto key = [](const std::string& text, const std::string& n) {
        return Bench(tensors + "\nw = { type = 'f32', shape = [], fill = 'k' }\n[params]\nk = [1]",
                     {.values = {{"k", n}}})
            .instance.reference_key(equals(text), {});
    };
    EXPECT_EQ(key("sum(m)", "1"), key("sum(m)", "2"));
    EXPECT_NE(key("sum(m)", "1"), key("sum(v)", "1"));
    EXPECT_NE(key("sum(m) * k", "1"), key("sum(m) * k", "2"));
    EXPECT_NE(key("w.T", "1"), key("w.T", "2"));
}

} // namespace
} // namespace lathe
