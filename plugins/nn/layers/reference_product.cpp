#include "reference_product.hpp"

#include <Eigen/Core>

namespace lathe::nn {
namespace {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <typename Mapped, typename Element>
auto mapped(Strided<Element> matrix, std::size_t rows, std::size_t columns) {
    using Stride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
    const auto index = [](std::size_t count) { return static_cast<Eigen::Index>(count); };
    return Eigen::Map<Mapped, 0, Stride>(matrix.first, index(rows), index(columns),
                                         Stride(index(matrix.row_stride), index(matrix.column_stride)));
}

} // namespace

void add_product(std::size_t m, std::size_t n, std::size_t k, Strided<const double> a, Strided<const double> b,
                 Strided<double> y) {
    if (m == 0 || n == 0 || k == 0) {
        return;
    }
    const Matrix left = mapped<const Matrix>(a, m, k);
    const Matrix right = mapped<const Matrix>(b, k, n);
    const Matrix product = left * right;
    mapped<Matrix>(y, m, n) += product;
}

} // namespace lathe::nn
