#include <lathe/portable.h>

#define REAL float

KERNEL void leaky_relu(GLOBAL const REAL* x, GLOBAL REAL* y, REAL alpha, ulong size) {
    const ulong i = GLOBAL_ID(0);
    if (i < size) {
        y[i] = x[i] < 0 ? alpha * x[i] : x[i];
    }
}
