// The statistics that layer_norm, batch_norm and their gradients need of a line of x, and of the gradient g beside it.
// Deviations are taken from the mean before they are squared: the mean of squares less the squared mean would lose
// most of its digits on data far from 0.
#pragma once

#include "parts.h"

typedef struct {
    REAL mean;
    REAL squares;  // the sum of (x - mean)^2
    REAL slopes;   // the sum of g
    REAL products; // the sum of g * (x - mean)
} Moments;

// Of the `count` elements that the lanes hold. Places past the end hold 0, and `slopes` may be null.
DEVICE Moments find_moments(LOCAL REAL* scratch, Part part, ulong count, const REAL* values, const REAL* slopes) {
    Moments found = {0, 0, 0, 0};
    EACH_HELD(i) found.mean += values[i];
    found.mean = SUM_ACROSS(scratch, part.seat, found.mean) / (count > 0 ? count : 1);
    EACH_HELD(i) {
        const REAL deviation = i < part.count ? values[i] - found.mean : 0;
        found.squares += deviation * deviation;
        found.slopes += slopes ? slopes[i] : 0;
        found.products += slopes ? slopes[i] * deviation : 0;
    }
    found.squares = SUM_ACROSS(scratch, part.seat, found.squares);
    return found;
}

// Completes find_moments() for a gradient.
DEVICE Moments with_slopes(LOCAL REAL* scratch, Seat seat, Moments found) {
    found.slopes = SUM_ACROSS(scratch, seat, found.slopes);
    found.products = SUM_ACROSS(scratch, seat, found.products);
    return found;
}

DEVICE void store_moments(GLOBAL REAL* summaries, ulong index, Moments moments) {
    store_numbers(summaries, index, moments.mean, moments.squares, moments.slopes, moments.products);
}

DEVICE Moments load_moments(GLOBAL const REAL* summaries, ulong index) {
    GLOBAL const REAL* const numbers = &NUMBER(summaries, index, 0);
    const Moments moments = {numbers[0], numbers[1], numbers[2], numbers[3]};
    return moments;
}

DEVICE REAL variance_of(Moments moments, ulong count) {
    return moments.squares / (count > 0 ? count : 1);
}
