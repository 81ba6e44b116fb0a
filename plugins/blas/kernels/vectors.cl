// The BLAS routines that work element by element. An output may be the input of the same name.
#include <lathe/portable.h>

#define REAL float

#include "packs.h"

KERNEL void axpy(GLOBAL const REAL* x, GLOBAL const REAL* y, GLOBAL REAL* y_out, REAL alpha, ulong size) {
    const Pack from_x = load_pack(x, size);
    Pack sum = load_pack(y, size);
    EACH(i) sum.at[i] += alpha * from_x.at[i];
    store_pack(y_out, size, sum);
}

KERNEL void scal(GLOBAL const REAL* x, GLOBAL REAL* x_out, REAL alpha, ulong size) {
    Pack product = load_pack(x, size);
    EACH(i) product.at[i] *= alpha;
    store_pack(x_out, size, product);
}

KERNEL void copy(GLOBAL const REAL* x, GLOBAL REAL* y, ulong size) {
    store_pack(y, size, load_pack(x, size));
}

KERNEL void swap(GLOBAL const REAL* x, GLOBAL const REAL* y, GLOBAL REAL* x_out, GLOBAL REAL* y_out, ulong size) {
    const Pack from_x = load_pack(x, size);
    const Pack from_y = load_pack(y, size);
    store_pack(x_out, size, from_y);
    store_pack(y_out, size, from_x);
}
