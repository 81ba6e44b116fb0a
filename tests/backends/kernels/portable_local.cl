// args = ["x", "y", { local_bytes = 4 }, { local_bytes = 256 }]; options = ["-DT=float", "-Dsize=64"]
#include <lathe/portable.h>
KERNEL void k(GLOBAL const T* x, GLOBAL T* y, LOCAL_PARAMETER(int, one), LOCAL_PARAMETER(T, tile)) {
    one[0] = 1;
    tile[size - 1 - LOCAL_ID(0)] = x[GLOBAL_ID(0)];
    BARRIER();
    y[GLOBAL_ID(0)] = 2 * tile[size - 1 - LOCAL_ID(0)] + one[0];
}
