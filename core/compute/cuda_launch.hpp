// A launch in CUDA's terms, for the CUDA backend and the emulator alike.
#pragma once

#include "driver.hpp"

namespace lathe {

/// Keeps its storage from one launch to the next.
class CudaLaunch {
public:
    /// A launch that names no group size gets one of at most `usual_group` items.
    /// Throws a program Error for a global offset, which CUDA lacks.
    void prepare(const driver::Launch& launch, std::size_t usual_group);

    std::array<std::size_t, 3> groups{};
    std::array<std::size_t, 3> group_size{};
    std::size_t shared_bytes = 0; ///< With the local arguments, which are packed into dynamic shared memory.
    std::vector<void*> values;    ///< A pointer to each argument.

private:
    std::vector<std::uint64_t> words_;
};

} // namespace lathe
