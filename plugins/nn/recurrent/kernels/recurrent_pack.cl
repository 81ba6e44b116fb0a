// Moves weights between ONNX's W, R and B and the one buffer that cuDNN keeps them in, all in one launch.
#include <lathe/portable.h>

#define REAL float
#define GROUP 256

// One gate's matrix or bias. It is dense in the packed buffer, and its rows lie `row_stride` apart in its tensor.
typedef struct {
    ulong tensor; // 0 for W, 1 for R, 2 for B
    ulong first, row_stride;
    ulong rows, columns;
    ulong packed_first;
} Block;

// The second dimension counts the blocks. `tensors` has a bit for each of the three that takes part.
KERNEL GROUP_SIZE(GROUP, 1, 1) void recurrent_pack(GLOBAL REAL* w, GLOBAL REAL* r, GLOBAL REAL* b, GLOBAL REAL* packed,
                                                   GLOBAL const Block* blocks, uint tensors, int unpacks) {
    const Block block = blocks[GLOBAL_ID(1)];
    if ((tensors >> block.tensor & 1) == 0) {
        return;
    }
    GLOBAL REAL* const tensor = (block.tensor == 0 ? w : block.tensor == 1 ? r : b) + block.first;
    const uint columns = block.columns;
    for (uint offset = GLOBAL_ID(0); offset < block.rows * columns; offset += GLOBAL_SIZE(0)) {
        GLOBAL REAL* const element = tensor + offset / columns * block.row_stride + offset % columns;
        if (unpacks) {
            *element = packed[block.packed_first + offset];
        } else {
            packed[block.packed_first + offset] = *element;
        }
    }
}
