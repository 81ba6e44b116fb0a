find_library(LATHE_XXHASH xxhash REQUIRED)

lathe_library(base
  SOURCES bytes.cpp directories.cpp error.cpp file_lock.cpp files.cpp host_memory.cpp process.cpp suggestion.cpp
    units.cpp
  PRIVATE ${LATHE_XXHASH} ${CMAKE_DL_LIBS})
set_property(SOURCE directories.cpp PROPERTY COMPILE_DEFINITIONS LATHE_VERSION="${PROJECT_VERSION}")
