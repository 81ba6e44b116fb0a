#include "implementations.hpp"

namespace {

void contribute(lathe::Contribution& contribution) {
    lathe::nn::add_native_elementwise(contribution);
    lathe::nn::add_native_norms(contribution);
    lathe::nn::add_native_softmax(contribution);
}

} // namespace

LATHE_MODULE(contribute)
