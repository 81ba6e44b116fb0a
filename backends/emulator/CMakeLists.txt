find_package(Boost REQUIRED COMPONENTS context)

lathe_module(backend-emulator
  SOURCES block_runner.cpp debug_info.cpp emulator_backend.cpp emulator_compiler.cpp emulator_program.cpp variables.cpp
  PRIVATE Boost::context OpenMP::OpenMP_CXX)
target_include_directories(backend-emulator PRIVATE ${PROJECT_SOURCE_DIR}/resources/include)
