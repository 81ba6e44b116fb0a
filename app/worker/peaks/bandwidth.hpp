// Measures how fast a device moves bytes: within its memory and caches, and to and from the host.
#pragma once

#include "rig.hpp"

namespace lathe::worker {

class MemoryProbe {
public:
    /// Allocates two large buffers, and fills one with random words.
    explicit MemoryProbe(Rig& rig);

    [[nodiscard]] Figure peak();
    /// From a size that any cache holds up to one that none does.
    [[nodiscard]] std::vector<BandwidthSample> by_size();

private:
    enum class Pattern : std::uint8_t { copy, driver_copy, update, read };

    /// Bytes a second, on the first `bytes` of a buffer, or of both for a copy. Checks the result.
    [[nodiscard]] double rate(Pattern pattern, std::size_t bytes, double budget_ms);
    [[nodiscard]] Event sum(const Buffer& words, std::size_t bytes);
    /// What the last sum() came to.
    [[nodiscard]] std::uint32_t total(std::size_t bytes) const;
    [[nodiscard]] std::uint32_t source_total(std::size_t bytes) const;

    Rig& rig_;
    HostTensor block_;
    Buffer source_;
    Buffer target_;
    Buffer sums_;
};

/// Peak::upload or Peak::download.
[[nodiscard]] Figure measure_transfer(const Rig& rig, Peak direction);

} // namespace lathe::worker
