// Kernels that take no time, so that what is measured is the launch.
#include <lathe/portable.h>

KERNEL void empty() {}

// The total shows whether every launch ran.
KERNEL void count(GLOBAL const int* step, GLOBAL int* total, int factor) {
    *total += *step * factor;
}
