// The activation functions, and their derivatives times dy. Kernels and C++ both include this.
#pragma once

#ifdef DEVICE
#define FORMULA DEVICE
#else
#define FORMULA template <typename REAL> [[gnu::always_inline]] inline
#endif

// Comparing this way round keeps a NaN.
FORMULA REAL relu_of(REAL x) {
    return x < 0 ? 0 : x;
}

FORMULA REAL relu_slope(REAL x, REAL dy) {
    return x <= 0 ? 0 : dy;
}

FORMULA REAL sigmoid_of(REAL x) {
    return 1 / (1 + exp(-x));
}

// The usual y * (1 - y) loses all its digits as y nears 1.
FORMULA REAL sigmoid_slope(REAL x, REAL dy) {
    const REAL e = exp(-fabs(x));
    return dy * e / ((1 + e) * (1 + e));
}

FORMULA REAL tanh_of(REAL x) {
    return tanh(x);
}

FORMULA REAL tanh_slope(REAL x, REAL dy) {
    return 4 * sigmoid_slope(2 * x, dy);
}

// The normal distribution's share below x. erfc() keeps the digits that 1 + erf() loses for negative x.
FORMULA REAL normal_share(REAL x) {
    return erfc(x * (REAL)-0.70710678118654752) / 2;
}

FORMULA REAL gelu_of(REAL x) {
    return x * normal_share(x);
}

FORMULA REAL gelu_slope(REAL x, REAL dy) {
    return dy * (normal_share(x) + x * exp(-x * x / 2) * (REAL)0.39894228040143268);
}

// (1 + tanh(u)) / 2 is sigmoid(2 u), and the approximation has u = sqrt(2 / pi) * (x + 0.044715 x^3).
#define GELU_FACTOR ((REAL)1.5957691216057307)
#define GELU_CUBIC ((REAL)0.044715)

FORMULA REAL gelu_tanh_of(REAL x) {
    return x * sigmoid_of(GELU_FACTOR * x * (1 + GELU_CUBIC * x * x));
}

FORMULA REAL gelu_tanh_slope(REAL x, REAL dy) {
    const REAL twice_u = GELU_FACTOR * x * (1 + GELU_CUBIC * x * x);
    const REAL bend = sigmoid_slope(twice_u, x) * GELU_FACTOR;
    return dy * (sigmoid_of(twice_u) + bend + bend * x * x * (3 * GELU_CUBIC));
}
