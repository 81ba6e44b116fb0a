#include <lathe/portable.h>

// Raises the flag unless every element is within its bound. NaN and infinity raise it too.
KERNEL void quick_check(GLOBAL const T* values, GLOBAL const T* reference, ulong count, T atol, T rtol,
                        GLOBAL int* flag) {
    for (ulong i = GLOBAL_ID(0); i < count; i += GLOBAL_SIZE(0)) {
        const T margin = atol + rtol * fabs(reference[i]) - fabs(values[i] - reference[i]);
        if (!(margin >= 0) || isinf(margin)) {
            *flag = 1;
        }
    }
}
