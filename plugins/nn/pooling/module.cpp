#include "parts.hpp"

namespace {

void contribute(lathe::Contribution& contribution) {
    lathe::nn::describe_pools(contribution);
    lathe::nn::add_portable_pools(contribution);
    lathe::nn::describe_lrn(contribution);
}

} // namespace

LATHE_MODULE(contribute)
