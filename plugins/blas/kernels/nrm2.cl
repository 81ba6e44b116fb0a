// The Euclidean norm in one pass, by Blue's method: small, middling and big elements have a sum of squares each,
// scaled so that none of the three can overflow or underflow.
#include <lathe/portable.h>

#define REAL float
#define GROUP 256 // items in a group: a power of two
#define LOADS 8   // elements that an item has in flight: a multiple of 4

#include "packs.h"

// Powers of two, so that scaling is exact. They leave room to add up 2^48 squares.
#define SQUARED(x) ((x) * (x))
#define EIGHTH_POWER(x) SQUARED(SQUARED(SQUARED((REAL)(x))))
#define IS_DOUBLE (sizeof(REAL) == 8)
#define SMALL (IS_DOUBLE ? EIGHTH_POWER(0x1p-60f) : (REAL)0x1p-52f)
#define BIG (IS_DOUBLE ? EIGHTH_POWER(0x1p60f) : (REAL)0x1p38f)
#define SCALE (IS_DOUBLE ? EIGHTH_POWER(0x1p75f) : (REAL)0x1p90f)

// Choosing values rather than branching lets the loads overlap. A NaN counts as middling.
DEVICE void add_square(REAL element, REAL* small, REAL* middling, REAL* big) {
    const REAL value = fabs(element);
    const REAL as_small = value < SMALL ? value : 0;
    const REAL as_big = value > BIG ? value : 0;
    const REAL as_middling = value < SMALL || value > BIG ? 0 : value;
    *small += SQUARED(as_small * SCALE);
    *middling += SQUARED(as_middling);
    *big += SQUARED(as_big * (1 / SCALE));
}

// Adds up each of the three sums over the group. The totals end in sums[0], sums[GROUP] and sums[2 * GROUP].
DEVICE void add_up(LOCAL REAL* sums, REAL small, REAL middling, REAL big) {
    const uint item = LOCAL_ID(0);
    sums[item] = small;
    sums[GROUP + item] = middling;
    sums[2 * GROUP + item] = big;
    BARRIER();
    for (uint reach = GROUP / 2; reach > 0; reach /= 2) {
        if (item < reach) {
            sums[item] += sums[item + reach];
            sums[GROUP + item] += sums[GROUP + item + reach];
            sums[2 * GROUP + item] += sums[2 * GROUP + item + reach];
        }
        BARRIER();
    }
}

// Each group reduces `share` elements, a multiple of LOADS * GROUP, to three sums.
KERNEL GROUP_SIZE(GROUP, 1, 1) void nrm2_squares(GLOBAL const REAL* RESTRICT x, GLOBAL REAL* RESTRICT partial,
                                                 ulong size, ulong share) {
    SHARED REAL sums[3 * GROUP];
    const ulong start = GROUP_ID(0) * share;
    const ulong end = size - start < share ? size : start + share;
    REAL small = 0, middling = 0, big = 0;
    ulong base = start;
    for (; base + LOADS * GROUP <= end; base += LOADS * GROUP) {
#pragma unroll
        for (uint load = 0; load < LOADS / WIDTH; ++load) {
            const Pack values = *(GLOBAL const Pack*)(x + base + (load * GROUP + LOCAL_ID(0)) * WIDTH);
            EACH(i) add_square(values.at[i], &small, &middling, &big);
        }
    }
    for (; base < end; base += GROUP) {
        add_square(base + LOCAL_ID(0) < end ? x[base + LOCAL_ID(0)] : 0, &small, &middling, &big);
    }
    add_up(sums, small, middling, big);
    if (LOCAL_ID(0) == 0) {
        for (uint kind = 0; kind < 3; ++kind) {
            partial[3 * GROUP_ID(0) + kind] = sums[kind * GROUP];
        }
    }
}

// One group adds up what `groups` groups left, and undoes the scaling.
KERNEL GROUP_SIZE(GROUP, 1, 1) void nrm2_finish(GLOBAL const REAL* RESTRICT partial, GLOBAL REAL* RESTRICT norm,
                                                uint groups) {
    SHARED REAL sums[3 * GROUP];
    REAL small = 0, middling = 0, big = 0;
#pragma unroll 8
    for (uint group = LOCAL_ID(0); group < groups; group += GROUP) {
        small += partial[3 * group];
        middling += partial[3 * group + 1];
        big += partial[3 * group + 2];
    }
    add_up(sums, small, middling, big);
    if (LOCAL_ID(0) == 0) {
        const REAL lower = hypot(sqrt(sums[0]) * (1 / SCALE), sqrt(sums[GROUP]));
        // hypot() would let an infinity hide a NaN.
        *norm = isnan(lower) ? lower : hypot(lower, sqrt(sums[2 * GROUP]) * SCALE);
    }
}
