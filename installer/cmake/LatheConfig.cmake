# Gives Lathe::core: every library that needs no Qt, the plugins' typed functions, and their headers.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(fmt)
find_dependency(nlohmann_json)

include("${CMAKE_CURRENT_LIST_DIR}/LatheTargets.cmake")
