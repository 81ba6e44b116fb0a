lathe_library(authoring
  SOURCES gradient.cpp plans.cpp portable_gemm.cpp portable_kernels.cpp shape_rules.cpp workloads.cpp
  PUBLIC lathe-compute)
lathe_shared_files(.
  kernels/clusters.h kernels/gemm.cl kernels/gemm_cpu.cl kernels/gemm_operands.h kernels/lanes.h kernels/packs.h
  kernels/warps.h)
