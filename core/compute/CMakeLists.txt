lathe_library(compute
  SOURCES
    access_observer.cpp backend.cpp buffer.cpp compilation.cpp compute_json.cpp copiers.cpp cuda_launch.cpp
    cxx_compiler.cpp cxx_signature.cpp device.cpp device_host.cpp element_type.cpp hardware.cpp
    host_driver.cpp host_tensor.cpp kernel.cpp kernel_arguments.cpp knobs.cpp launch_limits.cpp listing.cpp
    memory_pool.cpp module_loader.cpp op.cpp op_choices.cpp op_plan.cpp probe.cpp program.cpp program_cache.cpp queue.cpp
    shape.cpp shared_tensor.cpp signature.cpp staging.cpp
  PUBLIC lathe-source lathe-profiler
  PRIVATE Eigen3::Eigen nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
set_property(SOURCE element_type.cpp PROPERTY COMPILE_OPTIONS -O3)
