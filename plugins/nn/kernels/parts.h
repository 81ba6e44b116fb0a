// A line held in registers, so that it is read once however often it is used. The tensor is `lines` lines of `length`
// elements, which lie `inner` apart. `lanes` items share a line, with PER_ITEM elements each, and a longer line is cut
// into `pieces`. An item moves PACK neighbours with one instruction, which takes contiguous lines whose length PACK
// divides. Define REAL, GROUP, PER_ITEM, PACK, LANES and CLUSTER before including this.
#pragma once

#include "lanes.h"

// Starts a kernel that holds whole lines. A cluster is fast only if several of its groups fit a compute unit, so there
// an item gets at most `registers`, or twice as many in f64.
#if CLUSTER > 1
#include "clusters.h"
#define GROUPS_WITH(registers) (262144 / (GROUP * (registers) * sizeof(REAL)))
#define WHOLE_KERNEL(registers) \
    KERNEL __launch_bounds__(GROUP, GROUPS_WITH(registers) > 0 ? GROUPS_WITH(registers) : 1) __cluster_dims__(CLUSTER)
#define across_lanes(scratch, seat, value, largest) ((void)scratch, across_cluster(value, largest))
#else
#define WHOLE_KERNEL(registers) KERNEL GROUP_SIZE(GROUP, 1, 1)
#endif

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

DEVICE Part part_at(Seat seat, ulong lines, ulong length, ulong inner) {
    const uint lanes = seat.lanes;
    Part part;
    part.seat = seat;
    part.place = (ulong)seat.piece * lanes * PER_ITEM + seat.lane * PACK;
    const ulong left = seat.line < lines && part.place < length ? length - part.place : 0;
    part.count = left >= lanes * PER_ITEM ? PER_ITEM : ((uint)left + lanes * PACK - 1) / (lanes * PACK) * PACK;
    part.first = line_offset(seat.line, part.place, length, inner);
    part.stride = lanes * inner;
    part.leads = seat.lane == 0 && seat.line < lines;
    return part;
}

// With LANES, the compiler knows the distance between an item's elements, and keeps one address for them all.
DEVICE Part find_part(DIVISION) {
    if (CLUSTER > 1) {
        const Seat seat = {GROUP_ID(0) / CLUSTER, 0, GROUP_ID(0) % CLUSTER * GROUP + LOCAL_ID(0), LANES, 1};
        return part_at(seat, lines, length, 1);
    }
    return LANES > 0 ? part_at(find_seat(true, LANES, pieces), lines, length, 1)
                     : part_at(find_seat(inner == 1, lanes, pieces), lines, length, inner);
}

// For a launch with fewer seats than it has whole, contiguous lines: the seats take them in turns.
#define SEATS(part) ((ulong)NUM_GROUPS(0) * GROUP / part.seat.lanes)
#define EACH_TURN(part) for (ulong taken = 0; taken < lines; taken += SEATS(part))

DEVICE Part next_turn(Part part, ulong lines, ulong length) {
    part.seat.line += SEATS(part);
    return part_at(part.seat, lines, length, 1);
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

// The pack that starts with the item's element i.
DEVICE void store_neighbours(GLOBAL REAL* tensor, Part part, uint i, Neighbours pack) {
    *(GLOBAL Neighbours*)(tensor + part.first + i * part.stride) = pack;
}

DEVICE void store_part(GLOBAL REAL* tensor, Part part, const REAL* values) {
    EACH_PACK(i) if (i < part.count) {
        Neighbours pack;
        IN_PACK(k) pack.at[k] = values[i + k];
        store_neighbours(tensor, part, i, pack);
    }
}

// The same places in a tensor of one line, such as a scale.
DEVICE Part beside(Part part) {
    part.first = part.place;
    return part;
}

// From such a tensor, only the pack that starts with the item's element i.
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
