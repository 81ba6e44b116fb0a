// The arithmetic that batch_norm and its gradients do once for each channel. Kernels and C++ both include this.
#pragma once

// With these, y = factor * (x - mean) + bias, and dx = factor * (dy - level - (x - mean) * tilt).
typedef struct {
    REAL mean;
    REAL variance;
    REAL factor;
    REAL level;
    REAL tilt;
    REAL of_scale; // the gradients of the channel's scale, given mean and given variance
    REAL of_mean;
    REAL of_variance;
} ChannelTerms;

// `batch` has the Moments of the channel's `count` elements. Training uses those in place of the given statistics.
DEVICE ChannelTerms channel_terms(Moments batch, REAL count, REAL scale, REAL given_mean, REAL given_variance,
                                  REAL epsilon, bool is_training) {
    const REAL share = count > 0 ? 1 / count : 0;
    ChannelTerms terms;
    terms.mean = is_training ? batch.mean : given_mean;
    terms.variance = is_training ? batch.squares * share : given_variance;
    const REAL inverse = 1 / sqrt(terms.variance + epsilon);
    const REAL products = is_training ? batch.products : batch.products + batch.slopes * (batch.mean - given_mean);
    terms.factor = scale * inverse;
    terms.level = is_training ? batch.slopes * share : 0;
    terms.tilt = is_training ? products * share * inverse * inverse : 0;
    terms.of_scale = products * inverse;
    terms.of_mean = is_training ? 0 : -terms.factor * batch.slopes;
    terms.of_variance = is_training ? 0 : -terms.factor * products * inverse * inverse / 2;
    return terms;
}
