#include "parts.hpp"

namespace {

void contribute(lathe::Contribution& contribution) {
    lathe::nn::add_native_pools(contribution);
    lathe::nn::add_native_lrn(contribution);
}

} // namespace

LATHE_MODULE(contribute)
