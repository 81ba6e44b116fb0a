if(NOT LATHE_WINDOW)
  return()
endif()
find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Test)

add_library(lathe-window-driver STATIC driver.cpp)
target_link_libraries(lathe-window-driver PUBLIC lathe-ui lathe-test-support Qt6::Test)
add_dependencies(lathe-window-driver lathe-modules)

# One program holds every suite, since each link against the window is slow. Its first argument names the suite.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(TRANSFORM files REPLACE "_test\\.cpp$" "" OUTPUT_VARIABLE suites)
add_executable(test-ui main.cpp ${files})
target_link_libraries(test-ui PRIVATE lathe-window-driver)
target_compile_definitions(test-ui PRIVATE LATHE_LRELEASE="${LATHE_LRELEASE}"
                           LATHE_TRANSLATION_TEMPLATE="${PROJECT_BINARY_DIR}/lathe.ts")
set_target_properties(test-ui PROPERTIES AUTOMOC ON AUTOGEN_ORIGIN_DEPENDS OFF
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
foreach(suite IN LISTS suites)
  add_test(NAME ui.${suite} COMMAND test-ui ${suite})
  set_tests_properties(ui.${suite} PROPERTIES TIMEOUT 600)
endforeach()

add_executable(bench-edit-loop ../bench/edit_loop.cpp)
target_link_libraries(bench-edit-loop PRIVATE lathe-window-driver)
add_executable(bench-timeline ../bench/timeline.cpp)
target_link_libraries(bench-timeline PRIVATE lathe-ui fmt::fmt)

add_executable(bench-tensor-viewer ../bench/tensor_viewer.cpp)
target_link_libraries(bench-tensor-viewer PRIVATE lathe-ui lathe-test-support)

add_dependencies(test-ui lathe-worker faulty-ops translation-template)
add_dependencies(bench-edit-loop lathe-worker)
