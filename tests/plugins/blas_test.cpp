// What the conformance suite cannot show: that the references themselves are right, and special values.
#include "support/devices.hpp"
#include "support/errors.hpp"
#include "tensors.hpp"

#include <lathe/blas/blas.hpp>
#include <lathe/checking/random_tensor.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace lathe {
namespace {

using test::holds;
using test::tensor;
using enum ElementType;

class Blas : public test::DeviceTest {};

TEST_P(Blas, ProductsGiveKnownAnswers) {
    const SharedTensor a = tensor({2, 3}, {1, 2, 3, 4, 5, 6});
    const SharedTensor b = tensor({3, 2}, {1, 0, -1, 2, 10, 1});
    EXPECT_TRUE(holds(blas::gemm(backend(), a, b), {2, 2}, {29, 7, 59, 16}));
    EXPECT_TRUE(
        holds(blas::gemm(backend(), b, a, tensor({2}, {100, 200}), {2, 0.5, true, true}), {2, 2}, {108, 218, 64, 132}));
    EXPECT_TRUE(holds(blas::matmul(backend(), tensor({2, 1, 3}, {1, 2, 3, 4, 5, 6}), b), {2, 1, 2}, {29, 7, 59, 16}));
    EXPECT_TRUE(holds(blas::matmul(backend(), tensor({3}, {1, 2, 3}), b), {2}, {29, 7}));

    SharedTensor c = tensor({2, 2}, {1, 2, 3, 4});
    blas::gemm_in_place(backend(), a, b, c, {.beta = -1});
    EXPECT_TRUE(holds(c, {2, 2}, {28, 5, 56, 12}));

    SharedTensor spoilt = tensor({2, 2}, {NAN, INFINITY, NAN, 1});
    run_op(backend(), "gemm", {&a, &b, &spoilt}, {&spoilt}, {{"beta", 0.0}});
    EXPECT_TRUE(holds(spoilt, {2, 2}, {29, 7, 59, 16}));
    EXPECT_TRUE(holds(blas::gemm(backend(), tensor({2, 3}, {NAN, 2, 3, 4, 5, 6}), b), {2, 2}, {NAN, NAN, 59, 16}));
}

// Libraries switch to other kernels, with padded copies, at sizes too slow for the conformance suite.
TEST_P(Blas, LargeProductsOverwritePoison) {
    const std::size_t m = 1409;
    const std::size_t k = 1403;
    const std::size_t n = 1423;
    for (const auto& [a_shape, b_shape] : {std::pair{Shape{m, k}, Shape{k, n}}, {Shape{m, k}, Shape{2, k, n}}}) {
        const HostTensor a = random_uniform({f32, a_shape}, -1, 1, 1);
        const HostTensor b = random_uniform({f32, b_shape}, -1, 1, 2);
        const HostTensor expected = find_op("matmul").evaluate({a, b}, {}).front();
        const SharedTensor a_shared(a);
        const SharedTensor b_shared(b);
        const Op& matmul = find_op("matmul");
        for (const Implementation* implementation : implementations_of("matmul", hardware().framework)) {
            const OpCall call = matmul.bind({a.spec(), b.spec()});
            if (!implementation->refuses(hardware(), call)) {
                SharedTensor y(f32, expected.shape());
                Poison(f32).fill(backend().queue(), y.write_only(backend().device()).buffer());
                OpPlan(backend(), matmul, call, implementation->name).run({&a_shared, &b_shared}, {&y});
                EXPECT_TRUE(test::agrees(y, expected)) << implementation->name << ", " << to_string(b_shape);
            }
        }
    }
}

TEST_P(Blas, Nrm2IsRightAcrossTheWholeRange) {
    for (const auto& [type, scale] :
         {std::pair{f32, 1.0}, {f32, 6e37}, {f32, 1e-37}, {f64, 3e307}, {f64, 1e-300}, {f64, 1e144}}) {
        if (type == f32 || hardware().has_f64) {
            EXPECT_TRUE(holds(blas::nrm2(backend(), tensor({2}, {3 * scale, -4 * scale}, type)), {}, {5 * scale}))
                << scale;
        }
    }
    EXPECT_TRUE(holds(blas::nrm2(backend(), tensor({3}, {1e30, 1, 1e-30})), {}, {1e30}));
    EXPECT_TRUE(holds(blas::nrm2(backend(), tensor({2}, {0, 0})), {}, {0}));
    EXPECT_TRUE(holds(blas::nrm2(backend(), tensor({2}, {1, -INFINITY})), {}, {INFINITY}));
    EXPECT_TRUE(holds(blas::nrm2(backend(), tensor({2}, {INFINITY, NAN})), {}, {NAN}));
}

TEST_P(Blas, TransposeGivesKnownAnswersAndKeepsEveryBit) {
    const std::vector<double> six{1, 2, 3, 4, 5, 6};
    EXPECT_TRUE(holds(blas::transpose(backend(), tensor({2, 3}, six)), {3, 2}, {1, 4, 2, 5, 3, 6}));
    EXPECT_TRUE(holds(blas::transpose(backend(), tensor({1, 2, 3}, six), {2, 0, 1}), {3, 1, 2}, {1, 4, 2, 5, 3, 6}));
    const HostTensor bits({f32, {93, 257}}, random_integers({u8, {std::size_t{4} * 93 * 257}}, 0, 256, 1).bytes());
    const HostTensor back = blas::transpose(backend(), blas::transpose(backend(), SharedTensor(bits))).snapshot();
    EXPECT_TRUE(back.bytes().text() == bits.bytes().text());
}

TEST_P(Blas, TransposeMatchesItsReferenceOnRandomPermutations) {
    std::mt19937 random(1);
    const Shape extents{1, 2, 3, 9, 33, 65};
    for (std::uint64_t trial = 0; trial < 100; ++trial) {
        Shape shape;
        while (shape.size() < 1 + trial % 6 && element_count(shape) < 1000) {
            shape.push_back(extents[random() % extents.size()]);
        }
        std::vector<std::int64_t> perm(shape.size());
        std::iota(perm.begin(), perm.end(), 0);
        std::shuffle(perm.begin(), perm.end(), random);
        const HostTensor x = random_integers({i32, shape}, 0, 1'000'000, trial);
        EXPECT_TRUE(test::agrees(blas::transpose(backend(), SharedTensor(x), perm),
                                 find_op("transpose").evaluate({x}, {{"perm", perm}}).front()))
            << to_string(shape) << " by " << to_string(Attribute(perm));
    }
}

LATHE_ON_ALL_DEVICES(Blas);

TEST(Matmul, MatchesItsReferenceOnRandomBroadcasts) {
    std::mt19937 random(1);
    for (std::uint64_t trial = 0; trial < 200; ++trial) {
        Shape a_shape{1 + trial % 3, 4};
        Shape b_shape{4, 2};
        for (std::size_t d = 0; d < trial % 5; ++d) {
            const std::size_t extent = 1 + random() % 3;
            a_shape.insert(a_shape.begin(), random() % 3 == 0 ? 1 : extent);
            b_shape.insert(b_shape.begin(), random() % 3 == 0 ? 1 : extent);
        }
        const HostTensor a = random_integers({f32, a_shape}, -9, 10, trial);
        const HostTensor b = random_integers({f32, b_shape}, -9, 10, trial + 1000);
        EXPECT_TRUE(test::agrees(blas::matmul(Backend::open("native"), SharedTensor(a), SharedTensor(b)),
                                 find_op("matmul").evaluate({a, b}, {}).front()))
            << to_string(a_shape) << " times " << to_string(b_shape);
    }
}

TEST(BlasCalls, ThatDoNotFitAreRefusedWithTheCause) {
    const auto bind = [](const char* op, const std::vector<Shape>& shapes, const Attributes& attributes = {}) {
        std::vector<std::optional<TensorSpec>> inputs;
        inputs.reserve(shapes.size());
        for (const Shape& shape : shapes) {
            inputs.emplace_back(TensorSpec{f32, shape});
        }
        return find_op(op).bind(inputs, attributes);
    };
    EXPECT_REFUSED(bind("gemm", {{2, 3}, {4, 5}}),
                   "gemm: B must have 3 rows to match the columns of A, f32[2, 3], but is f32[4, 5]");
    EXPECT_REFUSED(bind("gemm", {{3}, {3, 5}}), "A must be a matrix");
    EXPECT_REFUSED(bind("gemm", {{2, 3}, {3, 5}, {2}}), "C must broadcast to the product's shape [2, 5]");
    EXPECT_REFUSED(bind("gemm", {{2, 3}, {3, 5}, {1, 2, 5}}), "C must broadcast");
    EXPECT_REFUSED(bind("gemm", {{3, 3}, {3, 3}}, {{"transA", std::int64_t{2}}}), "transA must be 0 or 1");
    EXPECT_REFUSED(find_op("matmul").bind({TensorSpec{f32, {3}}, TensorSpec{f64, {3}}}), "B must be f32");
    EXPECT_REFUSED(bind("matmul", {{}, {3}}), "A must have at least one dimension");
    EXPECT_REFUSED(bind("matmul", {{2, 1, 3}, {4, 3, 1}}), "leading dimensions that broadcast");
    for (const std::vector<std::int64_t>& perm : {std::vector<std::int64_t>{0, 0}, {0}, {0, 2}, {-1, 0}}) {
        EXPECT_REFUSED(bind("transpose", {{2, 3}}, {{"perm", perm}}),
                       "perm must list each dimension of f32[2, 3] once");
    }
}

} // namespace
} // namespace lathe
