# Benchmarks are plain programs in bin/. They measure; no test depends on a time.

lathe_shared_files(bench chain.cl chain.cpp chain.lathe.toml counted.cl launch.cl)

add_library(bench-race STATIC race.cpp gemm_race.cpp launch_race.cpp layer_race.cpp)
target_link_libraries(bench-race PUBLIC lathe-blas lathe-checking fmt::fmt)

function(lathe_race name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PRIVATE")
  add_executable(bench-${name} ${arg_SOURCES})
  target_link_libraries(bench-${name} PRIVATE bench-race ${arg_PRIVATE})
  target_compile_definitions(bench-${name} PRIVATE CL_TARGET_OPENCL_VERSION=120)
  add_dependencies(bench-${name} lathe-modules)
endfunction()

lathe_race(gemm SOURCES gemm.cpp PRIVATE openblas clblast OpenCL::OpenCL)
lathe_race(launch SOURCES launch.cpp PRIVATE OpenCL::OpenCL)
lathe_race(transfers SOURCES transfers.cpp)
lathe_race(pool-shapes SOURCES pool_shapes.cpp)
lathe_race(layers SOURCES layers.cpp PRIVATE ${LATHE_ONEDNN})

# Programs of their own, since one that links NVIDIA's libraries cannot start without them.
if(TARGET CUDA::cublas AND TARGET CUDA::cuda_driver)
  lathe_race(gemm-cuda SOURCES gemm_cuda.cpp PRIVATE CUDA::cublas)
  lathe_race(peaks-cuda SOURCES peaks_cuda.cpp PRIVATE lathe-engine CUDA::cuda_driver)
  add_dependencies(bench-peaks-cuda lathe-worker)
  lathe_race(launch-cuda SOURCES driver_launches.cpp launch_cuda.cpp PRIVATE CUDA::cuda_driver)
endif()
if(TARGET probe-cuda)
  lathe_race(profiler-cuda SOURCES profiler_cuda.cpp)
  lathe_race(tracing-cuda SOURCES driver_launches.cpp tracing_cuda.cpp PRIVATE CUDA::cuda_driver CUDA::cupti)
endif()
if(TARGET nn-cudnn)
  lathe_race(layers-cuda SOURCES layers_cuda.cpp PRIVATE nn-cudnn)
endif()

# The other two benchmarks of tuning are Python scripts, since their peer is a Python package.
add_executable(bench-tuning-search tuning_search.cpp)
target_link_libraries(bench-tuning-search PRIVATE lathe-experiment fmt::fmt Threads::Threads)

add_executable(bench-verdicts verdicts.cpp)
target_link_libraries(bench-verdicts PRIVATE lathe-engine fmt::fmt)
add_dependencies(bench-verdicts lathe-worker)

# The half of ops.py that is Lathe.
add_executable(bench-op-server op_server.cpp)
target_link_libraries(bench-op-server PRIVATE lathe-formats lathe-compute nlohmann_json::nlohmann_json fmt::fmt)
add_dependencies(bench-op-server lathe-modules)
