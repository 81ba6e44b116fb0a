// CUDA's vector types, with its sizes and alignments.
#pragma once

// clang-format off
#define LATHE_VECTORS(name, T)                                                                                         \
    struct name##1 { T x; };                                                                                           \
    struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                                                 \
    struct name##3 { T x, y, z; };                                                                                     \
    struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };                                      \
    LATHE_BUILTIN constexpr name##1 make_##name##1(T x) { return {x}; }                                                \
    LATHE_BUILTIN constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }                                        \
    LATHE_BUILTIN constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                                \
    LATHE_BUILTIN constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

LATHE_VECTORS(char, signed char)
LATHE_VECTORS(uchar, unsigned char)
LATHE_VECTORS(short, short)
LATHE_VECTORS(ushort, unsigned short)
LATHE_VECTORS(int, int)
LATHE_VECTORS(uint, unsigned)
LATHE_VECTORS(long, long)
LATHE_VECTORS(ulong, unsigned long)
LATHE_VECTORS(longlong, long long)
LATHE_VECTORS(ulonglong, unsigned long long)
LATHE_VECTORS(float, float)
LATHE_VECTORS(double, double)
// clang-format on

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 other) : x(other.x), y(other.y), z(other.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};
