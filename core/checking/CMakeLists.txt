lathe_library(checking
  SOURCES agreement.cpp case_inputs.cpp core_cases.cpp finite_differences.cpp
    guard_zones.cpp op_cases.cpp poison.cpp random_tensor.cpp self_test.cpp
  PUBLIC lathe-compute)
set_property(SOURCE agreement.cpp PROPERTY COMPILE_OPTIONS -fopenmp-simd -fno-trapping-math)
# A fused multiply-add would make a seed's values depend on the processor.
set_property(SOURCE random_tensor.cpp PROPERTY COMPILE_OPTIONS -ffp-contract=off)
lathe_shared_files(. kernels/self_test.cl kernels/self_test.cpp)
