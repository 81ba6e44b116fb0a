// batch_norm and its gradients, on x[batch, channels, run]. moments.cl has gone first, except in a forward pass that
// is not training. One kernel works out four numbers for each channel, and another applies them to every element.
#include <lathe/portable.h>

#define REAL float
#define GROUP 256
#define PER_ITEM 16
#define PACK 1
#define LANES 0
#define CLUSTER 1

#include "moments.h"
#include "packs.h"

#include "channel_terms.h"

#define CHANNELS                                                                                                 \
    GLOBAL const REAL* of_lines, GLOBAL const REAL* scale, GLOBAL const REAL* mean, GLOBAL const REAL* variance, \
    GLOBAL REAL* RESTRICT of_channels, REAL epsilon, uint is_training, ulong count, ulong channels

// A running statistic may be the given one.
KERNEL void batch_norm_channels(CHANNELS, GLOBAL const REAL* bias, REAL renewal, GLOBAL REAL* running_mean,
                                GLOBAL REAL* running_variance) {
    const ulong c = GLOBAL_ID(0);
    if (c < channels) {
        const Moments none = {0, 0, 0, 0};
        const ChannelTerms terms = channel_terms(is_training ? load_moments(of_lines, c) : none, count, scale[c], mean[c],
                                                 variance[c], epsilon, is_training);
        store_numbers(of_channels, c, terms.mean, terms.factor, bias[c], 0);
        running_mean[c] = renewal == 0 ? mean[c] : (1 - renewal) * mean[c] + renewal * terms.mean;
        running_variance[c] = renewal == 0 ? variance[c] : (1 - renewal) * variance[c] + renewal * terms.variance;
    }
}

KERNEL void batch_norm_grad_channels(CHANNELS, GLOBAL REAL* dscale, GLOBAL REAL* dbias, GLOBAL REAL* dmean,
                                     GLOBAL REAL* dvariance) {
    const ulong c = GLOBAL_ID(0);
    if (c < channels) {
        const Moments batch = load_moments(of_lines, c);
        const ChannelTerms terms = channel_terms(batch, count, scale[c], mean[c], variance[c], epsilon, is_training);
        store_numbers(of_channels, c, terms.mean, terms.factor, terms.level, terms.tilt);
        dscale[c] = terms.of_scale;
        dbias[c] = batch.slopes;
        dmean[c] = terms.of_mean;
        dvariance[c] = terms.of_variance;
    }
}

// The channel of each element of this item's pack, with one division for all.
DEVICE void find_channels(ulong channels, ulong run, ulong* found) {
    ulong channel = PACK_START / run % channels;
    ulong within = PACK_START % run;
    EACH(i) {
        found[i] = channel;
        if (++within == run) {
            within = 0;
            channel = channel + 1 == channels ? 0 : channel + 1;
        }
    }
}

#define TERM(which) NUMBER(of_channels, channel[i], which)

// y may be x.
KERNEL void batch_norm_apply(GLOBAL const REAL* x, GLOBAL REAL* y, GLOBAL const REAL* RESTRICT of_channels,
                             ulong channels, ulong run, ulong size) {
    ulong channel[WIDTH];
    find_channels(channels, run, channel);
    Pack pack = load_pack(x, size);
    EACH(i) pack.at[i] = TERM(1) * (pack.at[i] - TERM(0)) + TERM(2);
    store_pack(y, size, pack);
}

KERNEL void batch_norm_grad_apply(GLOBAL const REAL* x, GLOBAL const REAL* dy, GLOBAL REAL* RESTRICT dx,
                                  GLOBAL const REAL* RESTRICT of_channels, uint is_training, ulong channels, ulong run,
                                  ulong size) {
    ulong channel[WIDTH];
    find_channels(channels, run, channel);
    Pack pack = load_pack(dy, size);
    if (is_training) {
        const Pack inputs = load_pack(x, size);
        EACH(i) pack.at[i] = pack.at[i] - TERM(2) - (inputs.at[i] - TERM(0)) * TERM(3);
    }
    EACH(i) pack.at[i] *= TERM(1);
    store_pack(dx, size, pack);
}
