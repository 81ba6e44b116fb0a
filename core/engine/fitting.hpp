// Completes the experiment of a bare kernel, which takes compiling it to learn its signature.
#pragma once

#include "engine.hpp"

namespace lathe {

using CompileProject = std::function<Run(const Project&, const Choices&)>;

/// Whether a kernel step has no arguments yet.
[[nodiscard]] bool needs_fitting(const Experiment& experiment, const Choices& choices);

/// Compiles such a project. A chosen value that the experiment does not know becomes a parameter in `project` if
/// the source treats its name as a macro. The other unknown ones are held back: they may name sizes that
/// fit_steps() is about to add.
[[nodiscard]] Run compile_for_fitting(Project& project, const Choices& choices, const CompileProject& compile);

/// Gives those steps their guesses, from a successful compile_for_fitting(). Returns notes on what was chosen.
[[nodiscard]] std::vector<Diagnostic> fit_steps(Project& project, const Run& compiled);

} // namespace lathe
