// c = a + b and its kin, where a and b are broadcast to the shape of c. c may be a, if they have the same shape.
#include <lathe/portable.h>

#define REAL float

#include "packs.h"

// c is seen as rows of `width` elements. Along a row, a and b each move on by their step: 1, or 0 to repeat. `axes`
// holds the dimensions that count the rows, the fastest first, each as its extent and the strides of a and b.
#define LAYOUT ulong size, ulong width, uint a_step, uint b_step, GLOBAL const ulong* axes, uint rank

// Where the operands of one element of c lie. Gives how much of its row is left.
DEVICE ulong locate(ulong offset, ulong* in_a, ulong* in_b, LAYOUT) {
    ulong row = rank == 0 ? 0 : offset / width;
    const ulong column = offset - row * width;
    *in_a = column * a_step;
    *in_b = column * b_step;
    for (uint axis = 0; axis < rank; ++axis) {
        const ulong next = axis + 1 == rank ? 0 : row / axes[3 * axis];
        const ulong index = row - next * axes[3 * axis];
        *in_a += index * axes[3 * axis + 1];
        *in_b += index * axes[3 * axis + 2];
        row = next;
    }
    return width - column;
}

DEVICE Pack load_along(GLOBAL const REAL* tensor, ulong offset, uint step) {
    Pack pack;
    if (step == 1 && offset % WIDTH == 0) {
        pack = *(GLOBAL const Pack*)(tensor + offset);
    } else {
        EACH(i) pack.at[i] = tensor[offset + i * step];
    }
    return pack;
}

DEVICE void load_operands(GLOBAL const REAL* a, GLOBAL const REAL* b, Pack* from_a, Pack* from_b, LAYOUT) {
    ulong in_a, in_b;
    if (PACK_START + WIDTH <= size && locate(PACK_START, &in_a, &in_b, size, width, a_step, b_step, axes, rank) >= WIDTH) {
        *from_a = load_along(a, in_a, a_step);
        *from_b = load_along(b, in_b, b_step);
        return;
    }
    // The pack crosses the end of a row.
    EACH(i) {
        const bool exists = PACK_START + i < size;
        locate(exists ? PACK_START + i : 0, &in_a, &in_b, size, width, a_step, b_step, axes, rank);
        from_a->at[i] = exists ? a[in_a] : 1;
        from_b->at[i] = exists ? b[in_b] : 1;
    }
}

#define APPLY(operator)                                                             \
    Pack from_a, from_b;                                                            \
    load_operands(a, b, &from_a, &from_b, size, width, a_step, b_step, axes, rank); \
    EACH(i) from_a.at[i] = from_a.at[i] operator from_b.at[i];                      \
    store_pack(c, size, from_a)

KERNEL void broadcast_add(GLOBAL const REAL* a, GLOBAL const REAL* b, GLOBAL REAL* c, LAYOUT) {
    APPLY(+);
}

KERNEL void broadcast_sub(GLOBAL const REAL* a, GLOBAL const REAL* b, GLOBAL REAL* c, LAYOUT) {
    APPLY(-);
}

KERNEL void broadcast_mul(GLOBAL const REAL* a, GLOBAL const REAL* b, GLOBAL REAL* c, LAYOUT) {
    APPLY(*);
}

KERNEL void broadcast_div(GLOBAL const REAL* a, GLOBAL const REAL* b, GLOBAL REAL* c, LAYOUT) {
    APPLY(/);
}
