// The parts of the cuBLAS module.
#pragma once

#include <lathe/compute/module.hpp>

namespace lathe::blas {

void add_cublas_products(Contribution& contribution);
void add_cublas_routines(Contribution& contribution);

} // namespace lathe::blas
