// The offset of the element of greatest magnitude. A NaN beats every number, and of equals the first wins.
#include <lathe/portable.h>

#define REAL float
#define GROUP 256 // items in a group: a power of two

DEVICE bool beats(REAL magnitude, REAL other) {
    return magnitude > other || (isnan(magnitude) && !isnan(other));
}

// Each group looks through `share` elements and leaves its winner. The second launch is one group that looks through
// those winners: their offsets in the tensor are then in `origins`.
KERNEL GROUP_SIZE(GROUP, 1, 1) void iamax(GLOBAL const REAL* x, GLOBAL const long* origins, GLOBAL REAL* winners,
                                          GLOBAL long* offsets, ulong size, ulong share, uint has_origins) {
    SHARED REAL magnitudes[GROUP];
    SHARED ulong places[GROUP];
    const uint item = LOCAL_ID(0);
    const ulong start = GROUP_ID(0) * share;
    const ulong end = size - start < share ? size : start + share;
    REAL best = -1;
    ulong place = 0;
#pragma unroll 8
    for (ulong i = start + item; i < end; i += GROUP) {
        const REAL magnitude = fabs(x[i]);
        place = beats(magnitude, best) ? i : place;
        best = beats(magnitude, best) ? magnitude : best;
    }
    magnitudes[item] = best;
    places[item] = place;
    BARRIER();
    for (uint reach = GROUP / 2; reach > 0; reach /= 2) {
        if (item < reach) {
            const REAL other = magnitudes[item + reach];
            const bool is_earlier = places[item + reach] < places[item];
            if (is_earlier ? !beats(magnitudes[item], other) : beats(other, magnitudes[item])) {
                magnitudes[item] = other;
                places[item] = places[item + reach];
            }
        }
        BARRIER();
    }
    if (item == 0) {
        winners[GROUP_ID(0)] = magnitudes[0];
        offsets[GROUP_ID(0)] = has_origins ? origins[places[0]] : (long)places[0];
    }
}
