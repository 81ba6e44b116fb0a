// Each function adds implementations for the CPU.
#pragma once

#include <lathe/compute/module.hpp>

namespace lathe::blas {

void add_openblas(Contribution& contribution);
void add_openblas_routines(Contribution& contribution);
void add_widened_products(Contribution& contribution);
void add_native_elementwise(Contribution& contribution);
void add_native_reductions(Contribution& contribution);
void add_native_nrm2(Contribution& contribution);
void add_native_transpose(Contribution& contribution);

} // namespace lathe::blas
