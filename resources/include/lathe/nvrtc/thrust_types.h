// Stands in for <thrust/pair.h> and <thrust/tuple.h>.
#pragma once

#include "c_library.h"

#include <cuda/std/tuple>
#include <cuda/std/utility>

namespace thrust {
using ::cuda::std::pair, ::cuda::std::make_pair;
using ::cuda::std::tuple, ::cuda::std::make_tuple, ::cuda::std::tie, ::cuda::std::get;
} // namespace thrust
