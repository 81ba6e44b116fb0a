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

// An item's own sums about a mean. Places past the end hold 0, and `slopes` may be null.
DEVICE Moments sums_about(REAL mean, Part part, const REAL* values, const REAL* slopes) {
    Moments found = {mean, 0, 0, 0};
    EACH_HELD(i) {
        const REAL deviation = i < part.count ? values[i] - mean : 0;
        found.squares += deviation * deviation;
        found.slopes += slopes ? slopes[i] : 0;
        found.products += slopes ? slopes[i] * deviation : 0;
    }
    return found;
}

// Moves the sums over `count` elements from their own mean to the line's, and adds them.
DEVICE Moments with_piece(Moments line, Moments piece, REAL count) {
    const REAL shift = piece.mean - line.mean;
    line.squares += piece.squares + shift * shift * count;
    line.slopes += piece.slopes;
    line.products += piece.products + shift * piece.slopes;
    return line;
}

#if CLUSTER > 1

#define WARP_SUM(value) across_warp(value, 32, false)

DEVICE Moments summed_in_warp(Moments own, bool has_slopes) {
    own.squares = WARP_SUM(own.squares);
    own.slopes = has_slopes ? WARP_SUM(own.slopes) : 0;
    own.products = has_slopes ? WARP_SUM(own.products) : 0;
    return own;
}

// An exchange between groups is slow, so there is only one: each warp is a piece of the line, with a mean of its own.
DEVICE Moments find_moments(LOCAL REAL* scratch, Part part, ulong count, const REAL* values, const REAL* slopes) {
    await_all_warps(slopes ? 5 : 3);
    REAL sum = 0;
    EACH_HELD(i) sum += values[i];
    const REAL held = __reduce_add_sync(0xFFFFFFFFu, part.count);
    const Moments own = summed_in_warp(sums_about(WARP_SUM(sum) / fmax(held, (REAL)1), part, values, slopes), slopes);
    const REAL numbers[] = {held, own.mean, own.squares, own.slopes, own.products};
    const REAL* const table = from_all_warps(numbers, slopes ? 5 : 3);
    Moments line = {0, 0, 0, 0};
    SOME_WARPS(warp) line.mean += OF_WARP(0) * OF_WARP(1);
    line.mean = WARP_SUM(line.mean) / count;
    SOME_WARPS(warp) {
        line = with_piece(line, {OF_WARP(1), OF_WARP(2), slopes ? OF_WARP(3) : 0, slopes ? OF_WARP(4) : 0}, OF_WARP(0));
    }
    return summed_in_warp(line, slopes);
}

#else

// Of the `count` elements that the lanes hold.
DEVICE Moments find_moments(LOCAL REAL* scratch, Part part, ulong count, const REAL* values, const REAL* slopes) {
    REAL sum = 0;
    EACH_HELD(i) sum += values[i];
    Moments found = sums_about(SUM_ACROSS(scratch, part.seat, sum) / (count > 0 ? count : 1), part, values, slopes);
    found.squares = SUM_ACROSS(scratch, part.seat, found.squares);
    return found;
}

#endif

// Completes find_moments() for a gradient.
DEVICE Moments with_slopes(LOCAL REAL* scratch, Seat seat, Moments found) {
#if CLUSTER == 1
    found.slopes = SUM_ACROSS(scratch, seat, found.slopes);
    found.products = SUM_ACROSS(scratch, seat, found.products);
#endif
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
