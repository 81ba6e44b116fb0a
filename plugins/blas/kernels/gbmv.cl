// y_out = alpha * A * x + beta * y for a band matrix, whose row i holds the columns from i - below to i + above.
#include <lathe/portable.h>

#define REAL float
#define GROUP 256 // items in a group: a power of two

#include "lanes.h"

// `lanes` items share each of the `outputs` sums. y may be y_out, and is not read when beta is 0.
KERNEL GROUP_SIZE(GROUP, 1, 1) void gbmv(GLOBAL const REAL* RESTRICT band, GLOBAL const REAL* RESTRICT x,
                                         GLOBAL const REAL* y, GLOBAL REAL* y_out, REAL alpha, REAL beta, long outputs,
                                         long inputs, long below, long above, uint transposed, uint lanes) {
    SHARED REAL scratch[GROUP];
    const Seat seat = find_seat(true, lanes, 1);
    const long output = seat.line;
    const long width = below + above + 1;
    REAL sum = 0;
    for (long diagonal = seat.lane; output < outputs && diagonal < width; diagonal += lanes) {
        const long input = transposed ? output - (diagonal - below) : output + (diagonal - below);
        if (input >= 0 && input < inputs) {
            sum += band[(transposed ? input : output) * width + diagonal] * x[input];
        }
    }
    sum = SUM_ACROSS(scratch, seat, sum);
    if (seat.lane == 0 && output < outputs) {
        y_out[output] = beta == 0 ? alpha * sum : alpha * sum + beta * y[output];
    }
}
