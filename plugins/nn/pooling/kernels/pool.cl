// Max and average pooling. Neighbouring items take neighbouring windows, so the cache serves what those share, and
// memory is read once. The limit is then the number of instructions, which two things cut:
//
// - WINDOW may be a literal. The loops then unroll, and the divisions become multiplications.
// - An item takes ROWS windows, one under the other. It reduces each input row once, for all that hold it.
#include "window.h"

#define AVERAGE 0
#define MAXIMUM 1
#define INDICES 2 // the maximum, and where in x it lies
#define WINNERS 3 // only which tap it is, for pool_grad.cl

#define REAL float
#define GROUP 256    // items in a group: a power of two
#define KIND 2       // one of the four above
#define PLACE long   // the type of an index or a winner
#define WINDOW given // or a literal: {{input, output, taps, stride, dilation, before, after}, {...}, {...}}
#define ROWS 1       // more need a literal WINDOW

#if ROWS > 1
#define UNROLL _Pragma("unroll")
#else
#define UNROLL
#endif

// The sum or the maximum of some taps. The compiler drops `tap` where nothing reads it.
typedef struct {
    REAL value;
    int tap; // of the maximum; -1 while there is only padding
} Pooled;

DEVICE Pooled nothing(void) {
    const Pooled pooled = {KIND == AVERAGE ? (REAL)0 : (REAL)(-INFINITY), -1};
    return pooled;
}

// NaN beats every number, and of two equals the earlier wins.
DEVICE Pooled merge(Pooled earlier, Pooled later) {
    if (KIND == AVERAGE) {
        earlier.value += later.value;
        return earlier;
    }
    const bool beats = KIND == MAXIMUM ? later.value > earlier.value || isnan(later.value)
                                       : earlier.tap < 0 || !(later.value <= earlier.value || isnan(earlier.value));
    earlier.value = beats ? later.value : earlier.value;
    earlier.tap = beats ? later.tap : earlier.tap;
    return earlier;
}

// `option` is count_include_pad for an average, and storage_order for indices.
DEVICE void store(GLOBAL REAL* y, GLOBAL PLACE* places, int option, Window window, ulong plane, Point output, Pooled pooled) {
    const ulong at = plane * output_size(window) + ((output.z * window.height.output + output.y) * window.width.output + output.x);
    if (KIND == AVERAGE) {
        y[at] = pooled.value / (counted_taps(window.depth, output.z, option) * counted_taps(window.height, output.y, option) *
                                counted_taps(window.width, output.x, option));
    } else if (KIND == WINNERS) {
        places[at] = pooled.tap;
    } else {
        y[at] = pooled.value;
    }
    if (KIND == INDICES) {
        const Point tap = point_at(max(pooled.tap, 0), window.height.taps, window.width.taps);
        const Point in = {input_at(window.depth, output.z, tap.z), input_at(window.height, output.y, tap.y),
                          input_at(window.width, output.x, tap.x)};
        const int offset = option ? (in.x * window.height.input + in.y) * window.depth.input + in.z
                                  : (in.z * window.height.input + in.y) * window.width.input + in.x;
        places[at] = pooled.tap < 0 ? -1L : (long)(plane * input_size(window) + offset);
    }
}

KERNEL GROUP_SIZE(GROUP, 1, 1) void pool(GLOBAL const REAL* RESTRICT x, GLOBAL REAL* RESTRICT y,
                                         GLOBAL PLACE* RESTRICT places, ulong planes, int option, Window given) {
    const Window window = WINDOW;
    const Axis down = window.height, across = window.width;
    const uint strips = (down.output + ROWS - 1) / ROWS;
    const uint plane_items = window.depth.output * strips * across.output;
    const ulong plane = GLOBAL_ID(0) / plane_items;
    if (plane >= planes) {
        return;
    }
    Point output = point_at(GLOBAL_ID(0) - plane * plane_items, strips, across.output);
    output.y *= ROWS;
    const int top = input_at(down, output.y, 0);
    const int left = input_at(across, output.x, 0);

    Pooled results[ROWS];
    UNROLL for (int j = 0; j < ROWS; ++j) {
        results[j] = nothing();
    }
    for (int tap_z = 0; tap_z < window.depth.taps; ++tap_z) {
        const int z = input_at(window.depth, output.z, tap_z);
        if (!is_below(z, window.depth.input)) {
            continue;
        }
        GLOBAL const REAL* const corner = x + plane * input_size(window) + ((z * down.input + top) * across.input + left);
        UNROLL for (int row = 0; row < (ROWS - 1) * down.stride + span_of(down); row += ROWS > 1 ? 1 : down.dilation) {
            Pooled of_row = nothing();
            UNROLL for (int tap = 0; tap < across.taps; ++tap) {
                const int column = tap * across.dilation;
                const bool is_inside = is_below(top + row, down.input) && is_below(left + column, across.input);
                const Pooled one = {is_inside ? corner[row * across.input + column] : nothing().value, is_inside ? tap : -1};
                of_row = tap == 0 ? one : merge(of_row, one);
            }
            UNROLL for (int j = 0; j < ROWS; ++j) {
                const int within = row - j * down.stride;
                if (is_below(within, span_of(down)) && within % down.dilation == 0) {
                    const int first_tap = (tap_z * down.taps + within / down.dilation) * across.taps;
                    const Pooled numbered = {of_row.value, of_row.tap < 0 ? -1 : first_tap + of_row.tap};
                    results[j] = merge(results[j], numbered);
                }
            }
        }
    }
    UNROLL for (int j = 0; j < ROWS; ++j, ++output.y) {
        if (output.y < down.output) {
            store(y, places, option, window, plane, output, results[j]);
        }
    }
}

// For large windows that lie far apart, as in global pooling. Above, neighbouring items would read far apart too.
// Here `lanes` items, a power of two, share a window and take its taps in turn.
KERNEL GROUP_SIZE(GROUP, 1, 1) void pool_wide(GLOBAL const REAL* RESTRICT x, GLOBAL REAL* RESTRICT y,
                                              GLOBAL PLACE* RESTRICT places, ulong planes, int option, Window given,
                                              uint lanes) {
    SHARED Pooled shared[GROUP];
    const Window window = WINDOW;
    const uint item = LOCAL_ID(0);
    const uint lane = item & (lanes - 1);
    const ulong number = (ulong)GROUP_ID(0) * (GROUP / lanes) + item / lanes;
    const ulong plane = number / output_size(window);
    const Point output = point_at(number - plane * output_size(window), window.height.output, window.width.output);

    Pooled own = nothing();
    const int taps = plane < planes ? tap_count(window) : 0;
    for (int tap = lane; tap < taps; tap += lanes) {
        const int offset = tapped_offset(window, output, point_at(tap, window.height.taps, window.width.taps));
        const Pooled one = {offset < 0 ? nothing().value : x[plane * input_size(window) + offset], offset < 0 ? -1 : tap};
        own = merge(own, one);
    }
    shared[item] = own;
    BARRIER();
    for (uint reach = lanes / 2; reach > 0; reach /= 2) {
        if (lane < reach) {
            const Pooled a = shared[item], b = shared[item + reach];
            shared[item] = KIND < INDICES || a.tap < b.tap ? merge(a, b) : merge(b, a);
        }
        BARRIER();
    }
    if (lane == 0 && plane < planes) {
        store(y, places, option, window, plane, output, shared[item]);
    }
}
