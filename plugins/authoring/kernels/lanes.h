// Several items, its lanes, work on one line of a tensor. A group takes as many lines as that leaves room for, and a
// long line is cut into pieces for several groups. Define REAL and GROUP before including this.
#pragma once

#include "warps.h"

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

// Gives every lane the largest of its line's values, or their sum. All items of the group must call it.
DEVICE REAL across_lanes(LOCAL REAL* scratch, Seat seat, REAL value, bool largest) {
    const uint item = LOCAL_ID(0);
#ifdef HAS_WARPS
    if (seat.spacing == 1) {
        value = across_warp(value, seat.lanes, largest);
        if (seat.lanes > 32) {
            // Each warp of the line leaves its result, and then joins them all as it joined its items'.
            const uint warps = seat.lanes / 32;
            if (item % 32 == 0) {
                scratch[item / 32] = value;
            }
            BARRIER();
            value = across_warp(scratch[(item - seat.lane) / 32 + (item & (warps - 1))], warps, largest);
            BARRIER();
        }
        return value;
    }
#endif
    scratch[item] = value;
    BARRIER();
    // One lane takes a turn too: PoCL 5 and 6 miscompile what precedes a barrier that may be skipped.
    uint reach = seat.lanes;
    do {
        reach /= 2;
        if (seat.lane < reach) {
            scratch[item] = JOIN(scratch[item], scratch[item + reach * seat.spacing]);
        }
        BARRIER();
    } while (reach > 1);
    value = scratch[item - seat.lane * seat.spacing];
    BARRIER();
    return value;
}

#define SUM_ACROSS(scratch, seat, value) across_lanes(scratch, seat, value, false)
#define MAX_ACROSS(scratch, seat, value) across_lanes(scratch, seat, value, true)
