// CUPTI's statuses as errors.
#pragma once

#include <lathe/base/error.hpp>

#include <cupti_result.h>

namespace lathe::cuda {

/// Throws a device Error that says what the user can do, for the statuses where there is something.
void check(CUptiResult status, const char* call);

} // namespace lathe::cuda

/// Calls a CUPTI function and checks its status.
#define LATHE_CUPTI(function, ...) ::lathe::cuda::check(function(__VA_ARGS__), #function)
