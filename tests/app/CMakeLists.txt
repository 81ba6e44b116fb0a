if(LATHE_WINDOW)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  lathe_test(command-line SOURCES ${sources} PRIVATE lathe-formats nlohmann_json::nlohmann_json NEEDS lathe)
endif()
