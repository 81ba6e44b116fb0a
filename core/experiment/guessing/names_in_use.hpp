// Finds the sizes, parameters and tensors that an experiment needs.
#pragma once

#include "../experiment.hpp"

#include <set>

namespace lathe::guessing {

/// Those that its steps, checks, restrictions, parameters and sweep mention, and all that those mention in turn.
[[nodiscard]] std::set<std::string> names_in_use(const Experiment& experiment);

} // namespace lathe::guessing
