// A line held in registers, so that it is read once however often it is used. The tensor is `lines` lines of `length`
// elements, which lie `inner` apart. `lanes` items share a line, with PER_ITEM elements each, and a longer line is cut
// into `pieces`. An item moves PACK neighbours with one instruction, which takes contiguous lines whose length PACK
// divides. Define REAL, GROUP, PER_ITEM and PACK before including this.
#pragma once

#include "lanes.h"

#define DIVISION ulong lines, ulong length, ulong inner, uint lanes, uint pieces
#define FIND_PART() find_part(lines, length, inner, lanes, pieces)
#define EACH_HELD(i) _Pragma("unroll") for (uint i = 0; i < PER_ITEM; ++i)
#define EACH_PACK(i) _Pragma("unroll") for (uint i = 0; i < PER_ITEM; i += PACK)
#define IN_PACK(k) _Pragma("unroll") for (uint k = 0; k < PACK; ++k)

typedef struct __attribute__((aligned(PACK * sizeof(REAL)))) {
    REAL at[PACK];
} Neighbours;

// An item's part in the work.
typedef struct {
    Seat seat;
    ulong place;  // of its first element in the line
    ulong first;  // that element's offset
    ulong stride; // the pack that starts with its element i lies i strides further on
    uint count;   // how many it has
    bool leads;   // whether it is the one that writes what the lanes have found together
} Part;

DEVICE Part find_part(DIVISION) {
    Part part;
    part.seat = find_seat(inner == 1, lanes, pieces);
    part.place = (ulong)part.seat.piece * lanes * PER_ITEM + part.seat.lane * PACK;
    const ulong left = part.seat.line < lines && part.place < length ? length - part.place : 0;
    part.count = left >= lanes * PER_ITEM ? PER_ITEM : ((uint)left + lanes * PACK - 1) / (lanes * PACK) * PACK;
    part.first = line_offset(part.seat.line, part.place, length, inner);
    part.stride = lanes * inner;
    part.leads = part.seat.lane == 0 && part.seat.line < lines;
    return part;
}

// `filler` stands in for the elements past the end.
DEVICE void load_part(GLOBAL const REAL* tensor, Part part, REAL* values, REAL filler) {
    EACH_PACK(i) {
        Neighbours pack;
        IN_PACK(k) pack.at[k] = filler;
        if (i < part.count) {
            pack = *(GLOBAL const Neighbours*)(tensor + part.first + i * part.stride);
        }
        IN_PACK(k) values[i + k] = pack.at[k];
    }
}

DEVICE void store_part(GLOBAL REAL* tensor, Part part, const REAL* values) {
    EACH_PACK(i) if (i < part.count) {
        Neighbours pack;
        IN_PACK(k) pack.at[k] = values[i + k];
        *(GLOBAL Neighbours*)(tensor + part.first + i * part.stride) = pack;
    }
}

// From a tensor of one line, such as a scale: what belongs to the pack that starts with the item's element i.
DEVICE Neighbours load_beside(GLOBAL const REAL* line, Part part, uint i) {
    return *(GLOBAL const Neighbours*)(line + part.place + i * part.seat.lanes);
}

// A piece or a line is summed up in four numbers, which a kernel leaves for the next.
#define NUMBER(summaries, index, which) summaries[4 * (index) + (which)]
#define EACH_PIECE(piece) for (uint piece = seat.lane; piece < (seat.line < lines ? pieces : 0); piece += seat.lanes)
#define OF_PIECE(which) NUMBER(of_pieces, seat.line * pieces + piece, which)

DEVICE void store_numbers(GLOBAL REAL* summaries, ulong index, REAL a, REAL b, REAL c, REAL d) {
    NUMBER(summaries, index, 0) = a;
    NUMBER(summaries, index, 1) = b;
    NUMBER(summaries, index, 2) = c;
    NUMBER(summaries, index, 3) = d;
}
