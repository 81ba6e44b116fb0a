// Solves one small triangle on the diagonal, in place, for every right-hand side. The rest of trsm is gemm: a larger
// triangle is halved, and what its first half solves is multiplied out of the second.
#include <lathe/portable.h>

#define REAL float
#define GROUP 64 // items in a group
#define BLOCK 16 // the most unknowns

// Unknown i of side j is x[x_first + i * x_unknowns + j * x_sides], and t is addressed likewise. The strides are
// negative for an upper triangle, which is solved from its last unknown back.
KERNEL GROUP_SIZE(GROUP, 1, 1) void trsm_block(GLOBAL const REAL* RESTRICT t, long t_first, long t_rows, long t_columns,
                                               GLOBAL REAL* RESTRICT x, long x_first, long x_unknowns, long x_sides,
                                               int unknowns, long sides, uint unit_diagonal) {
    SHARED REAL triangle[BLOCK * BLOCK];
    for (int i = LOCAL_ID(0); i < BLOCK * BLOCK; i += GROUP) {
        const int row = i / BLOCK;
        const int column = i % BLOCK;
        const bool is_stored = row < unknowns && (column < row || (column == row && !unit_diagonal));
        triangle[i] = is_stored ? t[t_first + row * t_rows + column * t_columns] : 1;
    }
    BARRIER();

    const long side = GLOBAL_ID(0);
    REAL solved[BLOCK];
#pragma unroll
    for (int row = 0; row < BLOCK; ++row) {
        const bool exists = side < sides && row < unknowns;
        const long at = x_first + row * x_unknowns + side * x_sides;
        REAL rest = exists ? x[at] : 0;
#pragma unroll
        for (int column = 0; column < row; ++column) {
            rest -= triangle[row * BLOCK + column] * solved[column];
        }
        solved[row] = rest / triangle[row * BLOCK + row];
        if (exists) {
            x[at] = solved[row];
        }
    }
}
