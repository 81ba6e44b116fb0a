// How a kernel's body uses one of its pointers: whether it reads or writes, and how far it reaches.
#pragma once

#include "index_ranges.hpp"

namespace lathe::guessing {

struct BufferUse {
    bool read = false;
    bool written = false;
    bool accumulated = false;      ///< By an atomic.
    bool unclear = false;          ///< Some use could not be followed, so `extent` may be too small.
    double cast_ratio = 1;         ///< 4 when a pointer to float is cast to one to float4.
    Polynomial extent;             ///< One more than the greatest index.
    std::set<std::string> strides; ///< The sizes that its indices are multiplied by.
};

/// Follows `x[i]`, `*x`, `x += n`, `p = x + n`, `p = &x[n]`, casts, atomics, and vloadN and vstoreN.
[[nodiscard]] BufferUse find_use(const std::string& pointer, std::size_t element_size, const Words& body,
                                 IndexRanges& ranges);

} // namespace lathe::guessing
