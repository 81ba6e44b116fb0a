#include "memory_pool.hpp"

#include <algorithm>
#include <utility>

namespace lathe::detail {

std::unique_ptr<driver::Memory> MemoryPool::take(std::size_t bytes, KernelAccess access) {
    const std::scoped_lock lock(mutex_);
    const auto found =
        std::ranges::find_if(idle_, [&](const Block& block) { return block.bytes == bytes && block.access == access; });
    if (found == idle_.end()) {
        return nullptr;
    }
    std::unique_ptr<driver::Memory> memory = std::move(found->memory);
    idle_.erase(found);
    idle_bytes_ -= bytes;
    return memory;
}

void MemoryPool::give_back(std::unique_ptr<driver::Memory> memory, std::size_t bytes, KernelAccess access) {
    constexpr std::size_t most_blocks = 64;
    std::list<Block> surplus; // Freed after the lock is released: a driver may wait for the device first.
    const std::scoped_lock lock(mutex_);
    if (other_queues_ > 0 || bytes > capacity_) {
        return;
    }
    idle_.push_front({std::move(memory), bytes, access});
    idle_bytes_ += bytes;
    has_kept_ = true;
    while (idle_bytes_ > capacity_ || idle_.size() > most_blocks) {
        idle_bytes_ -= idle_.back().bytes;
        surplus.splice(surplus.end(), idle_, std::prev(idle_.end()));
    }
}

bool MemoryPool::clear() {
    std::list<Block> surplus;
    const std::scoped_lock lock(mutex_);
    surplus.swap(idle_);
    idle_bytes_ = 0;
    return !surplus.empty();
}

bool MemoryPool::add_queue() {
    const std::scoped_lock lock(mutex_);
    ++other_queues_;
    return has_kept_;
}

void MemoryPool::remove_queue() {
    const std::scoped_lock lock(mutex_);
    --other_queues_;
}

} // namespace lathe::detail
