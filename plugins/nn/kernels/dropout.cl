// Zeroes the elements that dropout_mask.h drops, and scales the others. The gradient does the same to dy. y may be x.
#include <lathe/portable.h>

#define REAL float

#include "dropout_mask.h"
#include "packs.h"

KERNEL void dropout(GLOBAL const REAL* x, GLOBAL REAL* y, REAL factor, ulong seed, uint threshold, ulong size) {
    Pack pack = load_pack(x, size);
    EACH(i) pack.at[i] *= dropout_keeps(seed, PACK_START + i, threshold) ? factor : 0;
    store_pack(y, size, pack);
}

KERNEL void dropout_mask(GLOBAL uchar* mask, ulong seed, uint threshold, ulong size) {
    EACH(i) if (PACK_START + i < size) mask[PACK_START + i] = dropout_keeps(seed, PACK_START + i, threshold);
}
