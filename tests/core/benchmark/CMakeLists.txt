lathe_test(benchmark
  SOURCES comparing_test.cpp measuring_test.cpp result_test.cpp
  PRIVATE lathe-engine
  NEEDS lathe-worker)
