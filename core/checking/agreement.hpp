// Compares an output with its reference.
#pragma once

#include "poison.hpp"

#include <lathe/compute/host_tensor.hpp>

#include <optional>
#include <string>

namespace lathe {

/// An element passes when |output - reference| <= atol + rtol * |reference|.
struct Tolerance {
    double rtol = 0;
    double atol = 0;

    [[nodiscard]] double allowed(double reference) const;
    /// |output - reference| over allowed(): above 1 is wrong. 0 for two NaNs or two equal infinities; infinite when
    /// only one is finite, or when nothing is allowed and they differ.
    [[nodiscard]] double excess(double output, double reference) const;
};

/// rtol follows `type` (0 for integers). atol is rtol times the median magnitude of the reference's non-zero
/// elements, so that zeros never pass for small values and one huge element does not excuse the rest.
[[nodiscard]] Tolerance default_tolerance(ElementType type, const HostTensor& reference, double factor = 1);

struct Agreement {
    Tolerance tolerance;
    std::size_t elements = 0;
    std::size_t wrong = 0; ///< Those never written are among them.
    std::size_t unwritten = 0;
    double max_error = 0;  ///< The greatest finite |output - reference|.
    std::size_t worst = 0; ///< The offset of the element with the greatest excess.
    Scalar worst_output;
    Scalar worst_reference;

    [[nodiscard]] bool passed() const { return wrong == 0; }
};

/// The two have the same number of elements. Integers are compared exactly, beyond 2^53 too, while the tolerance
/// is zero. `poison` is what the output held before it was written.
[[nodiscard]] Agreement measure_agreement(const HostTensor& output, const HostTensor& reference, Tolerance tolerance,
                                          const std::optional<Poison>& poison = {});

/// "12 of 1,024 elements of y are wrong; y[3, 4] is 0.5, expected 0.731".
[[nodiscard]] std::string describe(const Agreement& agreement, const std::string& name, const TensorSpec& spec);

} // namespace lathe
