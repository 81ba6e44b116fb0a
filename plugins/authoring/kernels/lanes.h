// Several items, its lanes, work on one line of a tensor. A group takes as many lines as that leaves room for, and a
// long line is cut into pieces for several groups. Define REAL and GROUP before including this.
#pragma once

#define MINUS_INFINITY ((REAL)(-INFINITY))

typedef struct {
    ulong line;
    uint piece;
    uint lane;
    uint lanes;   // a power of two
    uint spacing; // from one lane to the next among the group's items
} Seat;

// Neighbouring items take neighbours in memory: along the line if that is contiguous, and across lines if not.
DEVICE Seat find_seat(bool contiguous, uint lanes, uint pieces) {
    const uint group_lines = GROUP / lanes;
    const uint item = LOCAL_ID(0);
    Seat seat;
    seat.lanes = lanes;
    seat.spacing = contiguous ? 1 : group_lines;
    seat.lane = contiguous ? item & (lanes - 1) : item / group_lines;
    seat.line = (ulong)(GROUP_ID(0) / pieces) * group_lines + (contiguous ? item / lanes : item & (group_lines - 1));
    seat.piece = GROUP_ID(0) % pieces;
    return seat;
}

// The offset of a line's element, in a tensor of shape [outer, length, inner] whose lines run along the middle.
DEVICE ulong line_offset(ulong line, ulong place, ulong length, ulong inner) {
    return inner == 1 ? line * length + place : (line / inner * length + place) * inner + line % inner;
}

// Unlike fmax(), this keeps a NaN.
DEVICE REAL larger(REAL a, REAL b) {
    return a > b || a != a ? a : b;
}

#define JOIN(a, b) (largest ? larger(a, b) : (a) + (b))

// Gives every lane the largest of its line's values, or their sum. All items of the group must call it.
DEVICE REAL across_lanes(LOCAL REAL* scratch, Seat seat, REAL value, bool largest) {
    const uint item = LOCAL_ID(0);
#ifdef LATHE_CUDA
    // The lanes of one warp exchange registers directly.
    if (seat.spacing == 1) {
        for (uint reach = min(seat.lanes, 32u) / 2; reach > 0; reach /= 2) {
            const REAL other = __shfl_xor_sync(0xFFFFFFFFu, value, reach);
            value = JOIN(value, other);
        }
        if (seat.lanes > 32) {
            scratch[item] = value;
            BARRIER();
            value = scratch[item - seat.lane];
            for (uint lane = 32; lane < seat.lanes; lane += 32) {
                value = JOIN(value, scratch[item - seat.lane + lane]);
            }
            BARRIER();
        }
        return value;
    }
#endif
    scratch[item] = value;
    BARRIER();
    for (uint reach = seat.lanes / 2; reach > 0; reach /= 2) {
        if (seat.lane < reach) {
            scratch[item] = JOIN(scratch[item], scratch[item + reach * seat.spacing]);
        }
        BARRIER();
    }
    value = scratch[item - seat.lane * seat.spacing];
    BARRIER();
    return value;
}

#define SUM_ACROSS(scratch, seat, value) across_lanes(scratch, seat, value, false)
#define MAX_ACROSS(scratch, seat, value) across_lanes(scratch, seat, value, true)
