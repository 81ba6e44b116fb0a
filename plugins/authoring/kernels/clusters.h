// From Hopper on, CUDA can run CLUSTER groups side by side, and lets them write to each other's shared memory. Together
// they hold a line in registers that is too long for one group. Define REAL, GROUP and CLUSTER before including this.
#pragma once

#include "warps.h"

#define CLUSTER_WARPS (CLUSTER * GROUP / 32)
#define MOST_NUMBERS 5
#define OF_WARP(which) table[(which) * CLUSTER_WARPS + warp]
// The items of a warp share out the reading of a table.
#define SOME_WARPS(warp) \
    _Pragma("unroll") for (uint step = 0, warp = threadIdx.x % 32; step < CLUSTER_WARPS; step += 32, warp += 32) \
        if (warp < CLUSTER_WARPS)

DEVICE uint shared_address(const void* pointer) {
    return (uint)__cvta_generic_to_shared(pointer);
}

// The same place in the shared memory of another group.
DEVICE uint in_group(uint address, uint group) {
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(group));
    return address;
}

// The store counts its bytes off the receiver's `awaited`.
DEVICE void send(float value, uint slot, uint awaited) {
    asm volatile("st.async.shared::cluster.mbarrier::complete_tx::bytes.f32 [%0], %1, [%2];"
                 :: "r"(slot), "f"(value), "r"(awaited) : "memory");
}

DEVICE void send(double value, uint slot, uint awaited) {
    asm volatile("st.async.shared::cluster.mbarrier::complete_tx::bytes.f64 [%0], %1, [%2];"
                 :: "r"(slot), "d"(value), "r"(awaited) : "memory");
}

static __shared__ ulong bytes_awaited;

// Prepares for from_all_warps(). While loads are under way, waiting here costs nothing.
DEVICE void await_all_warps(uint count) {
    if (threadIdx.x == 0) {
        asm volatile("mbarrier.init.shared.b64 [%0], 1;"
                     "mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
                     "fence.mbarrier_init.release.cluster;"
                     :: "r"(shared_address(&bytes_awaited)), "r"(count * CLUSTER_WARPS * (uint)sizeof(REAL)) : "memory");
    }
    // After this, every group is done with the last table, and ready to receive.
    asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
}

// Every warp of the cluster gives `count` numbers, and every item gets them all: see OF_WARP. Each group waits until
// all the bytes are there. A barrier that orders memory would be simpler, but costs up to a fifth of the speed.
DEVICE const REAL* from_all_warps(const REAL* numbers, uint count) {
    __shared__ REAL table[MOST_NUMBERS * CLUSTER_WARPS];
    const uint awaited = shared_address(&bytes_awaited);
    const uint warp = (blockIdx.x % CLUSTER * GROUP + threadIdx.x) / 32;
    const uint receiver = threadIdx.x % 32;
    for (uint which = 0; which < count && receiver < CLUSTER; ++which) {
        send(numbers[which], in_group(shared_address(&OF_WARP(which)), receiver), in_group(awaited, receiver));
    }
    for (uint arrived = 0; !arrived;) {
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
                     : "=r"(arrived) : "r"(awaited) : "memory");
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        asm volatile("mbarrier.inval.shared.b64 [%0];" :: "r"(awaited) : "memory");
    }
    return table;
}

// The largest value or the sum, over all items of the cluster.
DEVICE REAL across_cluster(REAL value, bool largest) {
    await_all_warps(1);
    const REAL of_own_warp = across_warp(value, 32, largest);
    const REAL* const table = from_all_warps(&of_own_warp, 1);
    value = largest ? MINUS_INFINITY : 0;
    SOME_WARPS(warp) value = JOIN(value, OF_WARP(0));
    return across_warp(value, 32, largest);
}
