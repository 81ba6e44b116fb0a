// Lathe's gemm op beside a direct call to the library behind it.
#pragma once

#include "race.hpp"

namespace lathe::bench {

/// Enqueues c = a * b on the backend's default queue, for square row-major f32 matrices.
using DirectGemm = std::function<void(const Buffer& a, const Buffer& b, const Buffer& c)>;

/// Throws if either side's product is wrong.
[[nodiscard]] Row race_gemm(const Backend& backend, std::size_t n, const std::string& peer, double target,
                            const DirectGemm& direct);

} // namespace lathe::bench
