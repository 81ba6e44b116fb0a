#include "matrix_calls.hpp"

#include <lathe/authoring/shape_rules.hpp>

#include <fmt/core.h>

namespace lathe::blas {
namespace {

using namespace authoring;

std::size_t count(const OpCall& call, std::string_view name) {
    constexpr std::int64_t most = std::int64_t{1} << 48U;
    const auto value = call.attribute<std::int64_t>(name);
    if (value < 0 || value > most) {
        refuse(name, "be from 0 to 2^48", std::to_string(value));
    }
    return static_cast<std::size_t>(value);
}

MatrixVector with_vectors(const OpCall& call, MatrixVector product) {
    product.transposed = call.is_on("trans");
    product.alpha = call.attribute<double>("alpha");
    product.beta = call.has(2) ? call.attribute<double>("beta") : 0;
    require_shape(call, 1, "x", {product.inputs()});
    require_shape(call, 2, "y", {product.outputs()});
    return product;
}

} // namespace

const Shape& shape_of_rank(const OpCall& call, std::size_t input, std::string_view name, std::size_t rank) {
    if (call.input(input).shape.size() != rank) {
        refuse(name, rank == 1 ? "be a vector" : "be a matrix", to_string(call.input(input)));
    }
    return call.input(input).shape;
}

MatrixVector gemv_call(const OpCall& call) {
    const Shape& a = shape_of_rank(call, 0, "A", 2);
    return with_vectors(call, {a[0], a[1]});
}

MatrixVector gbmv_call(const OpCall& call) {
    const Shape& band = shape_of_rank(call, 0, "A", 2);
    MatrixVector product{.m = band[0], .n = count(call, "n"), .below = count(call, "kl"), .above = count(call, "ku")};
    if (band[1] != product.band_width()) {
        refuse("A", fmt::format("have kl + ku + 1 = {} columns, one for each diagonal", product.band_width()),
               to_string(call.input(0)));
    }
    if (const std::size_t along_rows = call.is_on("trans") ? 2 : 1; product.n == 0) {
        product.n =
            call.has(along_rows) ? shape_of_rank(call, along_rows, along_rows == 1 ? "x" : "y", 1)[0] : product.m;
    }
    return with_vectors(call, product);
}

RankUpdate syrk_call(const OpCall& call) {
    const Shape& a = shape_of_rank(call, 0, "A", 2);
    const bool transposed = call.is_on("trans");
    const std::size_t n = a[transposed ? 1 : 0];
    require_shape(call, 1, "C", {n, n});
    return {n,
            a[transposed ? 0 : 1],
            transposed,
            call.attribute<std::string>("uplo") == "L",
            call.attribute<double>("alpha"),
            call.has(1) ? call.attribute<double>("beta") : 0};
}

Solve trsm_call(const OpCall& call) {
    const Shape& b = shape_of_rank(call, 1, "B", 2);
    const Solve solve{b[0],
                      b[1],
                      call.attribute<std::string>("side") == "L",
                      call.attribute<std::string>("uplo") == "L",
                      call.is_on("transA"),
                      call.attribute<std::string>("diag") == "U",
                      call.attribute<double>("alpha")};
    require_shape(call, 0, "A", {solve.order(), solve.order()});
    return solve;
}

} // namespace lathe::blas
