find_package(Boost REQUIRED)

lathe_library(benchmark
  SOURCES comparing.cpp plan.cpp result.cpp result_file.cpp stopping.cpp store.cpp wording.cpp
  PUBLIC lathe-experiment
  PRIVATE Boost::headers nlohmann_json::nlohmann_json)
