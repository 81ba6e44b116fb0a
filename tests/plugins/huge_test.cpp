// Tensors whose offsets do not fit 32 bits, on a GPU. They are zero but for a few marks, and are checked at those.
#include "support/devices.hpp"
#include "tensors.hpp"

#include <lathe/blas/blas.hpp>
#include <lathe/nn/nn.hpp>

#include <cmath>

namespace lathe {
namespace {

using test::holds;

class Huge : public test::DeviceTest {
protected:
    static constexpr std::size_t columns = 1031;
    static constexpr std::size_t rows = (std::size_t{1} << 32U) / columns + 2;
    static constexpr std::size_t size = rows * columns;
    const std::map<std::size_t, float> marks{
        {0, 1}, {(std::size_t{1} << 31U) + 5, -2}, {(std::size_t{1} << 32U) + 1, 4}, {size - 1, 8}};

    void SetUp() override {
        DeviceTest::SetUp();
        if (!IsSkipped() && hardware().memory_bytes < 4 * sizeof(float) * size) {
            GTEST_SKIP() << "it needs a GPU with 70 GB";
        }
    }

    [[nodiscard]] SharedTensor marked() const {
        SharedTensor x(ElementType::f32, {rows, columns});
        const TensorGuard guard = x.write_only(backend().device());
        backend().queue().fill(guard.buffer(), 0.0F);
        for (const auto& [offset, value] : marks) {
            backend().queue().write(guard.buffer(), std::as_bytes(std::span(&value, 1)), offset * sizeof value);
        }
        return x;
    }
    [[nodiscard]] float at(const SharedTensor& tensor, std::size_t offset) const {
        float value = 0;
        backend().queue().read(tensor.read(backend().device()).buffer(), std::as_writable_bytes(std::span(&value, 1)),
                               offset * sizeof value);
        return value;
    }
    /// At each mark, and at a zero beside it.
    void expect_mapped(const char* op, const SharedTensor& y, float (*formula)(float)) const {
        for (const auto& [offset, value] : marks) {
            EXPECT_NEAR(at(y, offset), formula(value), 1e-5) << op << " at " << offset;
            EXPECT_NEAR(at(y, offset == 0 ? 1 : offset - 1), formula(0), 1e-5) << op << " beside " << offset;
        }
    }
};

TEST_P(Huge, ElementwiseOpsReachEveryElement) {
    SharedTensor x = marked();
    const SharedTensor threes = test::tensor({columns}, std::vector<double>(columns, 3));
    expect_mapped("add", blas::add(backend(), x, threes), [](float v) { return v + 3; });
    expect_mapped("sub", blas::sub(backend(), threes, x), [](float v) { return 3 - v; });
    expect_mapped("mul", blas::mul(backend(), x, x), [](float v) { return v * v; });
    expect_mapped("div", blas::div(backend(), x, test::tensor({}, {4})), [](float v) { return v / 4; });
    expect_mapped("relu", nn::relu(backend(), x), [](float v) { return std::max(v, 0.0F); });
    expect_mapped("sigmoid", nn::sigmoid(backend(), x), [](float v) { return 1 / (1 + std::exp(-v)); });
    expect_mapped("gelu", nn::gelu(backend(), x), [](float v) { return v * std::erfc(-v / std::sqrt(2.0F)) / 2; });
    expect_mapped("tanh_grad", nn::tanh_grad(backend(), x, x),
                  [](float v) { return v / (std::cosh(v) * std::cosh(v)); });
    expect_mapped("dropout", nn::dropout(backend(), x, {.ratio = 0}), [](float v) { return v; });
    SharedTensor y(x.spec());
    blas::copy(backend(), x, y);
    blas::axpy(backend(), 2, x, y);
    blas::scal(backend(), -1, y);
    blas::swap(backend(), x, y);
    expect_mapped("copy, axpy, scal and swap", x, [](float v) { return -3 * v; });
}

TEST_P(Huge, ReductionsReachEveryElement) {
    const SharedTensor x = marked();
    EXPECT_TRUE(holds(blas::asum(backend(), x), {}, {15}));
    EXPECT_TRUE(holds(blas::dot(backend(), x, x), {}, {85}));
    EXPECT_TRUE(holds(blas::nrm2(backend(), x), {}, {std::sqrt(85)}));
    EXPECT_EQ(blas::iamax(backend(), x).read<std::int64_t>()[0], size - 1);
    EXPECT_TRUE(holds(blas::reduce_max(backend(), x), {1, 1}, {8}));
    EXPECT_TRUE(holds(blas::reduce_mean(backend(), x), {1, 1}, {11.0 / size}));
    std::vector<double> by_row(rows);
    std::vector<double> by_column(columns);
    for (const auto& [offset, value] : marks) {
        by_row[offset / columns] += value;
        by_column[offset % columns] += value;
    }
    EXPECT_TRUE(holds(blas::reduce_sum(backend(), x, {{1}, false}), {rows}, by_row));
    EXPECT_TRUE(holds(blas::reduce_sum(backend(), x, {{0}, false}), {columns}, by_column));
    EXPECT_NEAR(at(nn::softmax(backend(), x), size - 1), std::exp(8) / (std::exp(8) + columns - 1), 1e-5);
    EXPECT_EQ(at(blas::transpose(backend(), x), size - 1), 8);
}

LATHE_ON_DEVICES(Huge, "cuda", "opencl_gpu");

} // namespace
} // namespace lathe
