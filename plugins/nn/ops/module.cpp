#include "ops.hpp"

namespace {

void contribute(lathe::Contribution& contribution) {
    lathe::nn::describe_activations(contribution);
    lathe::nn::describe_batch_norm(contribution);
    lathe::nn::describe_dropout(contribution);
    lathe::nn::describe_layer_norm(contribution);
    lathe::nn::describe_softmax(contribution);
}

} // namespace

LATHE_MODULE(contribute)
