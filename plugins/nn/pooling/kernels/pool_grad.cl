// The gradient of pooling. Each window could add to its inputs, but windows overlap, so that would take atomic
// additions and a pass to clear dx. Here an item owns ROWS elements of a column of dx, and gathers from the windows
// that cover them. For max pooling, pool.cl has first written which tap won each window.
#include "window.h"

#define REAL float
#define GROUP 256
#define AVERAGES 0   // 0 for max pooling
#define PLACE int    // the type of a winner
#define WINDOW given // or a literal, as in pool.cl
#define ROWS 1       // more need a literal WINDOW. As a multiple of the stride, every item has the same pattern of taps

#if ROWS > 1
#define UNROLL _Pragma("unroll")
#else
#define UNROLL _Pragma("unroll 1")
#endif

// The windows that may reach `count` neighbouring inputs: the last, and those before it.
typedef struct {
    int last;
    int count;
    int within; // where the first input lies in the last window; a stride further on in each earlier one
} Reach;

DEVICE Reach reach_of(Axis axis, int input, int count) {
    const int phase = (uint)(count % axis.stride == 0 ? axis.before : input + axis.before) % axis.stride;
    Reach reach;
    reach.last = (uint)(input + axis.before + count - 1) / axis.stride;
    reach.count = (count - 1 + span_of(axis) - 1) / axis.stride + 1;
    reach.within = count == 1 ? phase : phase - (phase + count - 1) / axis.stride * axis.stride;
    return reach;
}

DEVICE bool is_tap(Axis axis, int within) {
    return is_below(within, span_of(axis)) && within % axis.dilation == 0;
}

KERNEL GROUP_SIZE(GROUP, 1, 1) void pool_grad(GLOBAL const REAL* RESTRICT dy, GLOBAL const PLACE* RESTRICT winners,
                                              GLOBAL REAL* RESTRICT dx, ulong planes, int counts_padding, Window given) {
    const Window window = WINDOW;
    const Axis down = window.height, across = window.width;
    const uint strips = (down.input + ROWS - 1) / ROWS;
    const uint plane_items = window.depth.input * strips * across.input;
    const ulong plane = GLOBAL_ID(0) / plane_items;
    if (plane >= planes) {
        return;
    }
    Point input = point_at(GLOBAL_ID(0) - plane * plane_items, strips, across.input);
    input.y *= ROWS;
    const Reach rows = reach_of(down, input.y, ROWS);
    const Reach columns = reach_of(across, input.x, 1);

    REAL sums[ROWS] = {0};
    for (int tap_z = 0; tap_z < window.depth.taps; ++tap_z) {
        const int z = output_at(window.depth, input.z, tap_z);
        if (z < 0) {
            continue;
        }
        const long corner = plane * output_size(window) + ((long)z * down.output + rows.last) * across.output + columns.last;
        UNROLL for (int up = 0; up < rows.count; ++up) {
            const int y = rows.last - up;
            const int within_y = rows.within + up * down.stride;
            if (ROWS == 1 && !is_tap(down, within_y)) {
                continue;
            }
            REAL of_row = 0;
            UNROLL for (int back = 0; back < columns.count; ++back) {
                const int x = columns.last - back;
                const int within_x = columns.within + back * across.stride;
                const bool covers = is_below(y, down.output) && is_below(x, across.output) && is_tap(across, within_x);
                const long at = corner - (up * across.output + back);
                const REAL value = covers ? dy[at] : 0;
                if (AVERAGES) {
                    of_row += value * ((REAL)1 / max(counted_taps(across, x, counts_padding), 1));
                    continue;
                }
                // If the winner lies in this column, this is the first tap of its row.
                const int row_tap = (covers ? (int)winners[at] : -1) - within_x / across.dilation;
                UNROLL for (int j = 0; j < ROWS; ++j) {
                    const int tap_y = (within_y + j) / down.dilation;
                    if (is_tap(down, within_y + j) && row_tap == (tap_z * down.taps + tap_y) * across.taps) {
                        sums[j] += value;
                    }
                }
            }
            if (AVERAGES) {
                of_row *= (REAL)1 / max(counted_taps(window.depth, z, counts_padding) * counted_taps(down, y, counts_padding), 1);
                UNROLL for (int j = 0; j < ROWS; ++j) {
                    if (is_tap(down, within_y + j)) {
                        sums[j] += of_row;
                    }
                }
            }
        }
    }
    dx += plane * input_size(window) + ((input.z * down.input + input.y) * across.input + input.x);
    UNROLL for (int j = 0; j < ROWS; ++j) {
        if (input.y + j < down.input) {
            dx[j * across.input] = sums[j];
        }
    }
}
