// The passes of rnn, lstm and gru that lie between matrix products. A layer first multiplies all its inputs by W at
// once. Each step then takes one product with R, and one launch of a kernel here for all gates, sequences and
// directions. Neighbouring items take neighbouring units.
#include <lathe/portable.h>

#define REAL float
#define GROUP 256

#include "dropout_mask.h"
#include "recurrent_step.h"

#include "recurrent_cells.h"

KERNEL GROUP_SIZE(GROUP, 1, 1) void recurrent_forward(GLOBAL REAL* work, GLOBAL REAL* out, GLOBAL const int* lengths,
                                                      REAL clip, Step step) {
    const ulong number = GLOBAL_ID(0) / step.hidden;
    if (number < step.directions * step.batch) {
        const Line line = find_line(work, out, lengths, &step, clip, number);
        const long unit = GLOBAL_ID(0) - number * step.hidden;
        if (line.is_active) {
            cell_forward(step.cell, &line, unit);
        } else {
            idle_forward(&line, unit);
        }
    }
}

KERNEL GROUP_SIZE(GROUP, 1, 1) void recurrent_backward(GLOBAL REAL* work, GLOBAL REAL* out, GLOBAL const int* lengths,
                                                       REAL clip, Step step) {
    const ulong number = GLOBAL_ID(0) / step.hidden;
    if (number < step.directions * step.batch) {
        const Line line = find_line(work, out, lengths, &step, clip, number);
        const long unit = GLOBAL_ID(0) - number * step.hidden;
        if (line.is_active) {
            cell_backward(step.cell, &line, unit);
        } else {
            idle_backward(&line, unit);
        }
    }
}

KERNEL GROUP_SIZE(GROUP, 1, 1) void recurrent_gather(GLOBAL const REAL* from, GLOBAL REAL* to, Gather gather) {
    const ulong number = GLOBAL_ID(0) / gather.width;
    const ulong row = number / gather.directions;
    const ulong time = row / gather.batch;
    if (time < gather.steps) {
        const ulong sequence = row - time * gather.batch;
        const ulong direction = number - row * gather.directions;
        const ulong unit = GLOBAL_ID(0) - number * gather.width;
        const ulong first = line_start(gather.from, time, sequence, direction) + unit;
        REAL sum = 0;
        for (ulong term = 0; term < gather.count; ++term) {
            sum += from[first + term * gather.stride];
        }
        to[line_start(gather.to, time, sequence, direction) + unit] = sum;
    }
}

// Copies x with zeros past the end of each sequence. Whatever stands there, a NaN too, then adds nothing to dW.
KERNEL GROUP_SIZE(GROUP, 1, 1) void recurrent_trim(GLOBAL const REAL* x, GLOBAL const int* lengths, GLOBAL REAL* work,
                                                   ulong first, uint steps, uint batch, uint features, int batch_first) {
    const ulong row = GLOBAL_ID(0) / features;
    if (row < steps * batch) {
        const int time = batch_first ? (uint)row % steps : (uint)row / batch;
        const int length = lengths[batch_first ? (uint)row / steps : (uint)row % batch];
        work[first + GLOBAL_ID(0)] = time < length ? x[GLOBAL_ID(0)] : 0;
    }
}

// In place, on a layer's output or on its gradient.
KERNEL GROUP_SIZE(GROUP, 1, 1) void recurrent_dropout(GLOBAL REAL* work, ulong first, ulong size, ulong mask_first, ulong seed,
                                                      uint threshold, REAL scale) {
    if (GLOBAL_ID(0) < size) {
        work[first + GLOBAL_ID(0)] *= dropout_keeps(seed, mask_first + GLOBAL_ID(0), threshold) ? scale : 0;
    }
}
