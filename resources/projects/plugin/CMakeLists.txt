cmake_minimum_required(VERSION 3.25)
project(LeakyRelu LANGUAGES CXX)

find_package(Lathe 0.1 REQUIRED)
find_package(OpenMP REQUIRED)

add_library(leaky_relu MODULE leaky_relu.cpp)
target_link_libraries(leaky_relu PRIVATE Lathe::core OpenMP::OpenMP_CXX)
target_compile_definitions(leaky_relu PRIVATE KERNEL_FILE="${CMAKE_CURRENT_SOURCE_DIR}/leaky_relu.cl")
