#include "implementations.hpp"

namespace {

void contribute(lathe::Contribution& contribution) {
    lathe::blas::add_openblas(contribution);
    lathe::blas::add_openblas_routines(contribution);
    lathe::blas::add_widened_products(contribution);
    lathe::blas::add_native_elementwise(contribution);
    lathe::blas::add_native_reductions(contribution);
    lathe::blas::add_native_nrm2(contribution);
    lathe::blas::add_native_transpose(contribution);
}

} // namespace

LATHE_MODULE(contribute)
