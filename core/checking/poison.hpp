// The bit patterns that outputs hold until a kernel writes them.
#pragma once

#include <lathe/compute/queue.hpp>

#include <cstdint>

namespace lathe {

/// One element's worth of bytes. In floating types it is a signalling NaN: reading it spoils a result, and any
/// arithmetic on it changes its bits, so writing it back shows too.
class Poison {
public:
    /// Different `salt`s (up to 31) give different patterns. An integer can equal one by chance, but not two.
    explicit Poison(ElementType type, unsigned salt = 0);

    [[nodiscard]] std::span<const std::byte> bytes() const { return std::as_bytes(std::span(&bits_, 1)).first(size_); }
    [[nodiscard]] bool is(const std::byte* element) const;
    void fill(const Queue& queue, const Buffer& buffer) const;

private:
    std::uint64_t bits_ = 0;
    std::size_t size_;
};

} // namespace lathe
