lathe_library(lessons
  SOURCES catalog.cpp counts.cpp grading.cpp lesson.cpp lesson_file.cpp progress.cpp submissions.cpp work.cpp
  PUBLIC lathe-engine
  PRIVATE nlohmann_json::nlohmann_json Threads::Threads)
# It waits on compilers and workers, so it is built for a quick compile.
target_compile_options(lathe-lessons PRIVATE -O0)
