// What softmax and its gradient share. Minus infinity fills the places past a line's end, since its exp() is 0.
#pragma once

#include "parts.h"

// What to subtract before exp(), so that it cannot overflow. A piece of nothing but minus infinity must add up to 0,
// and subtracting its largest element would give NaN.
DEVICE REAL shift_for(REAL largest) {
    return largest == MINUS_INFINITY ? 0 : largest;
}

DEVICE REAL find_largest(LOCAL REAL* scratch, Part part, const REAL* values) {
    REAL largest = MINUS_INFINITY;
    EACH_HELD(i) largest = fmax(largest, values[i]);
    return MAX_ACROSS(scratch, part.seat, largest);
}

// Gives the sum of this item's `powers`.
DEVICE REAL exponentiate(const REAL* values, REAL largest, REAL* powers) {
    REAL sum = 0;
    EACH_HELD(i) {
        powers[i] = exp(values[i] - shift_for(largest));
        sum += powers[i];
    }
    return sum;
}
