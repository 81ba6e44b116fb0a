// What a check expects of a tensor.
#pragma once

#include "pipeline.hpp"

namespace lathe::worker {

struct Expectation {
    std::string tensor;
    std::string against;
    NamedTensor reference;
    Tolerance tolerance;
};

/// Computes the reference, or runs its kernel. `tensors` must have had a first pass.
[[nodiscard]] Expectation expectation_of(const Stage& stage, const Check& check, const TensorSet& tensors);

/// How many elements still hold the poison that a first pass starts with.
[[nodiscard]] std::size_t count_unwritten(const HostTensor& values);

[[nodiscard]] std::size_t count_nans(const HostTensor& values);
/// False for an empty tensor.
[[nodiscard]] bool is_all_nan(const HostTensor& values);
[[nodiscard]] std::string nan_advice(const std::string& tensor);

/// What a tensor held before a pass whose outputs had this salt. Nothing if it has initial values.
[[nodiscard]] std::optional<Poison> poison_of(const TensorSet::Slot& slot, unsigned salt);

inline constexpr std::string_view wrong_again =
    "right at first, but wrong when run again, so look for a race or for state that outlives a launch: ";

} // namespace lathe::worker
