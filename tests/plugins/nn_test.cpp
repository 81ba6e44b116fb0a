// What the conformance suite cannot show: that the references themselves are right, and special values.
#include "support/devices.hpp"
#include "support/errors.hpp"
#include "tensors.hpp"

#include <lathe/nn/nn.hpp>

#include <cmath>
#include <numeric>

namespace lathe {
namespace {

using test::holds;
using test::tensor;
constexpr double inf = INFINITY;

class Softmax : public test::DeviceTest {};

TEST_P(Softmax, GivesKnownAnswersAlongEitherAxis) {
    SharedTensor x = tensor({2, 2}, {0, std::log(3), std::log(4), std::log(12)});
    EXPECT_TRUE(holds(nn::softmax(backend(), x), {2, 2}, {0.25, 0.75, 0.25, 0.75}));
    nn::softmax_in_place(backend(), x, 0);
    EXPECT_TRUE(holds(x, {2, 2}, {0.2, 0.2, 0.8, 0.8}));
}

TEST_P(Softmax, SpecialValuesStayInTheirOwnRow) {
    const SharedTensor x = tensor({5, 2}, {-inf, 1, NAN, 1, inf, 1, -inf, -inf, -3e38, -3e38});
    const std::vector<double> expected{0, 1, NAN, NAN, NAN, NAN, NAN, NAN, 0.5, 0.5};
    EXPECT_TRUE(holds(nn::softmax(backend(), x), {5, 2}, expected));
    const HostTensor reference = find_op("softmax").evaluate({x.snapshot()}, {}).front();
    EXPECT_TRUE(holds(SharedTensor(reference), {5, 2}, expected));
}

TEST_P(Softmax, ALongRowMayBeMaskedAlmostEverywhere) {
    std::vector values(100'000, -inf);
    std::vector expected(values.size(), 0.0);
    for (const std::size_t kept : {5000, 99'999}) {
        values[kept] = -500;
        expected[kept] = 0.5;
    }
    EXPECT_TRUE(holds(nn::softmax(backend(), tensor({values.size()}, values)), {values.size()}, expected));
    values[70'000] = NAN;
    expected.assign(values.size(), NAN);
    EXPECT_TRUE(holds(nn::softmax(backend(), tensor({values.size()}, values)), {values.size()}, expected));
}

LATHE_ON_ALL_DEVICES(Softmax);

class Nn : public test::DeviceTest {};

TEST_P(Nn, ActivationsGiveKnownAnswers) {
    SharedTensor x = tensor({3}, {-1, 0, 2});
    const SharedTensor dy = tensor({3}, {2, 2, 2});
    EXPECT_TRUE(holds(nn::gelu(backend(), x), {3}, {-0.158655, 0, 1.954500}));
    EXPECT_TRUE(holds(nn::gelu(backend(), x, "tanh"), {3}, {-0.158808, 0, 1.954598}));
    EXPECT_TRUE(holds(nn::sigmoid_grad(backend(), x, dy), {3}, {0.393224, 0.5, 0.209987}));
    EXPECT_TRUE(holds(nn::relu_grad(backend(), x, dy), {3}, {0, 0, 2}));
    nn::relu_in_place(backend(), x);
    nn::tanh_in_place(backend(), x);
    EXPECT_TRUE(holds(x, {3}, {0, 0, 0.964028}));
    SharedTensor pair = tensor({2}, {0, 2});
    nn::gelu_in_place(backend(), pair);
    nn::sigmoid_in_place(backend(), pair);
    EXPECT_TRUE(holds(pair, {2}, {0.5, 0.875936}));
    nn::log_softmax_in_place(backend(), pair);
    EXPECT_TRUE(holds(pair, {2}, {-0.898678, -0.522742}));
    const SharedTensor special = tensor({3}, {-inf, NAN, inf});
    EXPECT_TRUE(holds(nn::relu(backend(), special), {3}, {0, NAN, inf}));
    EXPECT_TRUE(holds(nn::sigmoid(backend(), special), {3}, {0, NAN, 1}));
    EXPECT_TRUE(holds(nn::log_softmax(backend(), tensor({3}, {-inf, -1000, 0})), {3}, {-inf, -1000, 0}));
}

TEST_P(Nn, NormsGiveKnownAnswers) {
    const SharedTensor x = tensor({2, 2}, {1, 10, 5, 30});
    const SharedTensor scale = tensor({2}, {2, 3});
    const SharedTensor dy = tensor({2, 2}, {1, 2, 4, 8});
    EXPECT_TRUE(holds(nn::layer_norm(backend(), x, scale, &scale), {2, 2}, {0, 6, 0, 6}));
    EXPECT_TRUE(holds(nn::layer_norm_grad(backend(), x, scale, nullptr, dy).scale, {2}, {-5, 10}));

    nn::BatchNormLayer layer{
        tensor({2}, {2, 3}), tensor({2}, {0, 1}), tensor({2}, {1, 10}), tensor({2}, {16, 25}), 0, 0.5};
    EXPECT_TRUE(holds(nn::batch_norm(backend(), x, layer), {2, 2}, {0, 1, 2, 13}));
    EXPECT_TRUE(holds(nn::batch_norm_grad(backend(), x, layer, dy, false).x, {2, 2}, {0.5, 1.2, 2, 4.8}));
    EXPECT_TRUE(holds(nn::batch_norm_training(backend(), x, layer), {2, 2}, {-2, -2, 2, 4}));
    EXPECT_TRUE(holds(layer.mean, {2}, {2, 15}));
    EXPECT_TRUE(holds(layer.variance, {2}, {10, 62.5}));
}

TEST_P(Nn, DropoutDropsItsShareAndTheSameOnEveryDevice) {
    const std::size_t size = 100'000;
    const SharedTensor ones = tensor({size}, std::vector<double>(size, 1));
    const nn::Dropped dropped = nn::dropout_with_mask(backend(), ones, {.ratio = 0.25, .seed = 7});
    const nn::Dropped other = nn::dropout_with_mask(backend(), ones, {.ratio = 0.25, .seed = 8});
    const auto mask = dropped.mask.read<std::uint8_t>();
    const auto share_with = [&](const std::uint8_t* second) {
        return std::inner_product(mask.begin(), mask.end() - 1, second, 0.0) / size;
    };
    EXPECT_NEAR(share_with(mask.data()), 0.75, 0.007);
    EXPECT_NEAR(share_with(mask.data() + 1), 0.75 * 0.75, 0.01);
    EXPECT_NEAR(share_with(other.mask.read<std::uint8_t>().data()), 0.75 * 0.75, 0.01);
    EXPECT_TRUE(test::agrees(nn::dropout_grad(Backend::open("native"), ones, ones, {.ratio = 0.25, .seed = 7}),
                             dropped.values.snapshot()));
    EXPECT_TRUE(test::agrees(nn::dropout(backend(), ones, {.training = false}), ones.snapshot()));
    EXPECT_REFUSED(nn::dropout(backend(), ones, {.ratio = 1}),
                   "dropout: ratio must be at least 0 and less than 1, but is 1");
}

LATHE_ON_ALL_DEVICES(Nn);

TEST(SoftmaxCalls, NeedAnAxisThatExists) {
    const Op& softmax = find_op("softmax");
    EXPECT_REFUSED(softmax.bind({TensorSpec{ElementType::f32, {2, 3}}}, {{"axis", std::int64_t{2}}}),
                   "softmax: axis must be from -2 to 1 for f32[2, 3], but is 2");
    EXPECT_REFUSED(softmax.bind({TensorSpec{ElementType::f32, {}}}), "at least one dimension");
}

} // namespace
} // namespace lathe
