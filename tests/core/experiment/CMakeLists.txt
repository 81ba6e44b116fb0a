lathe_test(experiment
  SOURCES experiment_edit_test.cpp experiment_parser_test.cpp guess_test.cpp instance_test.cpp project_test.cpp
          reference_test.cpp run_store_test.cpp step_edit_test.cpp tuning_files_test.cpp tuning_test.cpp
  PRIVATE lathe-experiment
  NEEDS lathe-modules)

# These run what was guessed or exported.
lathe_test(experiment-runs
  SOURCES guess_run_test.cpp program_export_test.cpp
  PRIVATE lathe-engine
  NEEDS lathe-worker)
target_compile_definitions(test-experiment-runs PRIVATE
  LATHE_CMAKE="${CMAKE_COMMAND}" LATHE_CMAKE_GENERATOR="${CMAKE_GENERATOR}" LATHE_SANITIZE="${LATHE_SANITIZE}")
