// A search space and the settings of its search, as the rows of a form.
#pragma once

#include "../look/form_row.hpp"

namespace lathe::ui {

class Tuning;
class Workspace;

[[nodiscard]] std::vector<FormRow> spaceRowsOf(Workspace& workspace, Tuning& tuning);

} // namespace lathe::ui
