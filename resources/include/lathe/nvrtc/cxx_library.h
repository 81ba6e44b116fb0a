// Stands in for the parts of the C++ library that kernels use, with the toolkit's versions of them.
#pragma once

#include "c_library.h"

#if __has_include(<cuda/std/type_traits>)
#include <cuda/std/array>
#include <cuda/std/limits>
#include <cuda/std/tuple>
#include <cuda/std/type_traits>
#include <cuda/std/utility>

namespace std {
using namespace ::cuda::std;
}
#endif
