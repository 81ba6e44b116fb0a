lathe_library(inspection
  SOURCES block_trace.cpp focus_recorder.cpp group_sampler.cpp inspection.cpp inspector.cpp inspector_results.cpp
    memory_map.cpp race_detector.cpp warp_requests.cpp wording.cpp
  PUBLIC lathe-checking
  PRIVATE nlohmann_json::nlohmann_json)
