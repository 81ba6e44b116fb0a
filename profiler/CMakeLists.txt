find_package(ZLIB REQUIRED)

lathe_library(profiler
  SOURCES clock_fit.cpp comparison.cpp correlation.cpp counters.cpp occupancy.cpp peaks.cpp roofline.cpp
    recorder.cpp sampler.cpp statistics.cpp timeline.cpp timeline_builder.cpp timeline_totals.cpp
    trace_file_reader.cpp trace_file_writer.cpp trace_import.cpp
  PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
