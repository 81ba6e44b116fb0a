// relu, sigmoid, tanh and gelu, whose formulas are in activations.h. y may be x, and dx may be dy.
#include <lathe/portable.h>

#define REAL float

#include "activations.h"
#include "packs.h"

#define FORWARD(formula)                      \
    Pack pack = load_pack(x, size);           \
    EACH(i) pack.at[i] = formula(pack.at[i]); \
    store_pack(y, size, pack)

#define BACKWARD(slope)                                   \
    const Pack inputs = load_pack(x, size);               \
    Pack pack = load_pack(dy, size);                      \
    EACH(i) pack.at[i] = slope(inputs.at[i], pack.at[i]); \
    store_pack(dx, size, pack)

KERNEL void relu_forward(GLOBAL const REAL* x, GLOBAL REAL* y, ulong size) {
    FORWARD(relu_of);
}

KERNEL void relu_backward(GLOBAL const REAL* x, GLOBAL const REAL* dy, GLOBAL REAL* dx, ulong size) {
    BACKWARD(relu_slope);
}

KERNEL void sigmoid_forward(GLOBAL const REAL* x, GLOBAL REAL* y, ulong size) {
    FORWARD(sigmoid_of);
}

KERNEL void sigmoid_backward(GLOBAL const REAL* x, GLOBAL const REAL* dy, GLOBAL REAL* dx, ulong size) {
    BACKWARD(sigmoid_slope);
}

KERNEL void tanh_forward(GLOBAL const REAL* x, GLOBAL REAL* y, ulong size) {
    FORWARD(tanh_of);
}

KERNEL void tanh_backward(GLOBAL const REAL* x, GLOBAL const REAL* dy, GLOBAL REAL* dx, ulong size) {
    BACKWARD(tanh_slope);
}

KERNEL void gelu_forward(GLOBAL const REAL* x, GLOBAL REAL* y, ulong size) {
    FORWARD(gelu_of);
}

KERNEL void gelu_backward(GLOBAL const REAL* x, GLOBAL const REAL* dy, GLOBAL REAL* dx, ulong size) {
    BACKWARD(gelu_slope);
}

KERNEL void gelu_tanh_forward(GLOBAL const REAL* x, GLOBAL REAL* y, ulong size) {
    FORWARD(gelu_tanh_of);
}

KERNEL void gelu_tanh_backward(GLOBAL const REAL* x, GLOBAL const REAL* dy, GLOBAL REAL* dx, ulong size) {
    BACKWARD(gelu_tanh_slope);
}
