# Modules that misbehave, each in a folder of its own for LATHE_PLUGIN_PATH.
foreach(kind crashing stale)
  add_library(test-${kind}-module MODULE ${kind}_module.cpp)
  target_link_libraries(test-${kind}-module PRIVATE lathe-compute)
  set_target_properties(test-${kind}-module PROPERTIES PREFIX "" OUTPUT_NAME backend-${kind}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/modules/${kind})
endforeach()

lathe_test(compute
  SOURCES hardware_test.cpp kernel_test.cpp memory_pool_test.cpp program_cache_test.cpp shared_tensor_test.cpp
    staging_test.cpp tracing_test.cpp
  PRIVATE lathe-compute
  NEEDS lathe-modules)
