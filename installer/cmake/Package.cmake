# The CMake package: find_package(Lathe) gives Lathe::core, from an installation or straight from the build folder.
# Included once every library has been declared.

include(CMakePackageConfigHelpers)

get_property(libraries GLOBAL PROPERTY LATHE_PUBLIC_LIBRARIES)
add_library(lathe-core INTERFACE)
add_library(Lathe::core ALIAS lathe-core)
target_link_libraries(lathe-core INTERFACE ${libraries})
target_compile_features(lathe-core INTERFACE cxx_std_20)
add_dependencies(lathe-core lathe-modules)
set_target_properties(lathe-core PROPERTIES EXPORT_NAME core)
install(TARGETS lathe-core EXPORT LatheTargets)

set(package lib/cmake/Lathe)
set(built ${PROJECT_BINARY_DIR}/${package})
configure_file(${CMAKE_CURRENT_LIST_DIR}/LatheConfig.cmake ${built}/LatheConfig.cmake COPYONLY)
write_basic_package_version_file(${built}/LatheConfigVersion.cmake COMPATIBILITY SameMinorVersion)
export(EXPORT LatheTargets NAMESPACE Lathe:: FILE ${built}/LatheTargets.cmake)
install(EXPORT LatheTargets NAMESPACE Lathe:: DESTINATION ${package})
install(FILES ${built}/LatheConfig.cmake ${built}/LatheConfigVersion.cmake DESTINATION ${package})
