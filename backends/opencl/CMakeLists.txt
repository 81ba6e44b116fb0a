# Status names and handles, for the backend and for the plugins that call OpenCL libraries.
add_library(lathe-opencl STATIC api.cpp)
lathe_headers(lathe-opencl opencl)
target_compile_definitions(lathe-opencl PUBLIC CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_link_libraries(lathe-opencl PUBLIC lathe-base OpenCL::OpenCL PRIVATE fmt::fmt)

lathe_module(backend-opencl
  SOURCES device_properties.cpp opencl_backend.cpp opencl_program.cpp opencl_queue.cpp opencl_signature.cpp platforms.cpp
    queue_log.cpp
  PRIVATE lathe-opencl ${CMAKE_DL_LIBS})
