// CUDA's maths functions and intrinsics. The fast and approximate ones are as exact as the C library's.
#pragma once

// C++17's special functions are not CUDA's, and would take a third of the time of every compile.
#define _GLIBCXX_BITS_SPECFUN_H
#include <math.h>
#include <stdlib.h>

// clang-format off
#define LATHE_MIN_MAX(Result, A, B)                                                                                    \
    LATHE_BUILTIN Result min(A a, B b) { return (Result)a < (Result)b ? a : b; }                                       \
    LATHE_BUILTIN Result max(A a, B b) { return (Result)a > (Result)b ? a : b; }
#define LATHE_MIN_MAX_OF(T)                                                                                            \
    LATHE_MIN_MAX(T, T, T) LATHE_MIN_MAX(unsigned T, unsigned T, unsigned T)                                           \
    LATHE_MIN_MAX(unsigned T, T, unsigned T) LATHE_MIN_MAX(unsigned T, unsigned T, T)
LATHE_MIN_MAX_OF(int) LATHE_MIN_MAX_OF(long) LATHE_MIN_MAX_OF(long long)
#define LATHE_REAL_MIN_MAX(A, B)                                                                                       \
    LATHE_BUILTIN auto min(A a, B b) { return std::fmin(a, b); }                                                       \
    LATHE_BUILTIN auto max(A a, B b) { return std::fmax(a, b); }
LATHE_REAL_MIN_MAX(float, float) LATHE_REAL_MIN_MAX(double, double)
LATHE_REAL_MIN_MAX(float, double) LATHE_REAL_MIN_MAX(double, float)
inline unsigned umin(unsigned a, unsigned b) { return min(a, b); }
inline unsigned umax(unsigned a, unsigned b) { return max(a, b); }
inline long long llmin(long long a, long long b) { return min(a, b); }
inline long long llmax(long long a, long long b) { return max(a, b); }
inline unsigned long long ullmin(unsigned long long a, unsigned long long b) { return min(a, b); }
inline unsigned long long ullmax(unsigned long long a, unsigned long long b) { return max(a, b); }

// Macros, since the C library has declared these names already.
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __powf powf
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __tanhf tanhf
#define __sincosf sincosf
#define sinpi lathe_sinpi
#define sinpif lathe_sinpif
#define cospi lathe_cospi
#define cospif lathe_cospif
#define rsqrt lathe_rsqrt
#define rsqrtf lathe_rsqrtf

inline double lathe_erfinv(double y) {
    if (!(fabs(y) < 1)) { return fabs(y) == 1 ? y * INFINITY : NAN; }
    double x = 0; // Newton's steps approach the root from zero's side, and the complement keeps the tail's digits.
    for (int step = 0; step < 64; ++step) {
        x += (x < 1 ? fabs(y) - erf(x) : erfc(x) - (1 - fabs(y))) / (M_2_SQRTPI * exp(-x * x));
    }
    return copysign(x, y);
}
#define LATHE_UNARY(name, formula)                                                                                     \
    inline double name(double x) { return formula; }                                                                   \
    inline float name##f(float x) { return name(double(x)); }                                                          \
    template <typename T> requires(__is_same(T, float)) inline float name(T x) { return name##f(x); }
LATHE_UNARY(lathe_rsqrt, 1 / sqrt(x))
LATHE_UNARY(lathe_sinpi, x == rint(x) ? 0 * x : sin(M_PI * remainder(x, 2)))
LATHE_UNARY(lathe_cospi, lathe_sinpi(0.5 - fabs(remainder(x, 2))))
LATHE_UNARY(rcbrt, 1 / cbrt(x))
LATHE_UNARY(normcdf, erfc(-x * M_SQRT1_2) / 2)
LATHE_UNARY(erfinv, lathe_erfinv(x))
inline void sincospi(double x, double* sine, double* cosine) { *sine = sinpi(x); *cosine = cospi(x); }
inline void sincospif(float x, float* sine, float* cosine) { *sine = sinpif(x); *cosine = cospif(x); }
inline double rhypot(double x, double y) { return 1 / hypot(x, y); }
inline float rhypotf(float x, float y) { return rhypot(x, y); }
inline double norm3d(double x, double y, double z) { return hypot(hypot(x, y), z); }
inline float norm3df(float x, float y, float z) { return norm3d(x, y, z); }
inline double rnorm3d(double x, double y, double z) { return 1 / norm3d(x, y, z); }
inline float rnorm3df(float x, float y, float z) { return rnorm3d(x, y, z); }
inline float fdividef(float x, float y) { return x / y; }
inline float __fdividef(float x, float y) { return x / y; }
inline float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }

