// Keeps released memory for the next allocation of the same size. Not for use outside this library.
#pragma once

#include "driver.hpp"

#include <list>
#include <mutex>

namespace lathe::detail {

/// Commands may still be at work on a released block. That does no harm while one in-order queue has them all, since
/// the next owner's commands come after. So nothing is kept while the device has another queue.
class MemoryPool {
public:
    /// At most `capacity` bytes lie idle.
    explicit MemoryPool(std::size_t capacity) : capacity_(capacity) {}

    /// Null when no idle block fits exactly.
    [[nodiscard]] std::unique_ptr<driver::Memory> take(std::size_t bytes, KernelAccess access);
    void give_back(std::unique_ptr<driver::Memory> memory, std::size_t bytes, KernelAccess access);
    /// False when there was nothing to free.
    bool clear();

    /// True when an earlier owner's commands may be pending, so that the default queue has to finish first.
    [[nodiscard]] bool add_queue();
    /// For a queue that has finished.
    void remove_queue();

private:
    struct Block {
        std::unique_ptr<driver::Memory> memory;
        std::size_t bytes;
        KernelAccess access;
    };

    std::size_t capacity_;
    std::mutex mutex_;
    std::list<Block> idle_; ///< The latest first.
    std::size_t idle_bytes_ = 0;
    std::size_t other_queues_ = 0;
    bool has_kept_ = false;
};

} // namespace lathe::detail
