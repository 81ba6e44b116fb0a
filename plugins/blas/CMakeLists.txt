add_library(lathe-blas INTERFACE)
lathe_headers(lathe-blas blas)
target_link_libraries(lathe-blas INTERFACE lathe-compute)

lathe_shared_files(.
  kernels/arithmetic.cl kernels/gbmv.cl kernels/ger.cl kernels/iamax.cl kernels/nrm2.cl kernels/reduce.cl
  kernels/transpose.cl kernels/trsm.cl kernels/vectors.cl)

# What the descriptions and every library's module work from.
add_library(blas-layouts STATIC
  layouts/broadcasting.cpp layouts/matrix_calls.cpp layouts/permutation.cpp layouts/product.cpp layouts/product_plan.cpp
  layouts/reduction.cpp layouts/routines.cpp)
target_include_directories(blas-layouts PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(blas-layouts PUBLIC lathe-authoring PRIVATE fmt::fmt)

lathe_module(blas
  SOURCES
    ops/arithmetic.cpp ops/iamax.cpp ops/matrix_vector.cpp ops/module.cpp ops/nrm2.cpp ops/products.cpp
    ops/reductions.cpp ops/references.cpp ops/sum_references.cpp ops/transpose.cpp ops/triangles.cpp ops/vectors.cpp
  PRIVATE blas-layouts Eigen3::Eigen OpenMP::OpenMP_CXX)

find_library(LATHE_OPENBLAS openblas REQUIRED)
find_path(LATHE_CBLAS_INCLUDE cblas.h PATH_SUFFIXES openblas REQUIRED)
add_library(openblas INTERFACE)
target_link_libraries(openblas INTERFACE ${LATHE_OPENBLAS})
# OpenBLAS has work buffers for a limited number of callers at once.
target_compile_definitions(openblas INTERFACE LATHE_OPENBLAS_CALLERS=32)
target_include_directories(openblas SYSTEM INTERFACE ${LATHE_CBLAS_INCLUDE})
lathe_native_module(blas.native
  SOURCES
    native/elementwise.cpp native/module.cpp native/nrm2.cpp native/openblas.cpp native/openblas_routines.cpp
    native/reductions.cpp native/transpose.cpp native/widened.cpp
  PRIVATE blas-layouts openblas)

find_package(CLBlast REQUIRED GLOBAL)
lathe_module(blas.opencl SOURCES opencl/clblast.cpp PRIVATE blas-layouts clblast OpenCL::OpenCL)
target_compile_definitions(blas.opencl PRIVATE CL_TARGET_OPENCL_VERSION=120)

if(TARGET CUDA::cublas)
  add_library(blas-cublas STATIC cuda/cublas_handle.cpp)
  target_include_directories(blas-cublas INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(blas-cublas PUBLIC lathe-compute CUDA::cublas)
  lathe_module(blas.cuda SOURCES cuda/module.cpp cuda/products.cpp cuda/routines.cpp PRIVATE blas-layouts blas-cublas)
endif()
