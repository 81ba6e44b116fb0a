// Writes an experiment as a standalone C++ program that uses the core.
#pragma once

#include "project.hpp"
#include "run.hpp"

#include <filesystem>

namespace lathe {

/// Writes main.cpp, CMakeLists.txt and copies of the sources and tensor files into `directory`, for the sizes,
/// parameters, variant and devices of `run`, a run of `project` that got as far as launching.
/// Refuses a folder that is not empty. Throws an input or storage Error.
void export_program(const Project& project, const Run& run, const std::filesystem::path& directory);

} // namespace lathe
