find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# Tests wait on compilers and drivers rather than on their own code, so they are built for a quick compile.
set(lathe_test_options -O0)

add_library(lathe-test-support STATIC support/main.cpp support/sandbox.cpp)
# In an object of its own, main() is left out of the programs that have theirs.
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(lathe-test-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(lathe-test-support PRIVATE LATHE_TESTS_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(lathe-test-support PUBLIC ${lathe_test_options})
target_link_libraries(lathe-test-support PUBLIC lathe-base GTest::gmock GTest::gtest rapidcheck fmt::fmt)

include(GoogleTest)

# One GoogleTest program, test-NAME, with a CTest entry for each of its tests.
function(lathe_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PRIVATE;NEEDS")
  add_executable(test-${name} ${arg_SOURCES})
  target_link_libraries(test-${name} PRIVATE lathe-test-support ${arg_PRIVATE})
  set_target_properties(test-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  if(arg_NEEDS)
    add_dependencies(test-${name} ${arg_NEEDS})
  endif()
  # .ci/full runs the slow ones.
  gtest_discover_tests(test-${name} TEST_PREFIX ${name}. TEST_FILTER -*DISABLED_Slow* DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)
endfunction()

# Every folder here that has a CMakeLists.txt mirrors the product's folder of the same name.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt core/*/CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
