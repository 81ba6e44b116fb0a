lathe_test(lessons
  SOURCES format_test.cpp grading_test.cpp
  PRIVATE lathe-lessons
  NEEDS lathe-worker)
