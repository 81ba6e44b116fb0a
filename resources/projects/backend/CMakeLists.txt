cmake_minimum_required(VERSION 3.25)
project(SerialBackend LANGUAGES CXX)

find_package(Lathe 0.1 REQUIRED)

# The file's name, backend-serial.so, names the framework.
add_library(backend-serial MODULE serial.cpp)
set_target_properties(backend-serial PROPERTIES PREFIX "")
target_link_libraries(backend-serial PRIVATE Lathe::core)

add_library(ops.serial MODULE ops.cpp)
set_target_properties(ops.serial PROPERTIES PREFIX "")
target_link_libraries(ops.serial PRIVATE Lathe::core)
