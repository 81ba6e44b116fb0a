// gemm.cl for OpenCL on a CPU, where barriers are dear and local memory is just memory. A group is one item, which
// computes a block of y by itself. It copies a slab of each factor to where it stays in the cache, and works through
// the block in patches whose sums fit the vector registers.
#include <lathe/portable.h>

#ifndef LATHE_OPENCL
#error "This kernel needs the vector types of OpenCL. gemm.cl is the one for a GPU."
#endif

#define REAL float  // the arithmetic
#define STORAGE 0   // 0: the tensors hold REAL; 1: f16; 2: bf16
#define LANES 8     // of one vector register
#define ROWS 96     // of a block: a multiple of PATCH_ROWS
#define COLUMNS 128 // a multiple of PATCH_COLUMNS
#define DEPTH 128   // the thickness of a slab

#define PATCH_ROWS 6
#define PATCH_COLUMNS (2 * LANES)

#include "gemm_operands.h"

typedef struct __attribute__((aligned(64))) {
    REAL at[PATCH_COLUMNS];
} Strip;

#define PASTE(type, lanes) type##lanes
#define VECTOR_OF(type, lanes) PASTE(type, lanes)
typedef VECTOR_OF(REAL, LANES) Vector;
#define VECTORS (uint)(sizeof(Strip) / sizeof(Vector))

// Adds `depths` products to a patch. The next row of a is `row_step` further on, and the next column `depth_step`.
DEVICE void add_patch(Strip* patch, const REAL* a, uint row_step, uint depth_step, const Strip* b, uint depths) {
    Vector sums[PATCH_ROWS][VECTORS] = {{0}};
    for (uint depth = 0; depth < depths; ++depth) {
#pragma unroll
        for (uint i = 0; i < PATCH_ROWS; ++i) {
#pragma unroll
            for (uint j = 0; j < VECTORS; ++j) {
                sums[i][j] += a[(ulong)i * row_step] * ((const Vector*)(b + depth))[j];
            }
        }
        a += depth_step;
    }
#pragma unroll
    for (uint i = 0; i < PATCH_ROWS; ++i) {
#pragma unroll
        for (uint j = 0; j < VECTORS; ++j) {
            ((Vector*)(patch + i))[j] += sums[i][j];
        }
    }
}

// Copies `count` elements that lie `stride` apart, and fills up to `room` with zeros.
DEVICE void copy_line(REAL* to, GLOBAL const STORED* from, ulong stride, ulong count, ulong room) {
    if (stride == 1) {
        for (ulong i = 0; i < count; ++i) {
            to[i] = LOAD(from, i);
        }
    } else {
        for (ulong i = 0; i < count; ++i) {
            to[i] = LOAD(from, i * stride);
        }
    }
    for (ulong i = count; i < room; ++i) {
        to[i] = 0;
    }
}

DEVICE uint at_most(ulong value, uint limit) {
    return value < limit ? value : limit;
}

KERNEL GROUP_SIZE(1, 1, 1) void gemm(OPERANDS) {
    REAL a_slab[ROWS * DEPTH] __attribute__((aligned(64)));
    Strip b_slab[COLUMNS / PATCH_COLUMNS][DEPTH + 1]; // The spare strip keeps the panels off each other's cache sets.
    Strip sums[COLUMNS / PATCH_COLUMNS][ROWS];

    const ulong across = (n + COLUMNS - 1) / COLUMNS;
    const ulong down = (m + ROWS - 1) / ROWS;
    const ulong matrix = GROUP_ID(0) / across / down;
    const ulong top = GROUP_ID(0) / across % down * ROWS;
    const ulong left = GROUP_ID(0) % across * COLUMNS;
    const uint rows = at_most(m - top, ROWS);
    const uint columns = at_most(n - left, COLUMNS);
    const uint padded_rows = (rows + PATCH_ROWS - 1) / PATCH_ROWS * PATCH_ROWS;
    const uint panels = (columns + PATCH_COLUMNS - 1) / PATCH_COLUMNS;
    if (!IS_WRITTEN(top + rows - 1, left) && !IS_WRITTEN(top, left + columns - 1)) {
        return;
    }

    for (uint panel = 0; panel < panels; ++panel) {
        copy_line(sums[panel][0].at, a, 1, 0, padded_rows * PATCH_COLUMNS);
    }
    // The slab of a keeps the order that a has in memory.
    const bool by_rows = a_columns == 1;
    for (ulong done = 0; done < k; done += DEPTH) {
        const uint depths = at_most(k - done, DEPTH);
        GLOBAL const STORED* const a_corner = a + a_first + matrix * a_batch + top * a_rows + done * a_columns;
        GLOBAL const STORED* const b_corner = b + b_first + matrix * b_batch + done * b_rows + left * b_columns;
        for (uint row = 0; by_rows && row < padded_rows; ++row) {
            copy_line(a_slab + row * DEPTH, a_corner + row * a_rows, 1, row < rows ? depths : 0, depths);
        }
        for (uint depth = 0; !by_rows && depth < depths; ++depth) {
            copy_line(a_slab + depth * ROWS, a_corner + depth * a_columns, a_rows, rows, padded_rows);
        }
        for (uint depth = 0; depth < depths; ++depth) {
            for (uint panel = 0; panel < panels; ++panel) {
                const uint first = panel * PATCH_COLUMNS;
                GLOBAL const STORED* const from = b_corner + depth * b_rows + first * b_columns;
                if (first + PATCH_COLUMNS <= columns) {
                    copy_line(b_slab[panel][depth].at, from, b_columns, PATCH_COLUMNS, PATCH_COLUMNS);
                } else {
                    copy_line(b_slab[panel][depth].at, from, b_columns, columns - first, PATCH_COLUMNS);
                }
            }
        }
        for (uint panel = 0; panel < panels; ++panel) {
            for (uint row = 0; row < rows; row += PATCH_ROWS) {
                add_patch(sums[panel] + row, a_slab + row * (by_rows ? DEPTH : 1), by_rows ? DEPTH : 1,
                          by_rows ? 1 : ROWS, b_slab[panel], depths);
            }
        }
    }

    for (uint row = 0; row < rows; ++row) {
        for (uint column = 0; column < columns; ++column) {
            if (IS_WRITTEN(top + row, left + column)) {
                WRITE(top + row, left + column, sums[column / PATCH_COLUMNS][row].at[column % PATCH_COLUMNS]);
            }
        }
    }
}
