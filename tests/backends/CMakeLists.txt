lathe_test(backends
  SOURCES compiler_test.cpp emulator_test.cpp found_sources_test.cpp
  PRIVATE lathe-engine lathe-opencl
  NEEDS lathe-worker)

if(TARGET lathe-counter-plan)
  target_sources(test-backends PRIVATE counter_plan_test.cpp)
  target_link_libraries(test-backends PRIVATE lathe-counter-plan)
endif()
