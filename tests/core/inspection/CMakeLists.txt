lathe_test(inspection
  SOURCES focus_test.cpp inspector_test.cpp
  PRIVATE lathe-engine
  NEEDS lathe-worker)
