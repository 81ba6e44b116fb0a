// Which elements dropout keeps. It depends on nothing but the seed and the element's offset, so every device drops the
// same ones, and the gradient finds them again. Kernels and C++ both include this.
#pragma once

#ifdef DEVICE
#define MASK_FUNCTION DEVICE
#else
#define MASK_FUNCTION inline
#endif

// Every bit of the result depends on every bit of `bits`.
MASK_FUNCTION unsigned int scramble(unsigned int bits) {
    bits = (bits ^ (bits >> 16U)) * 0x85EBCA6BU;
    bits = (bits ^ (bits >> 13U)) * 0xC2B2AE35U;
    return bits ^ (bits >> 16U);
}

// `threshold` is the share of elements to drop, times 2^32.
MASK_FUNCTION bool dropout_keeps(unsigned long seed, unsigned long offset, unsigned int threshold) {
    const unsigned int key = scramble(scramble((unsigned int)seed + 0x9E3779B9U) ^ (unsigned int)(seed >> 32U));
    const unsigned int high = scramble(key + 0x9E3779B9U) + (unsigned int)(offset >> 32U);
    return scramble(scramble((unsigned int)offset ^ key) + high) >= threshold;
}
