// CUDA's atomic functions. Blocks run on several cores, so they are atomic on the host too.
#pragma once

/// Replaces *address by change(*address), and gives the old value.
template <typename T, typename Change>
#ifdef __SANITIZE_THREAD__
__attribute__((noinline))
#endif
LATHE_UNWATCHED inline T lathe_atomic(T* address, Change change) {
#ifdef __SANITIZE_THREAD__
    lathe_runtime.access(address, sizeof(T), 2, __builtin_return_address(0));
#endif
    T old;
    __atomic_load(address, &old, __ATOMIC_RELAXED);
    T next = change(old);
    while (!__atomic_compare_exchange(address, &old, &next, true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {
        next = change(old);
    }
    return old;
}

// Templates, so that only those in use are compiled, and a source's own atomicAdd for double wins.
// clang-format off
#define LATHE_ATOMIC(name, T, formula)                                                                                 \
    template <typename = void> LATHE_BUILTIN T name(T* address, T a) {                                                 \
        return lathe_atomic(address, [a](T old) -> T { return formula; });                                             \
    }
#define LATHE_INTEGER_ATOMIC(name, formula)                                                                            \
    LATHE_ATOMIC(name, int, formula) LATHE_ATOMIC(name, unsigned, formula) LATHE_ATOMIC(name, unsigned long long, formula)
#define LATHE_COMPARE_AND_SWAP(T)                                                                                      \
    template <typename = void> LATHE_BUILTIN T atomicCAS(T* address, T expected, T value) {                            \
        return lathe_atomic(address, [=](T old) { return old == expected ? value : old; });                            \
    }

LATHE_INTEGER_ATOMIC(atomicAdd, old + a) LATHE_ATOMIC(atomicAdd, float, old + a) LATHE_ATOMIC(atomicAdd, double, old + a)
LATHE_ATOMIC(atomicSub, int, old - a) LATHE_ATOMIC(atomicSub, unsigned, old - a)
LATHE_INTEGER_ATOMIC(atomicExch, a) LATHE_ATOMIC(atomicExch, float, a)
LATHE_INTEGER_ATOMIC(atomicMin, min(old, a)) LATHE_ATOMIC(atomicMin, long long, min(old, a))
LATHE_INTEGER_ATOMIC(atomicMax, max(old, a)) LATHE_ATOMIC(atomicMax, long long, max(old, a))
LATHE_INTEGER_ATOMIC(atomicAnd, old & a)
LATHE_INTEGER_ATOMIC(atomicOr, old | a)
LATHE_INTEGER_ATOMIC(atomicXor, old ^ a)
LATHE_ATOMIC(atomicInc, unsigned, old >= a ? 0 : old + 1)
LATHE_ATOMIC(atomicDec, unsigned, old == 0 || old > a ? a : old - 1)
LATHE_COMPARE_AND_SWAP(int) LATHE_COMPARE_AND_SWAP(unsigned)
LATHE_COMPARE_AND_SWAP(unsigned long long) LATHE_COMPARE_AND_SWAP(unsigned short)
// clang-format on

#define atomicAdd_block atomicAdd
#define atomicAdd_system atomicAdd
#define atomicCAS_block atomicCAS
#define atomicCAS_system atomicCAS
#define atomicExch_block atomicExch
#define atomicExch_system atomicExch
#define atomicMax_block atomicMax
#define atomicMax_system atomicMax
#define atomicMin_block atomicMin
#define atomicMin_system atomicMin
