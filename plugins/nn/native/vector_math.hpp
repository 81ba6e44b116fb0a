// Lets loops that call exp(), pow(), tanh() and erfc() vectorise. glibc has vector versions in libmvec, but declares
// them only under -ffast-math, which would also do away with NaN and infinity.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
extern "C" {
[[gnu::simd("notinbranch")]] float expf(float) noexcept;
[[gnu::simd("notinbranch")]] double exp(double) noexcept;
[[gnu::simd("notinbranch")]] float powf(float, float) noexcept;
[[gnu::simd("notinbranch")]] double pow(double, double) noexcept;
#if __GLIBC_PREREQ(2, 35)
[[gnu::simd("notinbranch")]] float tanhf(float) noexcept;
[[gnu::simd("notinbranch")]] double tanh(double) noexcept;
[[gnu::simd("notinbranch")]] float erfcf(float) noexcept;
[[gnu::simd("notinbranch")]] double erfc(double) noexcept;
#endif
}
#endif

namespace lathe::nn {

/// exp() of a number that is not positive, to a unit or two in the last place. Unlike the library's it is inlined, so
/// it can work on part of a vector, and it is no slower where the result is 0.
[[gnu::always_inline]] inline float decay(float x) {
    // With x = n * log(2) + r, exp(x) is 2^n * exp(r), and r is small enough for the power series.
    constexpr float least = -104;            // Below it, the result rounds to 0.
    constexpr float rounder = 0x1.8p23F;     // A sum with it has no fraction, and holds n in its lowest bits.
    constexpr float log2_high = 0x1.62ep-1F; // Short enough for its product with n to be exact.
    constexpr auto log2_low = static_cast<float>(std::numbers::ln2 - log2_high);
    const float bounded = x < least ? least : x;
    const float shifted = bounded * std::numbers::log2e_v<float> + rounder;
    const float n = shifted - rounder;
    const float r = bounded - n * log2_high - n * log2_low;
    const float series =
        1 +
        r * (1 + r * (1.F / 2 + r * (1.F / 6 + r * (1.F / 24 + r * (1.F / 120 + r * (1.F / 720 + r * (1.F / 5040)))))));
    // 2^n in two factors, since it may be subnormal.
    const auto raised = std::bit_cast<float>((std::bit_cast<std::uint32_t>(shifted) + 127 + 64) << 23U);
    return series * (x < least ? 0 : raised) * 0x1p-64F;
}

[[gnu::always_inline]] inline double decay(double x) {
    return std::exp(x);
}

} // namespace lathe::nn
