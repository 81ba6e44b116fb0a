// args = ["x", "y", 2, 1]
#define REAL float
typedef REAL real;
typedef unsigned short small;
typedef __global real* output;
__kernel void k(__global const real* restrict x, /* the result, (n) long */ output y,
                const REAL a, // a factor, "quoted"
                small b) {
    y[get_global_id(0)] = a * x[get_global_id(0)] + b;
}
