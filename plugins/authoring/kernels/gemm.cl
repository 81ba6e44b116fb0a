// y = alpha * a * b + beta * c, for a batch of matrices with any strides. A group computes a TILE x TILE block of y,
// and each item holds PER_ITEM x PER_ITEM of its sums in registers. While the group multiplies one slab of a and b out
// of local memory, the next slab is already on its way from global memory.
#include <lathe/portable.h>

#define REAL float // the arithmetic
#define STORAGE 0  // 0: the tensors hold REAL; 1: f16; 2: bf16
#define SIDE 16    // a group is SIDE * SIDE items
#define PER_ITEM 4 // 2, 4 or 8, and at most SIDE
#define DEPTH 16   // the thickness of a slab
#define PATCH 4    // a warp covers a patch of the tile that is so many items wide

#define TILE (SIDE * PER_ITEM)
#define ITEMS (SIDE * SIDE)
#define LOADS (TILE * DEPTH / ITEMS)
#define PITCH (TILE + 4)                  // spreads a slab's lines over the banks, and keeps them aligned
#define RUN (PER_ITEM < 4 ? PER_ITEM : 4) // neighbours that an item reads from a slab at once

#include "gemm_operands.h"

// An item's share of the loads of one factor, seen as lines (rows of a, columns of b) that run along k.
typedef struct {
    uint line, depth;           // of its first load, within a slab
    uint line_step, depth_step; // from one load to the next
    uint lines;                 // how many of the tile's lines exist
    ulong offset, load_stride, slab_stride;
} Share;

DEVICE Share find_share(ulong first, ulong first_line, ulong lines, ulong line_stride, ulong depth_stride) {
    // Neighbouring items load neighbours in memory, whichever way the matrix is stored.
    const bool along_depth = depth_stride == 1;
    const uint item = LOCAL_ID(0);
    Share share;
    share.line = along_depth ? item / DEPTH : item % TILE;
    share.depth = along_depth ? item % DEPTH : item / TILE;
    share.line_step = along_depth ? ITEMS / DEPTH : 0;
    share.depth_step = along_depth ? 0 : ITEMS / TILE;
    share.lines = lines - first_line < TILE ? lines - first_line : TILE;
    share.offset = first + (first_line + share.line) * line_stride + share.depth * depth_stride;
    share.load_stride = share.line_step * line_stride + share.depth_step * depth_stride;
    share.slab_stride = DEPTH * depth_stride;
    return share;
}

// `left` is how much of k remains. What lies past an edge reads as 0.
DEVICE void fetch(GLOBAL const STORED* matrix, Share* share, ulong left, REAL* values) {
    if (left >= DEPTH && share->lines == TILE) {
#pragma unroll
        for (uint i = 0; i < LOADS; ++i) {
            values[i] = LOAD(matrix, share->offset + i * share->load_stride);
        }
    } else {
#pragma unroll
        for (uint i = 0; i < LOADS; ++i) {
            const bool exists = share->line + i * share->line_step < share->lines && share->depth + i * share->depth_step < left;
            values[i] = exists ? LOAD(matrix, share->offset + i * share->load_stride) : 0;
        }
    }
    share->offset += share->slab_stride;
}

DEVICE void lay_down(LOCAL REAL* slab, const Share* share, const REAL* values) {
#pragma unroll
    for (uint i = 0; i < LOADS; ++i) {
        slab[(share->depth + i * share->depth_step) * PITCH + share->line + i * share->line_step] = values[i];
    }
}

// Where in the tile an item's i-th row or column lies.
#define PLACE(side_index, i) ((i) / RUN * SIDE * RUN + (side_index) * RUN + (i) % RUN)

KERNEL GROUP_SIZE(ITEMS, 1, 1) void gemm(OPERANDS) {
    SHARED REAL a_slab[DEPTH * PITCH] __attribute__((aligned(16)));
    SHARED REAL b_slab[DEPTH * PITCH] __attribute__((aligned(16)));

    // Groups are counted in one dimension, since CUDA's other two stop at 65,535.
    const uint across = (n + TILE - 1) / TILE;
    const uint down = (m + TILE - 1) / TILE;
    const ulong matrix = GROUP_ID(0) / across / down;
    const ulong top = (ulong)(GROUP_ID(0) / across % down) * TILE;
    const ulong left = (ulong)(GROUP_ID(0) % across) * TILE;
    const ulong length = (part == 1 && left > top) || (part == 2 && left < top) ? 0 : k;
    const uint across_index = LOCAL_ID(0) / (PATCH * SIDE) * PATCH + LOCAL_ID(0) % PATCH;
    const uint down_index = LOCAL_ID(0) / PATCH % SIDE;

    Share a_share = find_share(a_first + matrix * a_batch, top, m, a_rows, a_columns);
    Share b_share = find_share(b_first + matrix * b_batch, left, n, b_columns, b_rows);
    REAL a_next[LOADS], b_next[LOADS];
    fetch(a, &a_share, length, a_next);
    fetch(b, &b_share, length, b_next);

    REAL sums[PER_ITEM][PER_ITEM] = {{0}};
    for (ulong done = 0; done < length; done += DEPTH) {
        lay_down(a_slab, &a_share, a_next);
        lay_down(b_slab, &b_share, b_next);
        BARRIER();
        const ulong remaining = length - done > DEPTH ? length - done - DEPTH : 0;
        fetch(a, &a_share, remaining, a_next);
        fetch(b, &b_share, remaining, b_next);
#pragma unroll
        for (uint depth = 0; depth < DEPTH; ++depth) {
            REAL from_a[PER_ITEM], from_b[PER_ITEM];
#pragma unroll
            for (uint i = 0; i < PER_ITEM; ++i) {
                from_a[i] = a_slab[depth * PITCH + PLACE(down_index, i)];
                from_b[i] = b_slab[depth * PITCH + PLACE(across_index, i)];
            }
#pragma unroll
            for (uint i = 0; i < PER_ITEM; ++i) {
#pragma unroll
                for (uint j = 0; j < PER_ITEM; ++j) {
                    sums[i][j] += from_a[i] * from_b[j];
                }
            }
        }
        BARRIER();
    }

#pragma unroll
    for (uint i = 0; i < PER_ITEM; ++i) {
#pragma unroll
        for (uint j = 0; j < PER_ITEM; ++j) {
            const ulong row = top + PLACE(down_index, i);
            const ulong column = left + PLACE(across_index, j);
            if (row < m && column < n && IS_WRITTEN(row, column)) {
                WRITE(row, column, sums[i][j]);
            }
        }
    }
}
