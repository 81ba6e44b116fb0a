// An experiment's search space, and the edits that change it. Nothing here needs a worker.
#pragma once

#include "project.hpp"
#include "tuning_result.hpp"

namespace lathe {

/// The choices that are not for the tuner to make.
[[nodiscard]] Choices without_parameters(Choices choices, const Experiment& experiment);
/// Without repeats. 1, 1.0 and True differ, as they do for a compiler.
[[nodiscard]] std::vector<expr::Value> distinct(std::vector<expr::Value> values);
/// TOML for a parameter's list of values.
[[nodiscard]] std::string toml_values(const std::vector<expr::Value>& values);

/// The parameters and restrictions, for tuning::Space. A parameter in Choices::values is held at that value, or takes
/// those of a list. `device` gives the `device.*` names. Throws ExperimentError.
[[nodiscard]] tuning::SpaceDefinition space_of(const Project& project, const Choices& choices, const Hardware& device);

/// The space itself. Throws ExperimentError.
[[nodiscard]] tuning::Space make_space(const Project& project, const Choices& choices, const Hardware& device,
                                       const tuning::SpaceLimits& limits = {});

/// The live count. Takes milliseconds for usual spaces and is bounded by `limits`. Throws ExperimentError.
[[nodiscard]] tuning::SpaceSize count_space(const Project& project, const Choices& choices, const Hardware& device,
                                            const tuning::SpaceLimits& limits = {});

/// Something of a kernel's own that could be tuned, and is not a parameter yet.
struct OfferedParameter {
    std::string name;
    std::vector<std::int64_t> values; ///< The present value comes first.
    std::string origin;               ///< "#define in gemm.cl, line 3", "the group size in x".
    std::optional<KeyPath>
        local; ///< For a group size, or a define that sets one: the `local` key that will name the parameter.
    std::vector<std::size_t> axes; ///< Which of its numbers.
    bool define = true;            ///< Whether the compiler sees it.
};

/// The sources' integer #defines, then the group sizes that are plain numbers, for the steps in force on `framework`.
[[nodiscard]] std::vector<OfferedParameter> offered_parameters(const Project& project, std::string_view framework,
                                                               std::string_view variant);
/// The experiment's text with the offer as a parameter. A group size also gets a restriction to the device's limit.
[[nodiscard]] std::string add_parameter(std::string_view text, const OfferedParameter& offer);

/// "Apply best": the experiment's text with the point's values first in their lists, which makes them the defaults.
/// Other values and comments stay, and so do stored results. A parameter that the experiment lacks is passed over.
[[nodiscard]] std::string apply_configuration(const Project& project, const std::vector<tuning::Parameter>& parameters,
                                              const tuning::Point& point, const Hardware& device = {});

} // namespace lathe
