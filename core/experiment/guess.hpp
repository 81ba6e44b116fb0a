// Makes an experiment for a bare kernel from its signature, so that it runs with no set-up.
#pragma once

#include "experiment.hpp"

#include <lathe/compute/hardware.hpp>
#include <lathe/compute/signature.hpp>
#include <lathe/source/source.hpp>

#include <string>

namespace lathe {

/// The text of an experiment that has `source_path` as its one step, and nothing else yet.
[[nodiscard]] std::string bare_experiment(const std::string& source_path);

/// Whether a kernel step has still to be given its arguments by fit_step().
[[nodiscard]] bool needs_guess(const StepKeys& keys);

struct StepFit {
    std::size_t step = 0;
    std::string framework; ///< With the variant, chooses the overrides that are in force.
    std::string variant;
    const Source* source = nullptr; ///< Gives hints: which dimensions the kernel asks for, a struct's fields.
    const KernelInfo* kernel = nullptr;
    /// The signature that the step's present arguments were written for; null when it has none.
    const KernelInfo* previous = nullptr;
};

/// Rewrites an experiment's text so that a step fits its kernel. Parameters that `previous` also has, by name and
/// kind, keep their arguments and tensors. The others get guesses, and so does the geometry if there is none.
/// Returns the text unchanged when it fits already.
[[nodiscard]] std::string fit_step(const std::string& text, const StepFit& fit);

/// The language that pasted text is in.
[[nodiscard]] Language guess_language(std::string_view text);

} // namespace lathe
