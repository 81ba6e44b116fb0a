// a_out = a + alpha * x * y', in one pass over the matrix. a may be a_out, and is read only with `has_a`.
#include <lathe/portable.h>

#define REAL float

#include "packs.h"

KERNEL void ger(GLOBAL const REAL* RESTRICT x, GLOBAL const REAL* RESTRICT y, GLOBAL const REAL* a, GLOBAL REAL* a_out,
                REAL alpha, ulong size, ulong columns, uint has_a) {
    Pack sum = load_pack(a, has_a ? size : 0);
    ulong row = PACK_START / columns;
    ulong column = PACK_START - row * columns;
    EACH(i) {
        sum.at[i] += PACK_START + i < size ? alpha * x[row] * y[column] : 0;
        if (++column == columns) {
            column = 0;
            ++row;
        }
    }
    store_pack(a_out, size, sum);
}
