lathe_module(backend-native
  SOURCES cpu_properties.cpp native_backend.cpp native_compiler.cpp
  PRIVATE OpenMP::OpenMP_CXX)
