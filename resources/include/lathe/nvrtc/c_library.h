// Stands in for the C library's headers, and for the host's headers that bring them along.
#pragma once

// The same underlying types as the toolkit's <cuda/std/cstdint> chooses, since a source may have both.
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned int uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
typedef int64_t intptr_t;
typedef uint64_t uintptr_t;
typedef long ssize_t;
typedef uint8_t u_int8_t;
typedef uint16_t u_int16_t;
typedef uint32_t u_int32_t;
typedef uint64_t u_int64_t;
typedef struct _IO_FILE FILE;

#ifndef INT8_MIN
#define INT8_MIN SCHAR_MIN
#define INT8_MAX SCHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LLONG_MIN
#define INT64_MAX LLONG_MAX
#define UINT64_MAX ULLONG_MAX
#define SIZE_MAX UINT64_MAX
#endif

#ifndef UINT64_C
#define INT32_C(value) value
#define UINT32_C(value) value##U
#define INT64_C(value) value##LL
#define UINT64_C(value) value##ULL
#endif

#define RAND_MAX 2147483647

namespace std {

using ::abs, ::fabs, ::fmin, ::fmax, ::fmod, ::fma, ::floor, ::ceil, ::round, ::trunc, ::copysign;
using ::fabsf, ::fminf, ::fmaxf, ::fmaf, ::floorf, ::ceilf, ::roundf, ::sqrtf, ::powf, ::expf, ::logf, ::sinf, ::cosf, ::tanhf;
using ::rint, ::nearbyint, ::lrint, ::lround, ::llround, ::ldexp, ::frexp, ::modf, ::remainder, ::signbit, ::nextafter;
using ::asinh, ::acosh, ::atanh, ::lgamma, ::tgamma;
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t;
using ::intptr_t, ::uintptr_t, ::size_t, ::ptrdiff_t;
using ::isnan, ::isinf, ::isfinite, ::memcpy, ::memset, ::printf;
using ::sin, ::cos, ::tan, ::asin, ::acos, ::atan, ::atan2, ::sinh, ::cosh, ::tanh;
using ::sqrt, ::cbrt, ::hypot, ::pow, ::exp, ::exp2, ::expm1, ::log, ::log2, ::log10, ::log1p, ::erf, ::erfc;

template <typename LatheValue>
__host__ __device__ constexpr const LatheValue& min(const LatheValue& lathe_a, const LatheValue& lathe_b) {
    return lathe_b < lathe_a ? lathe_b : lathe_a;
}
template <typename LatheValue>
__host__ __device__ constexpr const LatheValue& max(const LatheValue& lathe_a, const LatheValue& lathe_b) {
    return lathe_a < lathe_b ? lathe_b : lathe_a;
}
template <typename LatheValue>
__host__ __device__ constexpr const LatheValue& clamp(const LatheValue& lathe_value, const LatheValue& lathe_low, const LatheValue& lathe_high) {
    return lathe_value < lathe_low ? lathe_low : lathe_high < lathe_value ? lathe_high : lathe_value;
}
/// With two types it yields to the source's own swap, and to the toolkit's.
template <typename LatheFirst, typename LatheSecond>
__host__ __device__ constexpr void swap(LatheFirst& lathe_a, LatheSecond& lathe_b) {
    LatheFirst lathe_held = static_cast<LatheFirst&&>(lathe_a);
    lathe_a = static_cast<LatheSecond&&>(lathe_b);
    lathe_b = static_cast<LatheFirst&&>(lathe_held);
}

} // namespace std
