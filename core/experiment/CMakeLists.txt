find_package(tomlplusplus REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)

lathe_library(experiment
  SOURCES
    experiment.cpp experiment_parser.cpp step_parser.cpp toml_document.cpp toml_field.cpp type_names.cpp
    experiment_edit.cpp step_edit.cpp toml_text.cpp project.cpp
    instance.cpp bindings.cpp fill.cpp kernel_step.cpp lazy_array.cpp array_functions.cpp tensor_expression.cpp
    op_step.cpp op_experiment.cpp
    run.cpp run_json.cpp run_store.cpp blob_store.cpp sqlite.cpp verdict.cpp
    explanation.cpp peak_store.cpp
    tuning_result.cpp tuning_space.cpp tuning_edit.cpp tuning_final.cpp tuning_key.cpp tuning_store.cpp
    interchange/json_file.cpp interchange/recording.cpp interchange/result_export.cpp interchange/t1_file.cpp
    interchange/t1_kernel.cpp
    program_export.cpp cpp_text.cpp
    guess.cpp guessing/body_outline.cpp guessing/buffer_use.cpp guessing/fit_step.cpp guessing/group_guess.cpp
    guessing/index_ranges.cpp guessing/kernel_text.cpp guessing/names_in_use.cpp guessing/polynomial.cpp
    guessing/problem_guess.cpp guessing/scalar_names.cpp guessing/size_terms.cpp guessing/step_guess.cpp
    guessing/words.cpp
  PUBLIC lathe-checking lathe-formats lathe-tuning
  PRIVATE tomlplusplus::tomlplusplus SQLite::SQLite3 ZLIB::ZLIB nlohmann_json::nlohmann_json)
