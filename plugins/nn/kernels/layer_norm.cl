// layer_norm and its gradients, over contiguous rows. A row that a group can hold takes one kernel. For a longer one,
// moments.cl goes first, and the rows are read again.
#include <lathe/portable.h>

#define REAL float
#define GROUP 256   // items in a group: a power of two
#define PER_ITEM 16 // elements that an item holds
#define PACK 1      // of those, neighbours that it moves at once

#include "moments.h"

// Without `has_bias`, bias is another line that is safe to read. `keeps_statistics` tells whether the last two pointers
// are used. y may be x.
#define FORWARD                                                                                \
    GLOBAL const REAL* x, GLOBAL const REAL* scale, GLOBAL const REAL* bias, GLOBAL REAL* y,   \
    GLOBAL REAL* means, GLOBAL REAL* inverse_deviations, uint has_bias, uint keeps_statistics, REAL epsilon
#define FINISH(row) \
    finish(x, scale, bias, y, means, inverse_deviations, has_bias, keeps_statistics, epsilon, part, length, values, row)

DEVICE void finish(FORWARD, Part part, ulong length, REAL* values, Moments row) {
    const REAL inverse = rsqrt(variance_of(row, length) + epsilon);
    EACH_PACK(i) if (i < part.count) {
        const Neighbours factors = load_beside(scale, part, i);
        const Neighbours terms = load_beside(bias, part, i);
        IN_PACK(k) values[i + k] = (values[i + k] - row.mean) * inverse * factors.at[k] + (has_bias ? terms.at[k] : 0);
    }
    store_part(y, part, values);
    if (keeps_statistics && part.leads && part.seat.piece == 0) {
        means[part.seat.line] = row.mean;
        inverse_deviations[part.seat.line] = inverse;
    }
}

KERNEL GROUP_SIZE(GROUP, 1, 1) void layer_norm_whole(FORWARD, DIVISION) {
    SHARED REAL scratch[GROUP];
    const Part part = find_part(lines, length, 1, lanes, 1);
    REAL values[PER_ITEM];
    load_part(x, part, values, 0);
    FINISH(find_moments(scratch, part, length, values, 0));
}

KERNEL GROUP_SIZE(GROUP, 1, 1) void layer_norm_apply(FORWARD, GLOBAL const REAL* RESTRICT of_lines, DIVISION) {
    const Part part = find_part(lines, length, 1, lanes, pieces);
    if (part.seat.line < lines) {
        REAL values[PER_ITEM];
        load_part(x, part, values, 0);
        FINISH(load_moments(of_lines, part.seat.line));
    }
}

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

KERNEL GROUP_SIZE(GROUP, 1, 1) void layer_norm_grad_whole(BACKWARD, GLOBAL REAL* RESTRICT of_lines, DIVISION) {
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

KERNEL GROUP_SIZE(GROUP, 1, 1) void layer_norm_grad_apply(BACKWARD, GLOBAL const REAL* RESTRICT of_lines, DIVISION) {
    const Part part = find_part(lines, length, 1, lanes, pieces);
    if (part.seat.line < lines) {
        REAL values[PER_ITEM];
        REAL slopes[PER_ITEM];
        load_both(x, scale, dy, part, values, slopes);
        finish_grad(dx, epsilon, part, length, values, slopes, load_moments(of_lines, part.seat.line));
    }
}

// The gradients of scale and bias are sums down the columns. An item adds up `share` rows of one column, and
// reduce_sum does the rest.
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
    for (ulong line = first; line < end; ++line) {
        const Moments row = load_moments(of_lines, line);
        const REAL slope = dy[line * length + column];
        of_scale += slope * (x[line * length + column] - row.mean) * rsqrt(variance_of(row, length) + epsilon);
        of_bias += slope;
    }
    scale_sums[GLOBAL_ID(0)] = of_scale;
    bias_sums[GLOBAL_ID(0)] = of_bias;
}
