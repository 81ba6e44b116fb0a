#include "gemm_race.hpp"

#include <lathe/blas/blas.hpp>
#include <lathe/checking/agreement.hpp>
#include <lathe/checking/random_tensor.hpp>

#include <fmt/core.h>

namespace lathe::bench {
namespace {

/// Checks c * v against a * (b * v) in f64, for a random v: every element counts, at the cost of n^2 operations.
void check_product(const HostTensor& a, const HostTensor& b, const HostTensor& c, const std::string& whose) {
    const Op& matmul = find_op("matmul");
    const auto times = [&](const HostTensor& matrix, const HostTensor& vector) {
        return matmul.evaluate({matrix.converted(ElementType::f64), vector}, {}).front();
    };
    const HostTensor v = random_uniform({ElementType::f64, {c.shape()[1]}}, -1, 1, 3);
    const HostTensor expected = times(a, times(b, v));
    const Agreement agreement = measure_agreement(times(c, v), expected, default_tolerance(c.type(), expected));
    if (!agreement.passed()) {
        throw Error(ErrorCategory::device, whose + " product is wrong: " + describe(agreement, "c*v", expected.spec()));
    }
}

} // namespace

Row race_gemm(const Backend& backend, std::size_t n, const std::string& peer, double target, const DirectGemm& direct) {
    const TensorSpec spec{ElementType::f32, {n, n}};
    const HostTensor a_values = random_uniform(spec, -1, 1, 1);
    const HostTensor b_values = random_uniform(spec, -1, 1, 2);
    const SharedTensor a(a_values);
    const SharedTensor b(b_values);
    SharedTensor ours(spec);
    SharedTensor theirs(spec);
    Result result;
    {
        const TensorGuard a_guard = a.read(backend.device());
        const TensorGuard b_guard = b.read(backend.device());
        const TensorGuard c_guard = theirs.write_only(backend.device());
        const auto through_lathe = [&] {
            blas::gemm_in_place(backend, a, b, ours, {.beta = 0});
            backend.finish();
        };
        const auto directly = [&] {
            direct(a_guard.buffer(), b_guard.buffer(), c_guard.buffer());
            backend.finish();
        };
        result = race(through_lathe, directly, backend.hardware().kind == HardwareKind::gpu ? 100 : 20);
    }
    check_product(a_values, b_values, ours.snapshot(), "Lathe's");
    check_product(a_values, b_values, theirs.snapshot(), "the peer's");
    return {fmt::format("gemm f32 {}³", n), peer, result, target, 2 * static_cast<double>(n * n * n)};
}

} // namespace lathe::bench
