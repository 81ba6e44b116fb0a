#include "implementations.hpp"

namespace {

void contribute(lathe::Contribution& contribution) {
    lathe::nn::add_native_batch_norm(contribution);
    lathe::nn::add_native_elementwise(contribution);
    lathe::nn::add_native_layer_norm(contribution);
    lathe::nn::add_native_softmax(contribution);
}

} // namespace

LATHE_MODULE(contribute)
