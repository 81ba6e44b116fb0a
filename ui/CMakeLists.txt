find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Svg)
find_library(LATHE_QSCINTILLA qscintilla2_qt6 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.hpp)
add_library(lathe-ui STATIC ${sources})
lathe_headers(lathe-ui ui)
set_target_properties(lathe-ui PROPERTIES AUTOMOC ON AUTOGEN_ORIGIN_DEPENDS OFF)
target_link_libraries(lathe-ui PUBLIC lathe-engine lathe-lessons Qt6::Widgets ${LATHE_QSCINTILLA} PRIVATE Qt6::Svg)

# Widget code waits on the user, so it is built for a quick compile. Only these loop over elements and pixels.
target_compile_options(lathe-ui PRIVATE -O1)
set_source_files_properties(tensors/line_chart.cpp tensors/peaks.cpp tensors/plot.cpp tensors/raster.cpp
                            tensors/reader.cpp tensors/slice.cpp tensors/statistics.cpp
                            PROPERTIES COMPILE_OPTIONS "-O2;-fopenmp-simd;-fno-trapping-math")
set_source_files_properties(timeline/scene_painting.cpp PROPERTIES COMPILE_OPTIONS -O2)

# The fonts are embedded because a server may have none configured, and then all text is boxes.
set(embedded look/window.qss editor/builtins.tsv report/report.css)
foreach(font Inter-Regular.otf Inter-SemiBold.otf JetBrainsMono-Regular.ttf)
  find_file(LATHE_FONT_${font} ${font} REQUIRED PATHS /usr/share/fonts /usr/local/share/fonts
            PATH_SUFFIXES opentype/inter truetype/jetbrains-mono)
  set_source_files_properties(${LATHE_FONT_${font}} PROPERTIES QT_RESOURCE_ALIAS fonts/${font})
  list(APPEND embedded ${LATHE_FONT_${font}})
endforeach()
file(GLOB icons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
foreach(icon IN LISTS icons)
  cmake_path(GET icon FILENAME name)
  set_source_files_properties(${icon} PROPERTIES QT_RESOURCE_ALIAS icons/${name})
endforeach()
qt_add_resources(lathe-ui window PREFIX /lathe FILES ${embedded} ${icons})

add_subdirectory(translations)
