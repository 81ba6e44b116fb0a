// Local response normalisation across channels. x is [images, channels, plane], and with the sum over a channel's
// neighbours, from BELOW under it to ABOVE over it:
//
//     base = bias + scale * sum of x^2        y = x * base^-beta
//     dx = dy * base^-beta - 2 * scale * beta * x * (sum of dy * y / base, over the channels whose neighbour it is)
//
// Neighbouring items take neighbours in a plane. Each holds RUN channels and their neighbours in registers, so it has
// many loads under way at once, and only the few channels at the ends of a run are read twice.
#include <lathe/portable.h>

#define REAL float
#define GROUP 256
#define RUN 16
#define BELOW 2
#define ABOVE 2

#define HALO (BELOW + ABOVE)

typedef struct {
    bool exists;
    int channel;  // the first
    ulong offset; // of that element
} Run;

DEVICE Run find_run(ulong images, int channels, ulong plane, int length) {
    const uint runs = (channels + length - 1) / length;
    const ulong line = GLOBAL_ID(0) / plane;
    const ulong image = line / runs;
    Run run;
    run.exists = image < images;
    run.channel = (line - image * runs) * length;
    run.offset = (image * channels + run.channel) * plane + (GLOBAL_ID(0) - line * plane);
    return run;
}

// The element `step` channels on from the run's first, or 0 where there is none.
DEVICE REAL load(GLOBAL const REAL* x, Run run, int step, int channels, ulong plane) {
    return (uint)(run.channel + step) < (uint)channels ? x[run.offset + step * plane] : 0;
}

// base^-beta for a positive base. pow() also serves every other, and costs more than the memory traffic does.
DEVICE REAL damping(REAL base, REAL beta) {
    if (beta == (REAL)0.75) {
        const REAL root = rsqrt(base);
        return root == 0 ? 0 : root * root * rsqrt(root);
    }
    return exp2(-beta * log2(base));
}

// Summed afresh for each channel: a sliding sum would lose small squares behind a large one, and never lose a NaN.
DEVICE REAL base_of(const REAL* neighbours, REAL scale, REAL bias) {
    REAL sum = 0;
#pragma unroll
    for (int i = 0; i <= HALO; ++i) {
        sum += neighbours[i] * neighbours[i];
    }
    return bias + scale * sum;
}

KERNEL GROUP_SIZE(GROUP, 1, 1) void lrn(GLOBAL const REAL* RESTRICT x, GLOBAL REAL* RESTRICT y, ulong images, int channels,
                                        ulong plane, REAL scale, REAL beta, REAL bias) {
    const Run run = find_run(images, channels, plane, RUN);
    if (!run.exists) {
        return;
    }
    REAL values[RUN + HALO];
#pragma unroll
    for (int i = 0; i < RUN + HALO; ++i) {
        values[i] = load(x, run, i - BELOW, channels, plane);
    }
#pragma unroll
    for (int i = 0; i < RUN; ++i) {
        if (run.channel + i < channels) {
            y[run.offset + i * plane] = values[i + BELOW] * damping(base_of(values + i, scale, bias), beta);
        }
    }
}

// The run's channels need the terms of their neighbours, and those need their own neighbours: twice the halo.
KERNEL GROUP_SIZE(GROUP, 1, 1) void lrn_grad(GLOBAL const REAL* RESTRICT x, GLOBAL const REAL* RESTRICT dy,
                                             GLOBAL REAL* RESTRICT dx, ulong images, int channels, ulong plane,
                                             REAL scale, REAL beta, REAL bias) {
    const Run run = find_run(images, channels, plane, RUN);
    if (!run.exists) {
        return;
    }
    REAL values[RUN + 2 * HALO], direct[RUN + HALO], terms[RUN + HALO];
#pragma unroll
    for (int i = 0; i < RUN + 2 * HALO; ++i) {
        values[i] = load(x, run, i - HALO, channels, plane);
    }
#pragma unroll
    for (int i = 0; i < RUN + HALO; ++i) {
        direct[i] = load(dy, run, i - ABOVE, channels, plane);
    }
#pragma unroll
    for (int i = 0; i < RUN + HALO; ++i) {
        const REAL base = base_of(values + i, scale, bias);
        const REAL inverse_root = rsqrt(base); // its square is cheaper than a division
        direct[i] *= damping(base, beta);
        terms[i] = (uint)(run.channel + i - ABOVE) < (uint)channels ? direct[i] * values[i + BELOW] * inverse_root * inverse_root : 0;
    }
#pragma unroll
    for (int i = 0; i < RUN; ++i) {
        REAL sum = 0;
#pragma unroll
        for (int j = 0; j <= HALO; ++j) {
            sum += terms[i + j];
        }
        if (run.channel + i < channels) {
            dx[run.offset + i * plane] = direct[i + ABOVE] - 2 * scale * beta * values[i + HALO] * sum;
        }
    }
}

// The kernels from here on take any size and any base, with an item for each element.
DEVICE REAL sum_around(GLOBAL const REAL* x, bool squares, Run run, int channels, ulong plane, int below, int above) {
    REAL sum = 0;
    for (int step = -min(below, run.channel); step <= min(above, channels - 1 - run.channel); ++step) {
        const REAL value = x[run.offset + step * plane];
        sum += squares ? value * value : value;
    }
    return sum;
}

KERNEL GROUP_SIZE(GROUP, 1, 1) void lrn_any(GLOBAL const REAL* RESTRICT x, GLOBAL REAL* RESTRICT y, ulong images, int channels,
                                            ulong plane, int below, int above, REAL scale, REAL beta, REAL bias) {
    const Run run = find_run(images, channels, plane, 1);
    if (run.exists) {
        y[run.offset] = x[run.offset] * pow(bias + scale * sum_around(x, true, run, channels, plane, below, above), -beta);
    }
}

KERNEL GROUP_SIZE(GROUP, 1, 1) void lrn_any_terms(GLOBAL const REAL* RESTRICT x, GLOBAL const REAL* RESTRICT dy,
                                                  GLOBAL REAL* RESTRICT dx, GLOBAL REAL* RESTRICT terms, ulong images,
                                                  int channels, ulong plane, int below, int above, REAL scale, REAL beta,
                                                  REAL bias) {
    const Run run = find_run(images, channels, plane, 1);
    if (run.exists) {
        const REAL base = bias + scale * sum_around(x, true, run, channels, plane, below, above);
        const REAL direct = dy[run.offset] * pow(base, -beta);
        dx[run.offset] = direct;
        terms[run.offset] = direct * x[run.offset] / base;
    }
}

KERNEL GROUP_SIZE(GROUP, 1, 1) void lrn_any_grad(GLOBAL const REAL* RESTRICT x, GLOBAL const REAL* RESTRICT terms,
                                                 GLOBAL REAL* RESTRICT dx, ulong images, int channels, ulong plane,
                                                 int below, int above, REAL scale, REAL beta) {
    const Run run = find_run(images, channels, plane, 1);
    if (run.exists) {
        dx[run.offset] -= 2 * scale * beta * x[run.offset] * sum_around(terms, false, run, channels, plane, above, below);
    }
}
