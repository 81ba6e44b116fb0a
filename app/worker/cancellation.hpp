// How large an op's rounding errors may be when its terms cancel, so that its results say nothing of their size.
#pragma once

#include "expectation.hpp"

namespace lathe::worker {

/// For a `reference(y)` check with default tolerances: raises `atol` to the change that the reference typically
/// undergoes when every input is off by up to `rtol`. Tells whether that was a rise. It costs two more references.
bool allow_for_cancellation(const Stage& stage, const Check& check, const TensorSet& tensors, Expectation& expected);

} // namespace lathe::worker
