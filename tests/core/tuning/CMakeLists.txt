lathe_test(tuning SOURCES expression_test.cpp search_test.cpp space_test.cpp PRIVATE lathe-tuning)
