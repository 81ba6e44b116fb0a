// What the host tells the passes of a recurrent network. Kernels and C++ both include this.
#pragma once

#ifndef KERNEL
namespace lathe::nn {
#endif

// Where a line of elements starts, for each time, each sequence of the batch and each direction.
typedef struct {
    unsigned long first, time, batch, direction;
} Strides;

// Each element of `to` becomes the sum of `count` elements of `from` that lie `stride` apart. So a count of 1 copies,
// and a count of 0 clears.
typedef struct {
    unsigned long steps, batch, directions, width;
    Strides from, to;
    unsigned long count, stride;
} Gather;

enum {
    CELL_RNN,
    CELL_LSTM,
    CELL_GRU,        // the reset gate scales the state's product
    CELL_GRU_RESET,  // or it scales the state itself, which takes one pass before a second product,
    CELL_GRU_UPDATE, // and one after
};

// One step of one layer, for all sequences and both directions.
typedef struct {
    unsigned long cell, gate_count, step, steps, batch, directions, hidden;
    unsigned long is_reverse, has_lengths, has_peepholes, input_forget;
    unsigned long relu; // a bit for each direction
    // The members of a Line. `out` lies in a buffer of its own, and the others in the workspace.
    Strides gates, before, extra, out, h, c, product, bias, peepholes, sums;
} Step;

#ifndef KERNEL
} // namespace lathe::nn
#endif
