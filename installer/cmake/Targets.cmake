# How Lathe's targets are declared. The build tree has the layout of an installation (bin/, lib/, lib/lathe/,
# share/lathe/), so programs find their parts the same way in both.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib;$ORIGIN/..")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # The CUDA toolkit's libraries are outside the loader's own path.
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

find_program(LATHE_CCACHE ccache)
if(LATHE_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${LATHE_CCACHE})
endif()

# Designated initialisers leave the other members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wnon-virtual-dtor
                    -Wno-missing-field-initializers -fno-semantic-interposition)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # g++ 12 reports overlapping copies inside std::string's own operator+ (GCC bug 105329).
  add_compile_options(-Wno-restrict)
endif()
if(LATHE_WERROR)
  add_compile_options(-Werror)
endif()
if(LATHE_SANITIZE)
  add_compile_options(-fsanitize=${LATHE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${LATHE_SANITIZE})
endif()

# Makes the current folder's headers <lathe/PREFIX/...> for TARGET and for what links it, and for nothing else.
# In profiler/, core/ and plugins/, it also installs TARGET and those headers as a part of Lathe::core.
function(lathe_headers target prefix)
  set(root ${PROJECT_BINARY_DIR}/include/${prefix})
  file(MAKE_DIRECTORY ${root}/lathe)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/lathe/${prefix} SYMBOLIC)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "INTERFACE_LIBRARY")
    target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${root}>)
  else()
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${root}>)
  endif()

  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  if(folder MATCHES "^(profiler|core|plugins)(/|$)")
    file(GLOB headers CONFIGURE_DEPENDS *.hpp)
    install(FILES ${headers} DESTINATION include/lathe/${prefix})
    install(TARGETS ${target} EXPORT LatheTargets LIBRARY DESTINATION lib INCLUDES DESTINATION include)
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${prefix})
    set_property(GLOBAL APPEND PROPERTY LATHE_PUBLIC_LIBRARIES ${target})
  elseif(type STREQUAL "SHARED_LIBRARY")
    install(TARGETS ${target} LIBRARY DESTINATION lib)
  endif()
endfunction()

# A shared library lathe-NAME whose headers are <lathe/NAME/...>.
function(lathe_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(lathe-${name} SHARED ${arg_SOURCES})
  lathe_headers(lathe-${name} ${name})
  target_link_libraries(lathe-${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE} fmt::fmt)
endfunction()

# A loadable module lib/lathe/NAME.so. The name says when it loads: see core/compute/module.hpp.
add_custom_target(lathe-modules)
function(lathe_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PRIVATE")
  add_library(${name} MODULE ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE lathe-compute fmt::fmt ${arg_PRIVATE})
  target_link_options(${name} PRIVATE LINKER:--no-undefined)
  set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lathe)
  add_dependencies(lathe-modules ${name})
  install(TARGETS ${name} LIBRARY DESTINATION lib/lathe)
endfunction()

# Copies files of the current folder to share/lathe/FOLDER, where lathe::shared_directory() finds them.
function(lathe_shared_files folder)
  foreach(file IN LISTS ARGN)
    configure_file(${file} ${PROJECT_BINARY_DIR}/share/lathe/${folder}/${file} COPYONLY)
    cmake_path(GET file PARENT_PATH parent)
    install(FILES ${file} DESTINATION share/lathe/${folder}/${parent})
  endforeach()
endfunction()
