cmake_minimum_required(VERSION 3.25)
project(EveryDevice LANGUAGES CXX)

# With -DLATHE_GIT=URL it builds the core itself. Otherwise it takes an installed Lathe.
set(LATHE_GIT "" CACHE STRING "The URL of Lathe's git repository")
if(LATHE_GIT)
  include(FetchContent)
  FetchContent_Declare(Lathe GIT_REPOSITORY ${LATHE_GIT} GIT_TAG HEAD)
  FetchContent_MakeAvailable(Lathe)
else()
  find_package(Lathe 0.1 REQUIRED)
endif()

add_executable(every-device main.cpp)
target_link_libraries(every-device PRIVATE Lathe::core)
