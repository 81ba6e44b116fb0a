lathe_test(plugins
  SOURCES blas_test.cpp choices_test.cpp conformance_test.cpp huge_test.cpp layers_test.cpp nn_test.cpp
    routines_test.cpp
  PRIVATE lathe-blas lathe-nn lathe-checking nlohmann_json::nlohmann_json
  NEEDS lathe-modules)

find_library(LATHE_ONNX_PROTO onnx_proto REQUIRED)
find_library(LATHE_PROTOBUF protobuf REQUIRED)
lathe_test(onnx SOURCES onnx_test.cpp PRIVATE lathe-checking ${LATHE_ONNX_PROTO} ${LATHE_PROTOBUF} NEEDS lathe-modules)
target_compile_definitions(test-onnx PRIVATE ONNX_API=)

add_executable(op-page op_page.cpp)
target_link_libraries(op-page PRIVATE lathe-compute fmt::fmt)
target_compile_options(op-page PRIVATE ${lathe_test_options})
set_target_properties(op-page PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(op-page lathe-modules)
add_test(NAME plugins.reference_page COMMAND op-page ${PROJECT_SOURCE_DIR}/docs/op-reference.md)
set_tests_properties(plugins.reference_page PROPERTIES SKIP_RETURN_CODE 77)
