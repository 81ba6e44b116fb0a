// Parses an experiment, and resolves its overrides.
#include "fuzz.hpp"

#include <lathe/experiment/experiment.hpp>

void lathe::fuzz::try_input(std::string_view input) {
    const Experiment experiment = parse_experiment(input, "a.lathe.toml");
    require(!experiment.steps.empty(), "an experiment has a step");
    require(experiment.tensor_names().size() >= experiment.tensors.size(), "every tensor has a name");
    for (const std::string& variant : experiment.variants()) {
        static_cast<void>(experiment.steps.front().effective("opencl", variant));
    }
}
