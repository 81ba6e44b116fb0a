find_package(Boost REQUIRED COMPONENTS context)

lathe_module(backend-emulator
  SOURCES block_runner.cpp debug_info.cpp emulator_backend.cpp emulator_compiler.cpp emulator_program.cpp variables.cpp
  PRIVATE Boost::context OpenMP::OpenMP_CXX)
target_include_directories(backend-emulator PRIVATE ${PROJECT_SOURCE_DIR}/resources/include)
if(LATHE_SANITIZE MATCHES thread)
  # g++ warns that the sanitizer does not follow fences. These are for kernels, which it does not see either.
  target_compile_options(backend-emulator PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
endif()
