// The rows of the form for an experiment's steps. Of several steps, each has a line, and the selected one its fields.
#pragma once

#include "../look/form_row.hpp"

namespace lathe::ui {

class Steps;
class Workspace;

[[nodiscard]] std::vector<FormRow> stepRowsOf(Workspace& workspace, Steps& steps);

} // namespace lathe::ui
