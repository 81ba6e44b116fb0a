// Each function adds the descriptions of some ops, and Lathe's portable implementations of them.
#pragma once

#include <lathe/compute/module.hpp>

namespace lathe::blas {

// A flag that is set, as an attribute holds it.
inline constexpr std::int64_t yes = 1;

void describe_products(Contribution& contribution);
void describe_arithmetic(Contribution& contribution);
void describe_iamax(Contribution& contribution);
void describe_matrix_vector(Contribution& contribution);
void describe_reductions(Contribution& contribution);
void describe_triangles(Contribution& contribution);
void describe_vectors(Contribution& contribution);
void describe_nrm2(Contribution& contribution);
void describe_transpose(Contribution& contribution);

} // namespace lathe::blas
