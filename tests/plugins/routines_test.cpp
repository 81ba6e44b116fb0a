// Known answers for the BLAS routines, through their typed functions, and the calls that ops refuse.
#include "support/devices.hpp"
#include "support/errors.hpp"
#include "tensors.hpp"

#include <lathe/blas/blas.hpp>

#include <cmath>

namespace lathe {
namespace {

using test::holds;
using test::tensor;

class Routines : public test::DeviceTest {};

TEST_P(Routines, OfVectorsGiveKnownAnswers) {
    SharedTensor x = tensor({3}, {1, -4, 4});
    SharedTensor y = tensor({3}, {10, 20, 30});
    EXPECT_TRUE(holds(blas::asum(backend(), x), {}, {9}));
    EXPECT_TRUE(holds(blas::dot(backend(), x, y), {}, {50}));
    EXPECT_EQ(blas::iamax(backend(), x).read<std::int64_t>()[0], 1);
    blas::axpy(backend(), 2, x, y);
    blas::scal(backend(), -1, x);
    blas::swap(backend(), x, y);
    EXPECT_TRUE(holds(x, {3}, {12, 12, 38}));
    blas::copy(backend(), y, x);
    EXPECT_TRUE(holds(x, {3}, {-1, 4, -4}));
}

TEST_P(Routines, OfMatricesGiveKnownAnswers) {
    const SharedTensor a = tensor({2, 3}, {1, 2, 3, 4, 5, 6});
    const SharedTensor x = tensor({3}, {1, 0, -2});
    SharedTensor y = tensor({2}, {1, 10});
    SharedTensor z(ElementType::f32, {3});
    blas::gemv(backend(), a, y, z, {.beta = 0, .transpose = true});
    EXPECT_TRUE(holds(z, {3}, {41, 52, 63}));
    blas::gemv(backend(), a, x, y, {.alpha = 2, .beta = 3});
    EXPECT_TRUE(holds(y, {2}, {-7, 14}));

    // [[1, 2, 0], [3, 4, 5], [0, 6, 7]]. The corners of the band are never read.
    blas::gbmv(backend(), tensor({3, 3}, {NAN, 1, 2, 3, 4, 5, 6, 7, NAN}), 1, 1, x, z, {.beta = 0});
    EXPECT_TRUE(holds(z, {3}, {1, -7, -14}));

    SharedTensor c = tensor({2, 2}, {1, 2, 3, 4});
    blas::ger(backend(), 2, tensor({2}, {1, -1}), tensor({2}, {3, 5}), c);
    EXPECT_TRUE(holds(c, {2, 2}, {7, 12, -3, -6}));
    blas::syrk(backend(), a, c);
    EXPECT_TRUE(holds(c, {2, 2}, {21, 12, 29, 71}));

    SharedTensor b = tensor({2, 2}, {2, 4, 13, 22});
    blas::trsm(backend(), tensor({2, 2}, {2, NAN, 1, 4}), b);
    EXPECT_TRUE(holds(b, {2, 2}, {1, 2, 3, 5}));
    blas::trsm(backend(), tensor({2, 2}, {NAN, 3, NAN, NAN}), b,
               {.alpha = 2, .right = true, .upper = true, .unit_diagonal = true});
    EXPECT_TRUE(holds(b, {2, 2}, {2, -2, 6, -8}));
}

TEST_P(Routines, OfTensorsGiveKnownAnswers) {
    const SharedTensor column = tensor({2, 1}, {6, -12});
    const SharedTensor row = tensor({2}, {2, 3});
    EXPECT_TRUE(holds(blas::add(backend(), column, row), {2, 2}, {8, 9, -10, -9}));
    EXPECT_TRUE(holds(blas::sub(backend(), column, row), {2, 2}, {4, 3, -14, -15}));
    EXPECT_TRUE(holds(blas::div(backend(), column, row), {2, 2}, {3, 2, -6, -4}));
    const SharedTensor products = blas::mul(backend(), column, row);
    EXPECT_TRUE(holds(blas::reduce_sum(backend(), products), {1, 1}, {-30}));
    EXPECT_TRUE(holds(blas::reduce_mean(backend(), products, {{0}, false}), {2}, {-6, -9}));
    EXPECT_TRUE(holds(blas::reduce_max(backend(), products, {{-1}}), {2, 1}, {18, -24}));
}

TEST_P(Routines, WriteNothingWhenTheyRefuse) {
    SharedTensor y = tensor({2}, {1, 2});
    EXPECT_REFUSED(blas::axpy(backend(), 2, tensor({3}, {1, 2, 3}), y),
                   "axpy: y must have the shape [3], but is f32[2]");
    EXPECT_REFUSED(blas::copy(backend(), tensor({2}, {5, 6}, ElementType::f64), y),
                   "copy: y must be f64[2], but is f32[2]");
    EXPECT_REFUSED(blas::gemv(backend(), tensor({1, 2}, {1, 2}), y, y), "gemv: y must");
    EXPECT_TRUE(holds(y, {2}, {1, 2}));
}

LATHE_ON_ALL_DEVICES(Routines);

/// Starts from each op's first case, and spoils one thing at a time.
TEST(EveryOp, NamesWhatIsWrongWithACall) {
    for (const Op* op : all_ops()) {
        const OpInfo& info = op->info;
        const OpCall good = op->bind_case(op->cases.at(0), info.types.front());
        EXPECT_REFUSED(op->bind({}), info.name + ": it takes " + info.inputs[0].name);
        EXPECT_REFUSED(op->bind(good.inputs, {{"nonsense", 1.0}}), info.name + ": it has no attribute 'nonsense'");
        for (const AttributeInfo& attribute : info.attributes) {
            const bool is_text = std::holds_alternative<std::string>(attribute.default_value);
            EXPECT_REFUSED(op->bind(good.inputs, {{attribute.name, is_text ? Attribute(0.5) : Attribute("text")}}),
                           info.name + ": " + attribute.name + " must be");
        }
        for (std::size_t index = 0; index < good.inputs.size(); ++index) {
            auto inputs = good.inputs;
            if (inputs[index] && info.types.size() < all_element_types().size()) {
                inputs[index]->type = ElementType::i16;
                EXPECT_REFUSED(op->bind(inputs, good.attributes),
                               info.name + ": " + info.inputs[index].name + " must be");
            }
            if (inputs = good.inputs; inputs[index] && index > 0) {
                inputs[index]->shape.push_back(1013);
                EXPECT_REFUSED(op->bind(inputs, good.attributes), "1013") << info.name << ", input " << index;
            }
        }
    }
}

} // namespace
} // namespace lathe
