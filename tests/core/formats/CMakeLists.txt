find_package(PNG REQUIRED)

lathe_test(formats
  SOURCES exchange_test.cpp npy_file_test.cpp png_file_test.cpp table_test.cpp tensor_file_test.cpp
  PRIVATE lathe-formats lathe-checking PNG::PNG)
