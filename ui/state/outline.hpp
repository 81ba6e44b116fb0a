// What can be told of an experiment without a worker: its files, where it can run, and its tensors as they start.
#pragma once

#include "record.hpp"

#include <lathe/experiment/project.hpp>

namespace lathe::ui {

struct Outline {
    /// Nothing when the experiment could not be read.
    std::optional<std::map<std::string, std::string>> sources;
    std::vector<std::string> runnable; ///< The frameworks that can run it.
    /// Those of them that run its first step's own source rather than an override, in the default variant.
    std::vector<std::string> preferred;
    std::vector<Evidence> tensors;
    std::map<std::string, std::vector<std::string>> options; ///< Each parameter's values.
    std::optional<Diagnostic> problem;
    std::vector<Diagnostic> notes; ///< What the readers of its tensor files decided or left out.
};

/// Reads files, so it belongs on a lane. Only `withValues` are there tensors, options and notes; large tensors have no
/// values even so.
[[nodiscard]] Outline makeOutline(const Project& project, const Choices& choices, const HardwareList& hardware,
                                  bool withValues);

/// The device that `selector` names, or else the best of those that the outline prefers.
[[nodiscard]] std::optional<Hardware> pickDevice(const HardwareList& hardware, const std::string& selector,
                                                 const Outline& outline);

} // namespace lathe::ui
