lathe_test(source SOURCES diagnostic_test.cpp flatten_test.cpp outline_test.cpp PRIVATE lathe-source)
