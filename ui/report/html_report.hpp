// A report as one HTML file, which holds its charts and uses neither scripts nor the network.
#pragma once

#include "report.hpp"

namespace lathe::ui {

[[nodiscard]] QByteArray reportAsHtml(const Report& report);

} // namespace lathe::ui
