lathe_test(base SOURCES directories_test.cpp files_test.cpp process_test.cpp wording_test.cpp)
