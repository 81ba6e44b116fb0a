// Large transfers between a GPU and ordinary host memory. A driver copies such memory through a pinned buffer of its
// own, on one thread, which is far slower than the link. Here several threads copy while the link carries other pieces.
#pragma once

#include "copiers.hpp"
#include "driver.hpp"

#include <mutex>

namespace lathe::detail {

class Staging {
public:
    static constexpr std::size_t usual_piece_bytes = std::size_t{8} << 20U;
    static constexpr std::size_t slots = 4;
    /// Below this, pinning the slots and starting the threads would cost more than they save.
    static constexpr std::size_t least_bytes = slots * usual_piece_bytes;

    explicit Staging(driver::Device& device, std::size_t piece_bytes = usual_piece_bytes);

    /// Return when the transfer, which is not empty, is done.
    void write(driver::Queue& queue, driver::Memory& to, std::size_t offset, std::span<const std::byte> from);
    void read(driver::Queue& queue, const driver::Memory& from, std::size_t offset, std::span<std::byte> to);

private:
    /// Where the bytes from `start` of a transfer of `total` pass through, up to the end of their piece.
    [[nodiscard]] std::span<std::byte> passage(std::size_t start, std::size_t total) const;

    std::size_t piece_bytes_;
    std::shared_ptr<std::byte> pinned_;
    std::mutex mutex_;
    Copiers copiers_;
};

} // namespace lathe::detail
