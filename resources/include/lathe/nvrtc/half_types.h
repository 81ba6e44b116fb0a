// Stands in for cuBLAS's headers, through which many kernels get their half-precision types.
#pragma once

#include "c_library.h"

#if __has_include(<cuda_fp16.h>)
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif
