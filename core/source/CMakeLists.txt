lathe_library(source
  SOURCES declaration.cpp diagnostic.cpp flatten.cpp function_outline.cpp host_code.cpp include.cpp
    option_files.cpp source.cpp template_instances.cpp token.cpp variable.cpp
  PUBLIC lathe-base)
