// The part of a tensor that a view shows, as a tensor of its own.
#pragma once

#include "study.hpp"

namespace lathe::ui {

/// Its axes are the arrangement's free ones. Values keep their type and their bits, and errors are f64. Shares the
/// tensor's bytes where it can, and otherwise reads them all, so it belongs on a lane.
[[nodiscard]] HostTensor sliceOf(const Study& study, Aspect aspect);

} // namespace lathe::ui
