// Breaks a report into pages.
#pragma once

#include "page.hpp"
#include "report.hpp"

namespace lathe::ui {

/// A heading stays with what follows it, a figure with its caption, and a table's header is repeated on each page.
[[nodiscard]] Pages paginate(const Report& report, Paper paper);

} // namespace lathe::ui
