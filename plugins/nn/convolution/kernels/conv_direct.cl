// Convolution and its gradients, straight from the definition. This suits groups of few filters, such as depthwise
// ones, where a matrix product would have nothing to reuse. Neighbouring items take neighbouring places in a row, so
// their reads of an image fall together, and they all read the same weight.
//
// x is [images, groups * channels, inputs], w is [groups * filters, channels, taps], y is [images, groups * filters,
// outputs]: `channels` and `filters` count those of one group.
#include "window.h"

#define REAL float
#define GROUP 256 // items in a group: a power of two

#include "lanes.h"

// An item for each element of y.
KERNEL GROUP_SIZE(GROUP, 1, 1) void conv_direct(GLOBAL const REAL* RESTRICT x, GLOBAL const REAL* RESTRICT w,
                                                GLOBAL const REAL* RESTRICT bias, GLOBAL REAL* RESTRICT y, int has_bias,
                                                ulong images, uint groups, uint channels, uint filters, Window window) {
    const ulong plane = GLOBAL_ID(0) / output_size(window);
    if (plane >= images * groups * filters) {
        return;
    }
    const Point output = point_at(GLOBAL_ID(0) - plane * output_size(window), window.height.output, window.width.output);
    const uint filter = plane % (groups * filters);
    x += plane / filters * channels * input_size(window);
    w += filter * channels * tap_count(window);

    REAL sum = has_bias ? bias[filter] : 0;
    FOR_EACH_TAP(tap, window) {
        const int offset = tapped_offset(window, output, tap);
        for (uint channel = 0; channel < channels && offset >= 0; ++channel) {
            sum += w[channel * tap_count(window)] * x[(ulong)channel * input_size(window) + offset];
        }
        ++w;
    }
    y[GLOBAL_ID(0)] = sum;
}

// An item for each element of dx. It gathers from the windows that cover it, so no two items write the same place.
KERNEL GROUP_SIZE(GROUP, 1, 1) void conv_direct_data(GLOBAL const REAL* RESTRICT dy, GLOBAL const REAL* RESTRICT w,
                                                     GLOBAL REAL* RESTRICT dx, ulong images, uint groups, uint channels,
                                                     uint filters, Window window) {
    const ulong plane = GLOBAL_ID(0) / input_size(window);
    if (plane >= images * groups * channels) {
        return;
    }
    const Point input = point_at(GLOBAL_ID(0) - plane * input_size(window), window.height.input, window.width.input);
    dy += plane / channels * filters * output_size(window);
    w += (plane / channels % groups * filters * channels + plane % channels) * tap_count(window);

    REAL sum = 0;
    FOR_EACH_TAP(tap, window) {
        const int offset = tapping_offset(window, input, tap);
        for (uint filter = 0; filter < filters && offset >= 0; ++filter) {
            sum += w[filter * channels * tap_count(window)] * dy[(ulong)filter * output_size(window) + offset];
        }
        ++w;
    }
    dx[GLOBAL_ID(0)] = sum;
}

DEVICE void store_group_sum(LOCAL REAL* scratch, REAL value, GLOBAL REAL* total) {
    const REAL sum = SUM_ACROSS(scratch, find_seat(true, GROUP, 1), value);
    if (LOCAL_ID(0) == 0) {
        *total = sum;
    }
}

// A weight's gradient is a sum over every place in every image. `slices` groups share that sum, and write
// partial[slice, weight] for add_slices.
KERNEL GROUP_SIZE(GROUP, 1, 1) void conv_direct_filter(GLOBAL const REAL* RESTRICT x, GLOBAL const REAL* RESTRICT dy,
                                                       GLOBAL REAL* RESTRICT partial, uint slices, ulong images,
                                                       uint groups, uint channels, uint filters, Window window) {
    SHARED REAL sums[GROUP];
    const uint weights = NUM_GROUPS(0) / slices;
    const uint weight = GROUP_ID(0) % weights;
    const Point tap = point_at(weight % tap_count(window), window.height.taps, window.width.taps);
    const uint filter = weight / tap_count(window) / channels;
    const uint channel = filter / filters * channels + weight / tap_count(window) % channels;

    REAL sum = 0;
    for (ulong place = GROUP_ID(0) / weights * GROUP + LOCAL_ID(0); place < images * output_size(window); place += slices * GROUP) {
        const ulong image = place / output_size(window);
        const uint output = place - image * output_size(window);
        const int offset = tapped_offset(window, point_at(output, window.height.output, window.width.output), tap);
        if (offset >= 0) {
            sum += dy[(image * groups * filters + filter) * output_size(window) + output] *
                   x[(image * groups * channels + channel) * input_size(window) + offset];
        }
    }
    store_group_sum(sums, sum, partial + GROUP_ID(0));
}

// The same for the bias: partial[slice, filter] adds up a slice of that filter's planes of dy.
KERNEL GROUP_SIZE(GROUP, 1, 1) void conv_bias(GLOBAL const REAL* RESTRICT dy, GLOBAL REAL* RESTRICT partial, uint slices,
                                              ulong images, uint outputs) {
    SHARED REAL sums[GROUP];
    const uint filters = NUM_GROUPS(0) / slices;
    REAL sum = 0;
    for (ulong place = GROUP_ID(0) / filters * GROUP + LOCAL_ID(0); place < images * outputs; place += slices * GROUP) {
        const ulong image = place / outputs;
        sum += dy[(image * (filters - 1) + GROUP_ID(0) % filters) * outputs + place];
    }
    store_group_sum(sums, sum, partial + GROUP_ID(0));
}

// Adds the slices in a fixed order. Atomic additions would save this launch, but give other bits in every run.
KERNEL GROUP_SIZE(GROUP, 1, 1) void add_slices(GLOBAL const REAL* RESTRICT partial, GLOBAL REAL* RESTRICT total,
                                               uint slices, ulong size) {
    if (GLOBAL_ID(0) < size) {
        REAL sum = 0;
        for (uint slice = 0; slice < slices; ++slice) {
            sum += partial[slice * size + GLOBAL_ID(0)];
        }
        total[GLOBAL_ID(0)] = sum;
    }
}
