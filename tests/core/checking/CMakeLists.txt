# Wrong on purpose, to show that the conformance suite can fail. It lies apart, so that nothing else loads it.
add_library(faulty-ops MODULE faulty_ops.cpp)
target_link_libraries(faulty-ops PRIVATE lathe-compute)
target_compile_options(faulty-ops PRIVATE ${lathe_test_options})
set_target_properties(faulty-ops PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/faulty-ops)

lathe_test(checking
  SOURCES agreement_test.cpp guard_zones_test.cpp random_tensor_test.cpp self_test_test.cpp
  PRIVATE lathe-checking
  NEEDS lathe-modules faulty-ops)
