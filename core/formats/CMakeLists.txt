find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(ZLIB REQUIRED)
find_library(LATHE_CSV csv REQUIRED)
# libzip's own CMake package fails without its command-line tools.
find_library(LATHE_ZIP zip REQUIRED)

lathe_library(formats
  SOURCES
    codec.cpp read_options.cpp tensor_file.cpp tensor_summary.cpp npy_file.cpp npy_header.cpp npz_file.cpp raw_file.cpp safetensors_file.cpp
    table_cell.cpp table_file.cpp table_layout.cpp table_rows.cpp jpeg_file.cpp png_file.cpp tiff_file.cpp gzip_file.cpp
  PUBLIC lathe-compute
  PRIVATE PNG::PNG JPEG::JPEG TIFF::TIFF ZLIB::ZLIB ${LATHE_CSV} ${LATHE_ZIP} nlohmann_json::nlohmann_json)
