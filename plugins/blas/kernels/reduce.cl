// One pass of a reduction: x[outer, length, inner] becomes y[outer, pieces, inner], where each element of y stands for
// `share` elements of a line. A long line takes a second pass over its pieces, and several axes take several passes.
#include <lathe/portable.h>

#define REAL float
#define GROUP 256 // items in a group: a power of two
#define LOADS 8   // elements that an item has in flight: a multiple of 4

#include "lanes.h"
#include "packs.h"

enum Term { VALUE, MAGNITUDE, PRODUCT, LARGEST };

// The last pass scales its results by alpha, and adds beta * addend unless beta is 0. addend may be y.
#define PASS                                                                                                     \
    GLOBAL const REAL* RESTRICT x, GLOBAL const REAL* RESTRICT weights, GLOBAL const REAL* addend, GLOBAL REAL* y, \
    REAL alpha, REAL beta, ulong lines, ulong length, ulong inner, uint lanes, uint pieces, ulong share
#define FORWARD x, weights, addend, y, alpha, beta, lines, length, inner, lanes, pieces, share

DEVICE void reduce(enum Term term, LOCAL REAL* scratch, PASS) {
    const bool largest = term == LARGEST;
    const REAL nothing = largest ? MINUS_INFINITY : 0;
    const Seat seat = find_seat(inner == 1, lanes, pieces);
    const ulong first = line_offset(seat.line, 0, length, inner);
    const ulong start = seat.piece * share;
    const ulong end = seat.line >= lines ? 0 : length - start < share ? length : start + share;

    REAL result = nothing;
    ulong base = start;
    // Where the line lies in one aligned stretch of memory, its whole steps are read 16 bytes at a time.
    for (; inner == 1 && first % WIDTH == 0 && base + LOADS * lanes <= end; base += LOADS * lanes) {
#pragma unroll
        for (uint load = 0; load < LOADS / WIDTH; ++load) {
            const ulong place = base + (load * lanes + seat.lane) * WIDTH;
            Pack values = *(GLOBAL const Pack*)(x + first + place);
            if (term == PRODUCT) {
                const Pack factors = *(GLOBAL const Pack*)(weights + place);
                EACH(i) values.at[i] *= factors.at[i];
            }
            EACH(i) result = JOIN(result, term == MAGNITUDE ? fabs(values.at[i]) : values.at[i]);
        }
    }
    for (base += seat.lane; base < end; base += LOADS * lanes) {
        REAL values[LOADS];
#pragma unroll
        for (uint i = 0; i < LOADS; ++i) {
            const ulong place = base + i * lanes;
            values[i] = place < end ? x[first + place * inner] : nothing;
            values[i] *= term == PRODUCT && place < end ? weights[place] : 1;
        }
#pragma unroll
        for (uint i = 0; i < LOADS; ++i) {
            result = JOIN(result, term == MAGNITUDE ? fabs(values[i]) : values[i]);
        }
    }
    result = across_lanes(scratch, seat, result, largest);
    if (seat.lane == 0 && seat.line < lines) {
        const ulong at = line_offset(seat.line, seat.piece, pieces, inner);
        y[at] = beta == 0 ? alpha * result : alpha * result + beta * addend[at];
    }
}

KERNEL GROUP_SIZE(GROUP, 1, 1) void sum_values(PASS) {
    SHARED REAL scratch[GROUP];
    reduce(VALUE, scratch, FORWARD);
}

KERNEL GROUP_SIZE(GROUP, 1, 1) void sum_magnitudes(PASS) {
    SHARED REAL scratch[GROUP];
    reduce(MAGNITUDE, scratch, FORWARD);
}

// Each line times `weights`: dot has one line, and gemv one for each element of its result.
KERNEL GROUP_SIZE(GROUP, 1, 1) void sum_products(PASS) {
    SHARED REAL scratch[GROUP];
    reduce(PRODUCT, scratch, FORWARD);
}

KERNEL GROUP_SIZE(GROUP, 1, 1) void find_largest(PASS) {
    SHARED REAL scratch[GROUP];
    reduce(LARGEST, scratch, FORWARD);
}
