// The tensors of one of an op's cases. Not for use outside this library.
#pragma once

#include <lathe/compute/op.hpp>

namespace lathe::detail {

/// Seeded, and never symmetric around zero.
[[nodiscard]] ReferenceInputs case_inputs(const OpInfo& op, const OpCase& example, const OpCall& call,
                                          std::uint64_t seed);

/// "f32[2, 3], f32[3, 4], alpha = 2".
[[nodiscard]] std::string describe_call(const OpInfo& op, const OpCall& call, const OpCase& example);

} // namespace lathe::detail
