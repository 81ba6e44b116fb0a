// The gradients of softmax and log_softmax, in the same steps as softmax.cl. With y = softmax(x):
//     softmax:      dx = y * (dy - sum(y * dy))
//     log_softmax:  dx = dy - y * sum(dy)
// Where one y is nearly 1, the first subtracts two nearly equal numbers. Adding a constant to a line of dy does not
// change dx, so the dy of the largest x, the pivot, is subtracted beforehand.
#include <lathe/portable.h>

#define REAL float
#define GROUP 256   // items in a group: a power of two
#define PER_ITEM 16 // elements that an item holds
#define PACK 1      // of those, neighbours that it moves at once
#define LANES 0     // items to a contiguous line; 0 leaves that to the launch
#define CLUSTER 1   // groups that hold a line together

#include "exponentials.h"

typedef struct {
    REAL largest;
    REAL sum; // of the exponentials
    REAL pivot;
    REAL weighted; // the sum of exponential * (dy - pivot), or for log_softmax of dy
} Summary;

// Loads an item's exponentials and dy, and sums up its piece.
DEVICE Summary measure(LOCAL REAL* scratch, GLOBAL const REAL* x, GLOBAL const REAL* dy, Part part, REAL* powers,
                       REAL* slopes, bool is_log) {
    Summary found;
    load_part(x, part, powers, MINUS_INFINITY);
    load_part(dy, part, slopes, 0);
    found.largest = find_largest(scratch, part, powers);
    REAL pivot = MINUS_INFINITY;
    EACH_HELD(i) pivot = powers[i] == found.largest ? fmax(pivot, slopes[i]) : pivot;
    found.pivot = MAX_ACROSS(scratch, part.seat, pivot);
    found.sum = SUM_ACROSS(scratch, part.seat, exponentiate(powers, found.largest, powers));
    REAL weighted = 0;
    EACH_HELD(i) weighted += is_log ? slopes[i] : powers[i] * (slopes[i] - found.pivot);
    found.weighted = SUM_ACROSS(scratch, part.seat, weighted);
    return found;
}

DEVICE void finish(GLOBAL REAL* dx, Part part, const REAL* powers, REAL* slopes, Summary line, bool is_log) {
    const REAL factor = 1 / line.sum;
    const REAL mean = line.weighted * factor;
    EACH_HELD(i) slopes[i] = is_log ? slopes[i] - powers[i] * mean : powers[i] * factor * (slopes[i] - line.pivot - mean);
    store_part(dx, part, slopes);
}

WHOLE_KERNEL(80) void softmax_grad_whole(GLOBAL const REAL* x, GLOBAL const REAL* dy, GLOBAL REAL* dx, uint is_log,
                                         DIVISION) {
    SHARED REAL scratch[GROUP];
    const Part part = find_part(lines, length, inner, lanes, 1);
    REAL powers[PER_ITEM];
    REAL slopes[PER_ITEM];
    const Summary line = measure(scratch, x, dy, part, powers, slopes, is_log);
    finish(dx, part, powers, slopes, line, is_log);
}

KERNEL GROUP_SIZE(GROUP, 1, 1) void softmax_grad_measure(GLOBAL const REAL* x, GLOBAL const REAL* dy,
                                                         GLOBAL REAL* RESTRICT of_pieces, uint is_log, DIVISION) {
    SHARED REAL scratch[GROUP];
    const Part part = FIND_PART();
    REAL powers[PER_ITEM];
    REAL slopes[PER_ITEM];
    const Summary found = measure(scratch, x, dy, part, powers, slopes, is_log);
    if (part.leads) {
        store_numbers(of_pieces, part.seat.line * pieces + part.seat.piece, found.largest, found.sum, found.pivot,
                      found.weighted);
    }
}

// Moves each piece's sums to the largest element and the pivot of the whole line.
KERNEL GROUP_SIZE(GROUP, 1, 1) void softmax_grad_combine(GLOBAL const REAL* RESTRICT of_pieces,
                                                         GLOBAL REAL* RESTRICT of_lines, uint is_log, ulong lines,
                                                         uint lanes, uint pieces) {
    SHARED REAL scratch[GROUP];
    const Seat seat = find_seat(true, lanes, 1);
    Summary line = {MINUS_INFINITY, 0, MINUS_INFINITY, 0};
    EACH_PIECE(piece) line.largest = fmax(line.largest, OF_PIECE(0));
    line.largest = MAX_ACROSS(scratch, seat, line.largest);
    EACH_PIECE(piece) line.pivot = OF_PIECE(0) == line.largest ? fmax(line.pivot, OF_PIECE(2)) : line.pivot;
    line.pivot = MAX_ACROSS(scratch, seat, line.pivot);
    EACH_PIECE(piece) {
        const REAL factor = exp(OF_PIECE(0) - shift_for(line.largest));
        line.sum += factor * OF_PIECE(1);
        line.weighted += is_log ? OF_PIECE(3) : factor * (OF_PIECE(3) + OF_PIECE(1) * (OF_PIECE(2) - line.pivot));
    }
    line.sum = SUM_ACROSS(scratch, seat, line.sum);
    line.weighted = SUM_ACROSS(scratch, seat, line.weighted);
    if (seat.lane == 0 && seat.line < lines) {
        store_numbers(of_lines, seat.line, line.largest, line.sum, line.pivot, line.weighted);
    }
}

KERNEL GROUP_SIZE(GROUP, 1, 1) void softmax_grad_apply(GLOBAL const REAL* x, GLOBAL const REAL* dy, GLOBAL REAL* dx,
                                                       GLOBAL const REAL* RESTRICT of_lines, uint is_log, DIVISION) {
    const Part part = FIND_PART();
    if (part.seat.line < lines) {
        GLOBAL const REAL* const numbers = &NUMBER(of_lines, part.seat.line, 0);
        const Summary line = {numbers[0], numbers[1], numbers[2], numbers[3]};
        REAL powers[PER_ITEM];
        REAL slopes[PER_ITEM];
        load_part(x, part, powers, MINUS_INFINITY);
        load_part(dy, part, slopes, 0);
        exponentiate(powers, line.largest, powers);
        finish(dx, part, powers, slopes, line, is_log);
    }
}
