find_program(LATHE_LRELEASE lrelease HINTS ${QT6_INSTALL_PREFIX}/${QT6_INSTALL_BINS} REQUIRED)
find_program(LATHE_LUPDATE lupdate HINTS ${QT6_INSTALL_PREFIX}/${QT6_INSTALL_BINS} REQUIRED)

set(folder ${PROJECT_BINARY_DIR}/share/lathe/translations)
file(MAKE_DIRECTORY ${folder})
file(GLOB languages CONFIGURE_DEPENDS lathe_*.ts)
set(compiled)
foreach(language IN LISTS languages)
  cmake_path(GET language STEM name)
  add_custom_command(OUTPUT ${folder}/${name}.qm DEPENDS ${language}
                     COMMAND ${LATHE_LRELEASE} -silent ${language} -qm ${folder}/${name}.qm VERBATIM)
  list(APPEND compiled ${folder}/${name}.qm)
endforeach()
add_custom_target(lathe-translations DEPENDS ${compiled})
add_dependencies(lathe-ui lathe-translations)
install(FILES ${compiled} DESTINATION share/lathe/translations)

# Writes the template for a new language. The tests compare it with what the window shows.
set(extract ${LATHE_LUPDATE} ${PROJECT_SOURCE_DIR}/ui -extensions cpp,hpp -tr-function-alias QT_TR_N_NOOP+=plural
            -locations none -no-obsolete -silent)
add_custom_target(translation-template COMMAND ${extract} -ts ${PROJECT_BINARY_DIR}/lathe.ts VERBATIM)

# Brings each language up to date with the sources. English has only plurals.
list(FILTER languages EXCLUDE REGEX "/lathe_en\\.ts$")
add_custom_target(update-translations
                  COMMAND ${extract} -pluralonly -ts ${CMAKE_CURRENT_SOURCE_DIR}/lathe_en.ts
                  COMMAND ${extract} -ts ${PROJECT_BINARY_DIR}/lathe.ts ${languages} VERBATIM)
