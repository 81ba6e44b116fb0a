// Permutes a tensor's dimensions. The host joins the dimensions that stay together, and picks one of two kernels.
#include <lathe/portable.h>

#define WORD uint  // an unsigned type as wide as an element
#define INDEX uint // ulong for 2^31 elements or more; dividing those is much slower
#define GROUP 256  // items in a group
#define TILE 32    // the side of a tile

#define TILE_ROWS (GROUP > TILE ? GROUP / TILE : 1) // the rows of a tile that a group moves at a time

// An axis is three numbers in a table. Strides count elements.
#define EXTENT(axes, d) ((INDEX)axes[3 * (d)])
#define INPUT_STRIDE(axes, d) ((INDEX)axes[3 * (d) + 1])
#define OUTPUT_STRIDE(axes, d) ((INDEX)axes[3 * (d) + 2])

// Transposes a batch of matrices, one tile to a group. Going through local memory lets neighbouring items touch
// neighbouring addresses both when they read and when they write.
KERNEL GROUP_SIZE(TILE, TILE_ROWS, 1) void transpose_tiles(GLOBAL const WORD* RESTRICT x, GLOBAL WORD* RESTRICT y,
                                                           INDEX rows, INDEX columns, INDEX x_stride, INDEX y_stride,
                                                           GLOBAL const ulong* RESTRICT batch, int batch_rank) {
    SHARED WORD tile[TILE][TILE + 1]; // The extra column spreads a column of the tile over all memory banks.

    const uint tiles_across = (uint)((columns + TILE - 1) / TILE);
    const uint tiles_down = (uint)((rows + TILE - 1) / TILE);
    // Groups that run together write neighbouring tiles, so the cache joins the sectors that they share.
    const INDEX first_row = (INDEX)(GROUP_ID(0) % tiles_down) * TILE;
    const INDEX first_column = (INDEX)(GROUP_ID(0) / tiles_down % tiles_across) * TILE;
    INDEX from = first_row * x_stride + first_column;
    INDEX to = first_column * y_stride + first_row;
    INDEX matrix = GROUP_ID(0) / tiles_across / tiles_down;
    for (int d = batch_rank - 1; d >= 0; --d) {
        from += matrix % EXTENT(batch, d) * INPUT_STRIDE(batch, d);
        to += matrix % EXTENT(batch, d) * OUTPUT_STRIDE(batch, d);
        matrix /= EXTENT(batch, d);
    }

    const uint across = LOCAL_ID(0);
#pragma unroll
    for (uint step = 0; step < TILE; step += TILE_ROWS) {
        const uint down = step + LOCAL_ID(1);
        if (first_row + down < rows && first_column + across < columns) {
            tile[down][across] = x[from + down * x_stride + across];
        }
    }
    BARRIER();
#pragma unroll
    for (uint step = 0; step < TILE; step += TILE_ROWS) {
        const uint down = step + LOCAL_ID(1);
        if (first_column + down < columns && first_row + across < rows) {
            y[to + down * y_stride + across] = tile[across][down];
        }
    }
}

// One item for each element of the output, which works out where that element comes from. For permutations that
// keep the last dimension in place, and for matrices too thin to fill a tile.
KERNEL GROUP_SIZE(GROUP, 1, 1) void transpose_gather(GLOBAL const WORD* RESTRICT x, GLOBAL WORD* RESTRICT y, INDEX size,
                                                     GLOBAL const ulong* RESTRICT axes, int rank) {
    const INDEX to = (INDEX)GLOBAL_ID(0);
    if (to < size) {
        INDEX rest = to;
        INDEX from = 0;
        for (int d = rank - 1; d > 0; --d) {
            from += rest % EXTENT(axes, d) * INPUT_STRIDE(axes, d);
            rest /= EXTENT(axes, d);
        }
        y[to] = x[from + rest * INPUT_STRIDE(axes, 0)];
    }
}
