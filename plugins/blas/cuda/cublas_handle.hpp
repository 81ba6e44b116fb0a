// The cuBLAS handle of a device.
#pragma once

#include <lathe/compute/module.hpp>

#include <cublas_v2.h>

namespace lathe::blas {

/// Calls `routine` with the handle set to the queue's stream. Throws a device Error that names `call` if it fails.
void with_cublas(const Queue& queue, const char* call, const std::function<cublasStatus_t(cublasHandle_t)>& routine);

} // namespace lathe::blas
