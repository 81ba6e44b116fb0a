// The gradients of layer_norm. Rows that a group or a cluster can hold are read once. For longer ones, moments.cl goes
// first, and they are read again for the gradients of scale and bias.
#include <lathe/portable.h>

#define REAL float
#define GROUP 256   // items in a group: a power of two
#define PER_ITEM 16 // elements that an item holds
#define PACK 1      // of those, neighbours that it moves at once
#define LANES 0     // items to a contiguous line; 0 leaves that to the launch
#define CLUSTER 1   // groups that hold a line together

#include "moments.h"

// Loads x, and g = dy * scale.
DEVICE void load_both(GLOBAL const REAL* x, GLOBAL const REAL* scale, GLOBAL const REAL* dy, Part part, REAL* values,
                      REAL* slopes) {
    load_part(x, part, values, 0);
    load_part(dy, part, slopes, 0);
    EACH_PACK(i) if (i < part.count) {
        const Neighbours factors = load_beside(scale, part, i);
        IN_PACK(k) slopes[i + k] *= factors.at[k];
    }
}

// With n = (x - mean) * inverse: dx = inverse * (g - mean of g - n * mean of g * n).
DEVICE void finish_grad(GLOBAL REAL* dx, REAL epsilon, Part part, ulong length, const REAL* values, REAL* slopes,
                        Moments row) {
    const REAL inverse = rsqrt(variance_of(row, length) + epsilon);
    const REAL level = row.slopes / length;
    const REAL tilt = row.products / length * inverse * inverse;
    // A row of one element has no gradient, but a fused multiply and subtract would leave a rounding error.
    const REAL factor = length > 1 ? inverse : 0;
    EACH_HELD(i) slopes[i] = factor * (slopes[i] - level - (values[i] - row.mean) * tilt);
    store_part(dx, part, slopes);
}

#define BACKWARD \
    GLOBAL const REAL* x, GLOBAL const REAL* scale, GLOBAL const REAL* dy, GLOBAL REAL* RESTRICT dx, REAL epsilon

WHOLE_KERNEL(80) void layer_norm_grad_whole(BACKWARD, GLOBAL REAL* RESTRICT of_lines, DIVISION) {
    SHARED REAL scratch[GROUP];
    const Part part = find_part(lines, length, 1, lanes, 1);
    REAL values[PER_ITEM];
    REAL slopes[PER_ITEM];
    load_both(x, scale, dy, part, values, slopes);
    const Moments row = with_slopes(scratch, part.seat, find_moments(scratch, part, length, values, slopes));
    finish_grad(dx, epsilon, part, length, values, slopes, row);
    if (part.leads) {
        store_moments(of_lines, part.seat.line, row);
    }
}

// All three gradients from one reading. Each seat adds up those of scale and bias over the rows that it takes, and
// leaves them as one row of the sums, for reduce_sum to do the rest.
WHOLE_KERNEL(8 * PER_ITEM + 32) void layer_norm_grad_turns(BACKWARD, GLOBAL REAL* RESTRICT scale_sums,
                                                           GLOBAL REAL* RESTRICT bias_sums, DIVISION) {
    SHARED REAL scratch[GROUP];
    Part part = find_part(lines, length, 1, lanes, 1);
    const Part sums = part_at(part.seat, SEATS(part), length, 1);
    // The next row is loaded while this one is summed, except in f64, where that takes too many registers.
    const bool loads_ahead = sizeof(REAL) == 4;
    REAL of_scale[PER_ITEM], of_bias[PER_ITEM], next_x[PER_ITEM], next_dy[PER_ITEM];
    EACH_HELD(i) of_scale[i] = of_bias[i] = 0;
    load_part(x, part, next_x, 0);
    load_part(dy, part, next_dy, 0);
    EACH_TURN(part) {
        const Part next = next_turn(part, lines, length);
        REAL values[PER_ITEM], given[PER_ITEM], slopes[PER_ITEM];
        EACH_HELD(i) values[i] = next_x[i];
        EACH_HELD(i) given[i] = next_dy[i];
        if (loads_ahead) {
            load_part(x, next, next_x, 0);
            load_part(dy, next, next_dy, 0);
        }
        load_part(scale, beside(part), slopes, 0);
        EACH_HELD(i) slopes[i] *= given[i];
        const Moments row = with_slopes(scratch, part.seat, find_moments(scratch, part, length, values, slopes));
        const REAL inverse = rsqrt(variance_of(row, length) + epsilon);
        EACH_HELD(i) of_scale[i] += i < part.count ? given[i] * (values[i] - row.mean) * inverse : 0;
        EACH_HELD(i) of_bias[i] += given[i];
        finish_grad(dx, epsilon, part, length, values, slopes, row);
        if (!loads_ahead) {
            load_part(x, next, next_x, 0);
            load_part(dy, next, next_dy, 0);
        }
        part = next;
    }
    store_part(scale_sums, sums, of_scale);
    store_part(bias_sums, sums, of_bias);
}

KERNEL GROUP_SIZE(GROUP, 1, 1) void layer_norm_grad_apply(BACKWARD, GLOBAL const REAL* RESTRICT of_lines, DIVISION) {
    const Part part = find_part(lines, length, 1, lanes, pieces);
    if (part.seat.line < lines) {
        REAL values[PER_ITEM];
        REAL slopes[PER_ITEM];
        load_both(x, scale, dy, part, values, slopes);
        finish_grad(dx, epsilon, part, length, values, slopes, load_moments(of_lines, part.seat.line));
    }
}

// The gradients of scale and bias on their own: sums down the columns. An item adds up `share` rows of one column,
// and reduce_sum does the rest.
KERNEL void layer_norm_grad_columns(GLOBAL const REAL* x, GLOBAL const REAL* dy, GLOBAL const REAL* RESTRICT of_lines,
                                    GLOBAL REAL* RESTRICT scale_sums, GLOBAL REAL* RESTRICT bias_sums, REAL epsilon,
                                    ulong lines, ulong length, uint share, ulong sums) {
    if (GLOBAL_ID(0) >= sums) {
        return;
    }
    const ulong column = GLOBAL_ID(0) % length;
    const ulong first = GLOBAL_ID(0) / length * share;
    const ulong end = first + share < lines ? first + share : lines;
    REAL of_scale = 0;
    REAL of_bias = 0;
#pragma unroll 8
    for (ulong line = first; line < end; ++line) {
        const Moments row = load_moments(of_lines, line);
        const REAL slope = dy[line * length + column];
        of_scale += slope * (x[line * length + column] - row.mean) * rsqrt(variance_of(row, length) + epsilon);
        of_bias += slope;
    }
    scale_sums[GLOBAL_ID(0)] = of_scale;
    bias_sums[GLOBAL_ID(0)] = of_bias;
}
