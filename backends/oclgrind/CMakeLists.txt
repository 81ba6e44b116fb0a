# Optional. The module works on Oclgrind's own LLVM objects, so it needs the headers of the LLVM that Oclgrind links.
find_library(LATHE_OCLGRIND_LIBRARY oclgrind-21.10)
find_path(LATHE_OCLGRIND_HEADERS oclgrind/Plugin.h)
find_library(LATHE_LLVM_LIBRARY LLVM-14 HINTS /usr/lib/llvm-14/lib)
find_path(LATHE_LLVM_HEADERS llvm-c/Core.h PATHS /usr/lib/llvm-14/include NO_DEFAULT_PATH)
if(LATHE_OCLGRIND_LIBRARY)
  execute_process(COMMAND ${CMAKE_OBJDUMP} --private-headers ${LATHE_OCLGRIND_LIBRARY} OUTPUT_VARIABLE needs)
endif()
if(NOT (LATHE_OCLGRIND_HEADERS AND LATHE_LLVM_LIBRARY AND LATHE_LLVM_HEADERS AND needs MATCHES "libLLVM-14"))
  message(STATUS "OpenCL kernels cannot be inspected: that needs Oclgrind 21.10 (liboclgrind-dev) and llvm-14-dev")
  return()
endif()

lathe_module(backend-oclgrind
  SOURCES bitcode.cpp oclgrind_backend.cpp simulation.cpp
  PRIVATE ${LATHE_OCLGRIND_LIBRARY} ${LATHE_LLVM_LIBRARY})
target_include_directories(backend-oclgrind SYSTEM PRIVATE ${LATHE_OCLGRIND_HEADERS} ${LATHE_LLVM_HEADERS})
# Oclgrind is built without type information.
target_compile_options(backend-oclgrind PRIVATE -fno-sanitize=vptr)
# Its public calls can only run every group of a launch, on threads of their own, and with its own checks on.
set_source_files_properties(simulation.cpp PROPERTIES COMPILE_OPTIONS "-fno-rtti;-fno-access-control")
