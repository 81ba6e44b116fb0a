// Turns a T1 file's KernelSpecification into an experiment's sizes, tensors, step and checks.
#pragma once

#include "../project.hpp"
#include "json_file.hpp"

#include <lathe/tuning/space.hpp>

namespace lathe::interchange {

/// Appends to `project.text`, and adds to `project.unsaved`. Throws an input Error that names the place.
void add_t1_kernel(const Json& kernel, const tuning::SpaceDefinition& space, Project& project);

} // namespace lathe::interchange
