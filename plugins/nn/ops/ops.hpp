// Each function adds the descriptions of some ops, and Lathe's portable implementations of them.
#pragma once

#include <lathe/compute/module.hpp>

namespace lathe::nn {

/// For OpCase::values: the mean of squares less the squared mean would get their variance wrong in f32.
[[nodiscard]] inline std::vector<double> far_from_zero() {
    return {60.5, 59.25, 61, 60.125, 58.75, 60.875, 59.5, 60.25, 59.125, 60.625, 61.375};
}

void describe_activations(Contribution& contribution);
void describe_batch_norm(Contribution& contribution);
void describe_dropout(Contribution& contribution);
void describe_layer_norm(Contribution& contribution);
void describe_softmax(Contribution& contribution);

} // namespace lathe::nn
