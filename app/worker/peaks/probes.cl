// The kernels that measure the peaks of an OpenCL or a CUDA device. probes.cpp has the same for the CPU.
//   WORDS          the vector of uint in which memory is accessed, and WORD_LANES its lanes
//   STREAM, READ   how many of those an item copies or updates, and how many it sums
//   F32, F64, F16  the vectors for arithmetic; one that the device lacks is not defined
#include <lathe/portable.h>

#ifdef LATHE_CUDA
#include <cuda_fp16.h>
DEVICE uint4 operator+(uint4 a, uint4 b) {
    return make_uint4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w);
}
#define WORDS_OF(value) make_uint4(value, value, value, value)
// Only one of Hopper's two f16 pipes takes a pair that is known to be the same half twice, so the compiler is not told.
#define F16_OF(value) __floats2half2_rn(value, __shfl_sync(0xFFFFFFFFu, value, 0))
#define F16_MULTIPLY_ADD(a, b, c) __hfma2(a, b, c)
#else
#ifdef F16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
#define WORDS_OF(value) ((WORDS)(value))
#define F16_OF(value) ((F16)((half)(value)))
#define F16_MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#endif
#define F32_OF(value) ((F32)(value))
#define F64_OF(value) ((F64)((double)(value)))
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))

// A group takes a block of memory, and neighbouring items take neighbouring vectors of it.
#define PLACE(count, index) (((size_t)GROUP_ID(0) * (count) + (index)) * LOCAL_SIZE(0) + LOCAL_ID(0))

KERNEL void copy_words(GLOBAL const WORDS* RESTRICT from, GLOBAL WORDS* RESTRICT to) {
    for (int index = 0; index < STREAM; ++index) {
        to[PLACE(STREAM, index)] = from[PLACE(STREAM, index)];
    }
}

KERNEL void update_words(GLOBAL WORDS* words) {
    for (int index = 0; index < STREAM; ++index) {
        words[PLACE(STREAM, index)] = words[PLACE(STREAM, index)] + WORDS_OF(1U);
    }
}

KERNEL void sum_words(GLOBAL const WORDS* RESTRICT words, GLOBAL uint* RESTRICT sums) {
    union {
        WORDS whole;
        uint lanes[WORD_LANES];
    } sum;
    WORDS running = WORDS_OF(0U);
    for (int index = 0; index < READ; ++index) {
        running = running + words[PLACE(READ, index)];
    }
    sum.whole = running;
    uint total = 0;
    for (int lane = 0; lane < WORD_LANES; ++lane) {
        total += sum.lanes[lane];
    }
    sums[GLOBAL_ID(0)] = total;
}

// Twelve chains keep every unit busy, and fit into sixteen registers. They are spelt out, since compilers differ in
// what they unroll. `rounds`, a multiple of 16, is no constant: NVRTC would take minutes to unroll all of f16's.
#define EACH_CHAIN(f, with)                                                                                            \
    f(0, with) f(1, with) f(2, with) f(3, with) f(4, with) f(5, with) f(6, with) f(7, with) f(8, with) f(9, with)      \
        f(10, with) f(11, with)
#define FOUR_TIMES(statements) statements statements statements statements
#define START(chain, Real) Real x##chain = ((GLOBAL const Real*)seeds)[(GLOBAL_ID(0) + chain) & seed_mask];
#define STEP(chain, multiply_add) x##chain = multiply_add(x##chain, factor, addend);
#define ARITHMETIC(name, Real, real_of, multiply_add)                                                                  \
    KERNEL void name(GLOBAL const uint* seeds, GLOBAL uint* results, uint seed_mask, float a, float b, int rounds) {   \
        const Real factor = real_of(a);                                                                                \
        const Real addend = real_of(b);                                                                                \
        EACH_CHAIN(START, Real)                                                                                        \
        for (int turn = 0; turn < rounds; turn += 16) {                                                                \
            FOUR_TIMES(FOUR_TIMES(EACH_CHAIN(STEP, multiply_add)))                                                     \
        }                                                                                                              \
        ((GLOBAL Real*)results)[GLOBAL_ID(0)] = x0 + x1 + x2 + x3 + x4 + x5 + x6 + x7 + x8 + x9 + x10 + x11;           \
    }

ARITHMETIC(chains_f32, F32, F32_OF, MULTIPLY_ADD)
#ifdef F64
ARITHMETIC(chains_f64, F64, F64_OF, MULTIPLY_ADD)
#endif
#ifdef F16
ARITHMETIC(chains_f16, F16, F16_OF, F16_MULTIPLY_ADD)
#endif

KERNEL void count_launch(GLOBAL uint* last, uint number) {
    *last = number;
}
