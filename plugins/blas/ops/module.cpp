#include "ops.hpp"

namespace {

void contribute(lathe::Contribution& contribution) {
    lathe::blas::describe_products(contribution);
    lathe::blas::describe_arithmetic(contribution);
    lathe::blas::describe_iamax(contribution);
    lathe::blas::describe_matrix_vector(contribution);
    lathe::blas::describe_reductions(contribution);
    lathe::blas::describe_triangles(contribution);
    lathe::blas::describe_vectors(contribution);
    lathe::blas::describe_nrm2(contribution);
    lathe::blas::describe_transpose(contribution);
}

} // namespace

LATHE_MODULE(contribute)
