add_library(test-crashing-icd MODULE crashing_icd.cpp)
set_target_properties(test-crashing-icd PROPERTIES PREFIX "" OUTPUT_NAME crashing-icd
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/modules)

lathe_test(engine
  SOURCES copy_test.cpp failure_test.cpp occupancy_test.cpp peaks_test.cpp
    profile_test.cpp soak_test.cpp tuner_test.cpp verdict_test.cpp worker_test.cpp
  PRIVATE lathe-engine ${CMAKE_DL_LIBS}
  NEEDS lathe-worker test-crashing-module test-stale-module test-crashing-icd)
if(CUDAToolkit_FOUND)
  target_include_directories(test-engine SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS}) # For cuda_occupancy.h.
endif()
