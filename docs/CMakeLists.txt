# The window shows these pages as its help.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.md *.png *.svg *.html)
lathe_shared_files(docs ${files})
