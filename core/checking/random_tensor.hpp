// Seeded random tensors. A seed gives the same uniform and integer values on every machine.
#pragma once

#include <lathe/compute/host_tensor.hpp>

#include <cstdint>

namespace lathe {

/// In [low, high), before rounding to the type.
[[nodiscard]] HostTensor random_uniform(const TensorSpec& spec, double low, double high, std::uint64_t seed);
[[nodiscard]] HostTensor random_normal(const TensorSpec& spec, double mean, double deviation, std::uint64_t seed);
/// Matrices whose diagonal is from 1 to 2 and outweighs the rest of its row and column. It has two dimensions or more.
[[nodiscard]] HostTensor random_dominant(const TensorSpec& spec, std::uint64_t seed);
/// In [low, high), which is not empty and fits the type.
[[nodiscard]] HostTensor random_integers(const TensorSpec& spec, std::int64_t low, std::int64_t high,
                                         std::uint64_t seed);

} // namespace lathe
