// The moments of lines of any length: of each piece first, and then of each line. Here the tensor is
// [length / run, lines, run], so a line is a channel of batch_norm, or with run = length a row of layer_norm.
#include <lathe/portable.h>

#define REAL float
#define GROUP 256   // items in a group: a power of two
#define PER_ITEM 16 // elements that an item holds
#define PACK 1      // load_runs() moves one element at a time
#define LANES 0     // items to a contiguous line; 0 leaves that to the launch
#define CLUSTER 1

#include "moments.h"

DEVICE void load_runs(GLOBAL const REAL* tensor, Part part, ulong lines, ulong run, REAL* values) {
    const ulong leap = part.seat.lanes / run * lines * run;
    const ulong step = part.seat.lanes % run;
    ulong within = part.place % run;
    ulong start = (part.place / run * lines + part.seat.line) * run;
    EACH_HELD(i) {
        values[i] = i < part.count ? tensor[start + within] : 0;
        within += step;
        start += within >= run ? leap + lines * run : leap;
        within -= within >= run ? run : 0;
    }
}

DEVICE ulong length_of_piece(uint piece, ulong length, ulong piece_length) {
    const ulong left = length - piece * piece_length;
    return left < piece_length ? left : piece_length;
}

KERNEL GROUP_SIZE(GROUP, 1, 1) void measure_values(GLOBAL const REAL* RESTRICT x, GLOBAL REAL* RESTRICT of_pieces,
                                                   ulong run, DIVISION) {
    SHARED REAL scratch[GROUP];
    const Part part = FIND_PART();
    REAL values[PER_ITEM];
    load_runs(x, part, lines, run, values);
    const Moments found =
        find_moments(scratch, part, length_of_piece(part.seat.piece, length, lanes * PER_ITEM), values, 0);
    if (part.leads) {
        store_moments(of_pieces, part.seat.line * pieces + part.seat.piece, found);
    }
}

// g is dy, times the element of `weights` at the same place in the line if `is_weighted`.
KERNEL GROUP_SIZE(GROUP, 1, 1) void measure_slopes(GLOBAL const REAL* x, GLOBAL const REAL* dy,
                                                   GLOBAL const REAL* weights, GLOBAL REAL* RESTRICT of_pieces,
                                                   uint is_weighted, ulong run, DIVISION) {
    SHARED REAL scratch[GROUP];
    const Part part = FIND_PART();
    REAL values[PER_ITEM];
    REAL slopes[PER_ITEM];
    load_runs(x, part, lines, run, values);
    load_runs(dy, part, lines, run, slopes);
    EACH_HELD(i) slopes[i] *= is_weighted && i < part.count ? weights[part.place + i * lanes] : 1;
    Moments found =
        find_moments(scratch, part, length_of_piece(part.seat.piece, length, lanes * PER_ITEM), values, slopes);
    found = with_slopes(scratch, part.seat, found);
    if (part.leads) {
        store_moments(of_pieces, part.seat.line * pieces + part.seat.piece, found);
    }
}

// Moves each piece's sums from its own mean to the line's.
KERNEL GROUP_SIZE(GROUP, 1, 1) void combine_moments(GLOBAL const REAL* RESTRICT of_pieces,
                                                    GLOBAL REAL* RESTRICT of_lines, ulong length, ulong piece_length,
                                                    ulong lines, uint lanes, uint pieces) {
    SHARED REAL scratch[GROUP];
    const Seat seat = find_seat(true, lanes, 1);
    Moments line = {0, 0, 0, 0};
    EACH_PIECE(piece) line.mean += OF_PIECE(0) * length_of_piece(piece, length, piece_length);
    line.mean = SUM_ACROSS(scratch, seat, line.mean) / length;
    EACH_PIECE(piece) {
        line = with_piece(line, load_moments(of_pieces, seat.line * pieces + piece),
                          length_of_piece(piece, length, piece_length));
    }
    line.squares = SUM_ACROSS(scratch, seat, line.squares);
    line = with_slopes(scratch, seat, line);
    if (seat.lane == 0 && seat.line < lines) {
        store_moments(of_lines, seat.line, line);
    }
}
