// Turns convolution into matrix products, which gemm.cl then computes. Each window is unfolded into a column, so that
//
//     y = w * columns        dw = dy * transpose(columns)        dx = fold(transpose(w) * dy)
//
// The places of all images are numbered through, and are taken a piece at a time, so that the columns fit the
// workspace. A piece starts at the place `first`, and is [slices, rows, width]; places past the end count as zeros.
#include "window.h"

#define REAL float
#define GROUP 256

typedef struct {
    bool is_used;  // whether the item lies in the piece
    bool exists;   // whether its place does
    ulong line;    // its slice * rows + its row
    uint column;
    ulong plane;   // its image * rows + its row
    uint output;   // its place within that plane
} Cell;

DEVICE Cell find_cell(ulong first, ulong places, uint slices, uint rows, uint width, uint outputs) {
    Cell cell;
    cell.line = GLOBAL_ID(0) / width;
    cell.column = GLOBAL_ID(0) - cell.line * width;
    const uint slice = (uint)cell.line / rows;
    const ulong place = first + (ulong)slice * width + cell.column;
    const ulong image = place / outputs;
    cell.is_used = slice < slices;
    cell.exists = place < places;
    cell.plane = image * rows + (uint)cell.line % rows;
    cell.output = place - image * outputs;
    return cell;
}

// An item copies one channel of one window: columns is [slices, channels * taps, width].
KERNEL GROUP_SIZE(GROUP, 1, 1) void conv_unfold(GLOBAL const REAL* RESTRICT x, GLOBAL REAL* RESTRICT columns, ulong first,
                                                ulong places, uint slices, uint channels, uint width, Window window) {
    const Cell cell = find_cell(first, places, slices, channels, width, output_size(window));
    if (!cell.is_used) {
        return;
    }
    const Point output = point_at(cell.output, window.height.output, window.width.output);
    columns += cell.line * tap_count(window) * width + cell.column;
    FOR_EACH_TAP(tap, window) {
        const int offset = tapped_offset(window, output, tap);
        *columns = cell.exists && offset >= 0 ? x[cell.plane * input_size(window) + offset] : 0;
        columns += width;
    }
}

// Puts a product of [filters, width] in its places in y, and adds the bias.
KERNEL GROUP_SIZE(GROUP, 1, 1) void conv_scatter(GLOBAL const REAL* RESTRICT product, GLOBAL const REAL* RESTRICT bias,
                                                 GLOBAL REAL* RESTRICT y, int has_bias, ulong first, ulong places,
                                                 uint filters, uint width, uint outputs) {
    const Cell cell = find_cell(first, places, 1, filters, width, outputs);
    if (cell.is_used && cell.exists) {
        y[cell.plane * outputs + cell.output] = product[GLOBAL_ID(0)] + (has_bias ? bias[cell.line] : 0);
    }
}

// The other way: collects a piece of dy as [slices, filters, width].
KERNEL GROUP_SIZE(GROUP, 1, 1) void conv_gather(GLOBAL const REAL* RESTRICT dy, GLOBAL REAL* RESTRICT piece, ulong first,
                                                ulong places, uint slices, uint filters, uint width, uint outputs) {
    const Cell cell = find_cell(first, places, slices, filters, width, outputs);
    if (cell.is_used) {
        piece[GLOBAL_ID(0)] = cell.exists ? dy[cell.plane * outputs + cell.output] : 0;
    }
}

// An item for each element of dx in the `images` that the piece touches. It adds up its copies among the columns,
// which are [channels * taps, width].
KERNEL GROUP_SIZE(GROUP, 1, 1) void conv_fold(GLOBAL const REAL* RESTRICT columns, GLOBAL REAL* RESTRICT dx, ulong first,
                                              uint images, uint channels, uint width, Window window) {
    const ulong plane = GLOBAL_ID(0) / input_size(window);
    if (plane >= (ulong)images * channels) {
        return;
    }
    const Point input = point_at(GLOBAL_ID(0) - plane * input_size(window), window.height.input, window.width.input);
    const ulong first_image = first / output_size(window);
    // The column of the image's first place. It is negative if an earlier piece has begun the image.
    const long start = (first_image + plane / channels) * output_size(window) - first;
    dx += first_image * channels * input_size(window) + GLOBAL_ID(0);
    columns += plane % channels * tap_count(window) * width;

    REAL sum = start < 0 ? *dx : 0;
    FOR_EACH_TAP(tap, window) {
        const int offset = tapping_offset(window, input, tap);
        if (offset >= 0 && (ulong)(start + offset) < width) {
            sum += columns[start + offset];
        }
        columns += width;
    }
    *dx = sum;
}