#define LATHE_ROUNDED(prefix, T)                                                                                       \
    inline T prefix##add_rn(T x, T y) { return x + y; }                                                                \
    inline T prefix##sub_rn(T x, T y) { return x - y; }                                                                \
    inline T prefix##mul_rn(T x, T y) { return x * y; }                                                                \
    inline T prefix##div_rn(T x, T y) { return x / y; }                                                                \
    inline T prefix##rcp_rn(T x) { return 1 / x; }                                                                     \
    inline T prefix##sqrt_rn(T x) { return std::sqrt(x); }
LATHE_ROUNDED(__f, float) LATHE_ROUNDED(__d, double)
inline float __frsqrt_rn(float x) { return rsqrtf(x); }
inline float __fmaf_rn(float x, float y, float z) { return fmaf(x, y, z); }
inline double __fma_rn(double x, double y, double z) { return fma(x, y, z); }

// A GPU saturates, and makes 0 of NaN.
#define LATHE_TO_INTEGER(name, From, To, least, most, round)                                                           \
    inline To name(From x) { return x != x ? 0 : x <= least ? least : x >= most ? most : (To)std::round(x); }
#define LATHE_TO_INTEGERS(name, ...)                                                                                   \
    LATHE_TO_INTEGER(name##_rn, __VA_ARGS__, rint) LATHE_TO_INTEGER(name##_rz, __VA_ARGS__, trunc)                     \
    LATHE_TO_INTEGER(name##_ru, __VA_ARGS__, ceil) LATHE_TO_INTEGER(name##_rd, __VA_ARGS__, floor)
LATHE_TO_INTEGERS(__float2int, float, int, INT_MIN, INT_MAX)
LATHE_TO_INTEGERS(__float2uint, float, unsigned, 0U, UINT_MAX)
LATHE_TO_INTEGERS(__float2ll, float, long long, LLONG_MIN, LLONG_MAX)
LATHE_TO_INTEGERS(__double2int, double, int, INT_MIN, INT_MAX)
LATHE_TO_INTEGERS(__double2uint, double, unsigned, 0U, UINT_MAX)
LATHE_TO_INTEGERS(__double2ll, double, long long, LLONG_MIN, LLONG_MAX)
inline float __int2float_rn(int x) { return x; }
inline float __uint2float_rn(unsigned x) { return x; }
inline float __ll2float_rn(long long x) { return x; }
inline float __double2float_rn(double x) { return x; }
inline double __int2double_rn(int x) { return x; }
inline double __uint2double_rn(unsigned x) { return x; }
inline double __ll2double_rn(long long x) { return x; }
inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
inline double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
inline int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
inline int __double2loint(double x) { return __double_as_longlong(x); }
inline double __hiloint2double(int high, int low) { return __longlong_as_double((long long)high << 32 | unsigned(low)); }

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline unsigned long long __brevll(unsigned long long x) {
    unsigned long long reversed = 0;
    for (int bit = 0; bit < 64; ++bit) { reversed = reversed << 1 | (x >> bit & 1); }
    return reversed;
}
inline unsigned __brev(unsigned x) { return __brevll(x) >> 32; }
inline int __mulhi(int x, int y) { return (long long)x * y >> 32; }
inline unsigned __umulhi(unsigned x, unsigned y) { return (unsigned long long)x * y >> 32; }
inline long long __mul64hi(long long x, long long y) { return (__int128)x * y >> 64; }
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) { return (unsigned __int128)x * y >> 64; }
inline int __mul24(int x, int y) { return (long long)(x << 8 >> 8) * (y << 8 >> 8); }
inline unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
inline int __hadd(int x, int y) { return ((long long)x + y) >> 1; }
inline int __rhadd(int x, int y) { return ((long long)x + y + 1) >> 1; }
inline unsigned __sad(int x, int y, unsigned z) { return llabs((long long)x - y) + z; }
inline unsigned __usad(unsigned x, unsigned y, unsigned z) { return llabs((long long)x - y) + z; }
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) { return ((unsigned long long)high << 32 | low) << (by & 31) >> 32; }
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) { return ((unsigned long long)high << 32 | low) >> (by & 31); }
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    unsigned chosen = 0;
    for (int byte = 0; byte < 4; ++byte) {
        chosen |= (((unsigned long long)high << 32 | low) >> 8 * (selector >> 4 * byte & 7) & 255) << 8 * byte;
    }
    return chosen;
}
inline int __dp4a(int x, int y, int sum) {
    for (int shift = 0; shift < 32; shift += 8) { sum += (signed char)(x >> shift) * (signed char)(y >> shift); }
    return sum;
}
inline unsigned __dp4a(unsigned x, unsigned y, unsigned sum) {
    for (int shift = 0; shift < 32; shift += 8) { sum += (x >> shift & 255) * (y >> shift & 255); }
    return sum;
}
// clang-format on
