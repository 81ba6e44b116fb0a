// A window that slides over three spatial axes. Where a tensor has fewer, the first have size 1. A plane is one
// channel of one image, and a tap is one element of the window.
#pragma once

#include <lathe/portable.h>

typedef struct {
    int input, output; // the sizes of the two tensors
    int taps, stride, dilation;
    int before, after; // the padding
} Axis;

typedef struct {
    Axis depth, height, width;
} Window;

typedef struct {
    int z, y, x;
} Point;

DEVICE uint input_size(Window window) {
    return window.depth.input * window.height.input * window.width.input;
}

DEVICE uint output_size(Window window) {
    return window.depth.output * window.height.output * window.width.output;
}

DEVICE uint tap_count(Window window) {
    return window.depth.taps * window.height.taps * window.width.taps;
}

// The coordinates of an offset in a row-major block.
DEVICE Point point_at(uint offset, uint height, uint width) {
    Point point;
    point.z = offset / width / height;
    point.y = offset / width % height;
    point.x = offset % width;
    return point;
}

// Where a tap of an output's window lies, which may be in the padding.
DEVICE int input_at(Axis axis, int output, int tap) {
    return output * axis.stride + tap * axis.dilation - axis.before;
}

// A negative number becomes a huge one, so one comparison serves for both ends.
DEVICE bool is_below(int at, int size) {
    return (uint)at < (uint)size;
}

// The output whose window has this tap on this input, or -1.
DEVICE int output_at(Axis axis, int input, int tap) {
    const int start = input + axis.before - tap * axis.dilation;
    const int output = axis.stride == 1 ? start : start / axis.stride;
    return output * axis.stride == start && is_below(output, axis.output) ? output : -1;
}

// The offset in the input's plane that a tap of an output's window reads, or -1 for the padding.
DEVICE int tapped_offset(Window window, Point output, Point tap) {
    const int z = input_at(window.depth, output.z, tap.z);
    const int y = input_at(window.height, output.y, tap.y);
    const int x = input_at(window.width, output.x, tap.x);
    const bool is_inside =
        is_below(z, window.depth.input) && is_below(y, window.height.input) && is_below(x, window.width.input);
    return is_inside ? (z * window.height.input + y) * window.width.input + x : -1;
}

// The offset in the output's plane whose window has this tap on this input, or -1.
DEVICE int tapping_offset(Window window, Point input, Point tap) {
    const int z = output_at(window.depth, input.z, tap.z);
    const int y = output_at(window.height, input.y, tap.y);
    const int x = output_at(window.width, input.x, tap.x);
    return (z | y | x) < 0 ? -1 : (z * window.height.output + y) * window.width.output + x;
}

// From a window's first tap to its last, inclusive.
DEVICE int span_of(Axis axis) {
    return (axis.taps - 1) * axis.dilation + 1;
}

// What an average divides by, along one axis: the taps that lie in the input, or in its padding too.
DEVICE int counted_taps(Axis axis, int output, bool counts_padding) {
    const int start = input_at(axis, output, 0);
    const int skipped = counts_padding ? 0 : max(-start, 0);
    const int reached = max(axis.input + (counts_padding ? axis.after : 0) - start, 0);
    const int first = (skipped + axis.dilation - 1) / axis.dilation;
    return max(min((reached + axis.dilation - 1) / axis.dilation, axis.taps) - first, 0);
}

// Declares the Point `tap`, and runs the statement that follows for each tap in row-major order.
#define FOR_EACH_TAP(tap, window)                                                                                      \
    for (Point tap = {0, 0, 0}; tap.z < window.depth.taps; ++tap.z)                                                    \
        for (tap.y = 0; tap.y < window.height.taps; ++tap.y)                                                           \
            for (tap.x = 0; tap.x < window.width.taps; ++tap.x)
