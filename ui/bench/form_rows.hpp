// The experiment as the rows of a form: tensors, sizes, parameters, steps and checks.
#pragma once

#include "../look/form_row.hpp"

namespace lathe::ui {

class Steps;
class Workspace;

[[nodiscard]] std::vector<FormRow> formRowsOf(Workspace& workspace, Steps& steps);

} // namespace lathe::ui
