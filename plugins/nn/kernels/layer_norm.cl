// layer_norm, over contiguous rows. A row that a group or a cluster can hold takes one kernel. For a longer one,
// moments.cl goes first, and the rows are read again.
#include <lathe/portable.h>

#define REAL float
#define GROUP 256   // items in a group: a power of two
#define PER_ITEM 16 // elements that an item holds
#define PACK 1      // of those, neighbours that it moves at once
#define LANES 0     // items to a contiguous line; 0 leaves that to the launch
#define CLUSTER 1   // groups that hold a line together

#include "moments.h"

// Without `has_bias`, bias is another line that is safe to read. `keeps_statistics` tells whether the last two pointers
// are used. y may be x.
#define FORWARD                                                                                                \
    GLOBAL const REAL* x, GLOBAL const REAL* RESTRICT scale, GLOBAL const REAL* RESTRICT bias, GLOBAL REAL* y, \
    GLOBAL REAL* means, GLOBAL REAL* inverse_deviations, uint has_bias, uint keeps_statistics, REAL epsilon
#define FINISH(row) \
    finish(x, scale, bias, y, means, inverse_deviations, has_bias, keeps_statistics, epsilon, part, length, values, row)
#define KEEP_STATISTICS(row, inverse)                             \
    if (keeps_statistics && part.leads && part.seat.piece == 0) { \
        means[part.seat.line] = row.mean;                         \
        inverse_deviations[part.seat.line] = inverse;             \
    }

// Each pack is stored at once, which frees its registers for the next loads of scale and bias.
DEVICE void finish(FORWARD, Part part, ulong length, const REAL* values, Moments row) {
    const REAL inverse = rsqrt(variance_of(row, length) + epsilon);
    KEEP_STATISTICS(row, inverse)
    EACH_PACK(i) if (i < part.count) {
        const Neighbours factors = load_beside(scale, part, i);
        const Neighbours terms = load_beside(bias, part, i);
        Neighbours pack;
        IN_PACK(k) pack.at[k] = (values[i + k] - row.mean) * inverse * factors.at[k] + (has_bias ? terms.at[k] : 0);
        store_neighbours(y, part, i, pack);
    }
}

WHOLE_KERNEL(64) void layer_norm_whole(FORWARD, DIVISION) {
    SHARED REAL scratch[GROUP];
    const Part part = find_part(lines, length, 1, lanes, 1);
    REAL values[PER_ITEM];
    load_part(x, part, values, 0);
    FINISH(find_moments(scratch, part, length, values, 0));
}

#if CLUSTER > 1
// Scale and bias of a long row outgrow the L1 cache, and would double the traffic of the L2. So each item keeps its
// part of them for several rows. That leaves room for few groups, so the next row is loaded while this one is summed.
WHOLE_KERNEL(168) void layer_norm_turns(FORWARD, DIVISION) {
    Part part = find_part(lines, length, 1, lanes, 1);
    REAL factors[PER_ITEM], terms[PER_ITEM], values[PER_ITEM], ahead[PER_ITEM];
    load_part(x, part, ahead, 0);
    load_part(scale, beside(part), factors, 0);
    load_part(bias, beside(part), terms, 0);
    EACH_HELD(i) terms[i] = has_bias ? terms[i] : 0;
    EACH_TURN(part) {
        const Part next = next_turn(part, lines, length);
        EACH_HELD(i) values[i] = ahead[i];
        load_part(x, next, ahead, 0);
        const Moments row = find_moments(0, part, length, values, 0);
        const REAL inverse = rsqrt(variance_of(row, length) + epsilon);
        EACH_HELD(i) values[i] = (values[i] - row.mean) * inverse * factors[i] + terms[i];
        store_part(y, part, values);
        KEEP_STATISTICS(row, inverse)
        part = next;
    }
}
#endif

KERNEL GROUP_SIZE(GROUP, 1, 1) void layer_norm_apply(FORWARD, GLOBAL const REAL* RESTRICT of_lines, DIVISION) {
    const Part part = find_part(lines, length, 1, lanes, pieces);
    if (part.seat.line < lines) {
        REAL values[PER_ITEM];
        load_part(x, part, values, 0);
        FINISH(load_moments(of_lines, part.seat.line));
    }
}
