#include <lathe/portable.h>

// For CUDA. Keeps its stream waiting until the host sets flags[0], or else sets flags[1] when the time is up.
KERNEL void hold(ulong address, ulong most_ns) {
    volatile int* flags = (volatile int*)address;
    ulong start, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    while (flags[0] == 0) {
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
        if (now - start > most_ns) {
            flags[1] = 1;
            __threadfence_system();
            return;
        }
    }
}
