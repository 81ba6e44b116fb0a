// softmax and log_softmax along any axis. A line that a group or a cluster can hold takes one kernel, and a longer one
// three. y may be x.
#include <lathe/portable.h>

#define REAL float
#define GROUP 256   // items in a group: a power of two
#define PER_ITEM 16 // elements that an item holds
#define PACK 1      // of those, neighbours that it moves at once
#define LANES 0     // items to a contiguous line; 0 leaves that to the launch
#define CLUSTER 1   // groups that hold a line together

#include "exponentials.h"

// Gives the sum of this item's exponentials, and leaves in `values` what finish() needs: the exponentials, or for
// log_softmax their exponents. Holding both would take twice the registers.
DEVICE REAL prepare(REAL* values, REAL largest, bool is_log) {
    REAL sum = 0;
    EACH_HELD(i) {
        const REAL power = exp(values[i] - shift_for(largest));
        sum += power;
        values[i] = is_log ? values[i] - largest : power;
    }
    return sum;
}

DEVICE void finish(GLOBAL REAL* y, Part part, REAL* values, REAL sum, bool is_log) {
    const REAL by = is_log ? log(sum) : 1 / sum;
    EACH_HELD(i) values[i] = is_log ? values[i] - by : values[i] * by;
    store_part(y, part, values);
}

WHOLE_KERNEL(48) void softmax_whole(GLOBAL const REAL* x, GLOBAL REAL* y, uint is_log, DIVISION) {
    SHARED REAL scratch[GROUP];
    const Part part = find_part(lines, length, inner, lanes, 1);
    REAL values[PER_ITEM];
    load_part(x, part, values, MINUS_INFINITY);
    const REAL largest = find_largest(scratch, part, values);
    const REAL sum = SUM_ACROSS(scratch, part.seat, prepare(values, largest, is_log));
    finish(y, part, values, sum, is_log);
}

// Long lines, first step: the largest element of each piece, and the sum of its exponentials.
KERNEL GROUP_SIZE(GROUP, 1, 1) void softmax_measure(GLOBAL const REAL* RESTRICT x, GLOBAL REAL* RESTRICT of_pieces,
                                                    uint is_log, DIVISION) {
    SHARED REAL scratch[GROUP];
    const Part part = FIND_PART();
    REAL values[PER_ITEM];
    load_part(x, part, values, MINUS_INFINITY);
    const REAL largest = find_largest(scratch, part, values);
    const REAL sum = SUM_ACROSS(scratch, part.seat, exponentiate(values, largest, values));
    if (part.leads) {
        store_numbers(of_pieces, part.seat.line * pieces + part.seat.piece, largest, sum, 0, 0);
    }
}

// Second step: the same two numbers for each line. Each piece's sum is rescaled to the line's largest element.
KERNEL GROUP_SIZE(GROUP, 1, 1) void softmax_combine(GLOBAL const REAL* RESTRICT of_pieces,
                                                    GLOBAL REAL* RESTRICT of_lines, uint is_log, ulong lines,
                                                    uint lanes, uint pieces) {
    SHARED REAL scratch[GROUP];
    const Seat seat = find_seat(true, lanes, 1);
    REAL largest = MINUS_INFINITY;
    EACH_PIECE(piece) largest = fmax(largest, OF_PIECE(0));
    largest = MAX_ACROSS(scratch, seat, largest);
    REAL sum = 0;
    EACH_PIECE(piece) sum += OF_PIECE(1) * exp(OF_PIECE(0) - shift_for(largest));
    sum = SUM_ACROSS(scratch, seat, sum);
    if (seat.lane == 0 && seat.line < lines) {
        store_numbers(of_lines, seat.line, largest, sum, 0, 0);
    }
}

// Last step: reads the input again and writes the result.
KERNEL GROUP_SIZE(GROUP, 1, 1) void softmax_apply(GLOBAL const REAL* x, GLOBAL REAL* y,
                                                  GLOBAL const REAL* RESTRICT of_lines, uint is_log, DIVISION) {
    const Part part = FIND_PART();
    if (part.seat.line < lines) {
        const REAL largest = NUMBER(of_lines, part.seat.line, 0);
        REAL values[PER_ITEM];
        load_part(x, part, values, MINUS_INFINITY);
        prepare(values, largest, is_log);
        finish(y, part, values, NUMBER(of_lines, part.seat.line, 1), is_log);
    }
}
