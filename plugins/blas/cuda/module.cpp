#include "implementations.hpp"

namespace lathe::blas {
namespace {

void contribute(Contribution& contribution) {
    add_cublas_products(contribution);
    add_cublas_routines(contribution);
}

} // namespace
} // namespace lathe::blas

LATHE_MODULE(lathe::blas::contribute)
