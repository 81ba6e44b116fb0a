// Lets each item move 16 bytes at once, which takes a quarter of the instructions of f32 one by one.
// Item i of a launch owns the elements from i * WIDTH. Define REAL before including this.
#pragma once

#define WIDTH (16 / (uint)sizeof(REAL))
#define PACK_START (GLOBAL_ID(0) * WIDTH)
#define EACH(i) _Pragma("unroll") for (uint i = 0; i < WIDTH; ++i)

typedef struct __attribute__((aligned(16))) {
    REAL at[WIDTH];
} Pack;

// This item's part of a tensor of `size` elements. What lies past the end reads as 0.
DEVICE Pack load_pack(GLOBAL const REAL* tensor, ulong size) {
    Pack pack;
    if (PACK_START + WIDTH <= size) {
        pack = *(GLOBAL const Pack*)(tensor + PACK_START);
    } else {
        EACH(i) pack.at[i] = PACK_START + i < size ? tensor[PACK_START + i] : 0;
    }
    return pack;
}

DEVICE void store_pack(GLOBAL REAL* tensor, ulong size, Pack pack) {
    if (PACK_START + WIDTH <= size) {
        *(GLOBAL Pack*)(tensor + PACK_START) = pack;
    } else {
        EACH(i) if (PACK_START + i < size) tensor[PACK_START + i] = pack.at[i];
    }
}
