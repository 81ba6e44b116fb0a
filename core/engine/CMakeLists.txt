file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
lathe_library(engine
  SOURCES ${sources}
  PUBLIC lathe-benchmark lathe-experiment lathe-inspection
  PRIVATE nlohmann_json::nlohmann_json Threads::Threads)
