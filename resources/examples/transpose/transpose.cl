#include <lathe/portable.h> // one source for OpenCL and CUDA

// One work-item for each element. Neighbours read side by side, but write a row apart.
KERNEL void naive(GLOBAL const float* x, GLOBAL float* y, int rows, int columns) {
    const size_t column = GLOBAL_ID(0);
    const size_t row = GLOBAL_ID(1);
    if (row < rows && column < columns) {
        y[column * rows + row] = x[row * columns + column];
    }
}

#define TILE 16 // the experiment's parameter replaces this value

// A group turns its tile over in local memory, so that neighbours write side by side too.
KERNEL void tiled(GLOBAL const float* x, GLOBAL float* y, int rows, int columns) {
    SHARED float tile[TILE][TILE + 1]; // the extra column avoids most bank conflicts
    const size_t left = GROUP_ID(0) * TILE;
    const size_t top = GROUP_ID(1) * TILE;
    const uint across = LOCAL_ID(0);
    const uint down = LOCAL_ID(1);

    if (top + down < rows && left + across < columns) {
        tile[down][across] = x[(top + down) * columns + left + across];
    }
    BARRIER(); // each item goes on to read what another one wrote
    if (left + down < columns && top + across < rows) {
        y[(left + down) * rows + top + across] = tile[across][down];
    }
}
