# The driver and NVRTC are separate modules: compiling needs no GPU, and running a binary needs no compiler.
lathe_module(backend-cuda
  SOURCES api.cpp cuda_backend.cpp cuda_program.cpp cuda_queue.cpp device_properties.cpp disassembly.cpp
  PRIVATE CUDA::cuda_driver)

lathe_module(compiler-cuda
  SOURCES disassembly.cpp host_headers.cpp nvrtc_build.cpp nvrtc_compiler.cpp nvrtc_program.cpp ptx.cpp
    ptx_assembler.cpp
  PRIVATE CUDA::nvrtc ${CMAKE_DL_LIBS})

# Without this, CMake would put the toolkit's stubs folder into the run-time search path, and the stub of libcuda
# would hide the real driver.
set_target_properties(backend-cuda PROPERTIES BUILD_WITH_INSTALL_RPATH ON)

# CUPTI is a third module, so that running needs none. Its Range Profiler and its records of copies date from 12.8.
if(TARGET CUDA::cupti AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
  add_library(lathe-counter-plan STATIC probe/counter_plan.cpp probe/cupti_api.cpp)
  target_link_libraries(lathe-counter-plan PUBLIC lathe-base lathe-profiler CUDA::cupti)
  lathe_module(probe-cuda
    SOURCES api.cpp probe/activity_log.cpp probe/cupti_probe.cpp probe/range_session.cpp
    PRIVATE lathe-counter-plan CUDA::cuda_driver)
  set_target_properties(probe-cuda PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
endif()
