find_package(ZLIB REQUIRED)

lathe_test(profiler
  SOURCES comparison_test.cpp device_log_test.cpp recorder_test.cpp roofline_test.cpp sampler_test.cpp
          statistics_test.cpp timeline_test.cpp trace_file_test.cpp
  PRIVATE lathe-profiler nlohmann_json::nlohmann_json Threads::Threads ZLIB::ZLIB)
