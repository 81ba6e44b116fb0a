file(GLOB_RECURSE sources CONFIGURE_DEPENDS worker/*.cpp)
list(FILTER sources EXCLUDE REGEX "/probes\\.cpp$") # A kernel, compiled when it is used.
add_executable(lathe-worker ${sources})
file(GLOB kernels CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} worker/*.cl worker/*/*.cl)
lathe_shared_files(kernels ${kernels} worker/peaks/probes.cpp)
target_link_libraries(lathe-worker PRIVATE lathe-engine nlohmann_json::nlohmann_json fmt::fmt Threads::Threads)
add_dependencies(lathe-worker lathe-modules)
if(LATHE_SANITIZE MATCHES thread)
  # g++ warns that the sanitizer does not follow fences. These are for kernels, which it does not see either.
  target_compile_options(lathe-worker PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
endif()
install(TARGETS lathe-worker RUNTIME DESTINATION bin)

if(LATHE_WINDOW)
  find_package(CLI11 REQUIRED)
  find_package(Qt6 REQUIRED COMPONENTS Widgets Svg)
  file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
  add_executable(lathe main.cpp ${sources})
  target_link_libraries(lathe PRIVATE lathe-engine lathe-ui CLI11::CLI11 nlohmann_json::nlohmann_json fmt::fmt)
  # The command line waits on a worker; optimising CLI11 and JSON code would only slow the build.
  target_compile_options(lathe PRIVATE -O0)
  add_dependencies(lathe lathe-worker)
  install(TARGETS lathe RUNTIME DESTINATION bin)
endif()
