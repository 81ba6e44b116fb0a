#include "device.hpp"

#include "host_driver.hpp"
#include "memory_pool.hpp"
#include "queue.hpp"

#include <lathe/base/units.hpp>
#include <lathe/profiler/device_log.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

namespace lathe {
namespace {

/// A buffer's memory. It is in its device's count of memory in use, and then goes to the pool.
class Allocation {
public:
    Allocation(Device device, detail::MemoryPool& pool, std::unique_ptr<driver::Memory> memory, std::size_t bytes,
               KernelAccess access)
        : device_(std::move(device)), pool_(pool), memory_(std::move(memory)), bytes_(bytes), access_(access) {
        count_memory(device_.id(), static_cast<std::int64_t>(bytes_));
    }
    ~Allocation() {
        count_memory(device_.id(), -static_cast<std::int64_t>(bytes_));
        pool_.give_back(std::move(memory_), bytes_, access_);
    }
    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;

    [[nodiscard]] driver::Memory* memory() const { return memory_.get(); }

private:
    Device device_;
    detail::MemoryPool& pool_;
    std::unique_ptr<driver::Memory> memory_;
    std::size_t bytes_;
    KernelAccess access_;
};

/// A queue beside the default one, which the pool has to know of.
struct OtherQueue {
    OtherQueue(std::shared_ptr<detail::MemoryPool> own_pool, std::shared_ptr<detail::QueueState> own_state)
        : pool(std::move(own_pool)), state(std::move(own_state)), must_wait(pool->add_queue()) {}
    ~OtherQueue() {
        state.reset(); // A driver's queue finishes as it ends.
        pool->remove_queue();
    }
    OtherQueue(const OtherQueue&) = delete;
    OtherQueue& operator=(const OtherQueue&) = delete;

    std::shared_ptr<detail::MemoryPool> pool;
    std::shared_ptr<detail::QueueState> state;
    bool must_wait;
};

} // namespace

// Members are destroyed from the last up, so the driver's device outlives what it made.
struct Device::State {
    std::vector<Hardware> hardware;
    std::string id;
    std::unique_ptr<driver::Device> driver;
    bool is_host = false;
    std::shared_ptr<detail::MemoryPool> pool;
    std::shared_ptr<detail::QueueState> queue;
    std::mutex pinned_mutex;
    std::vector<std::pair<std::weak_ptr<std::byte>, std::size_t>> pinned; ///< With their sizes.
    std::recursive_mutex attachments_mutex;
    std::map<std::type_index, std::shared_ptr<void>> attachments;

    [[nodiscard]] std::shared_ptr<detail::QueueState> make_queue(QueueOrder order, std::size_t processor) const {
        auto made = std::make_shared<detail::QueueState>();
        made->driver = driver->create_queue(processor, order);
        made->processor = processor;
        made->order = order;
        return made;
    }
};

Device::Device(std::vector<Hardware> hardware, std::unique_ptr<driver::Device> implementation)
    : state_(std::make_shared<State>()) {
    state_->id = hardware.at(0).id();
    state_->hardware = std::move(hardware);
    state_->driver = std::move(implementation);
    state_->is_host = state_->driver->is_host();
    constexpr std::size_t idle_share = 16;
    state_->pool = std::make_shared<detail::MemoryPool>(
        state_->driver->pools_memory() ? state_->hardware.front().memory_bytes / idle_share : 0);
    state_->queue = state_->make_queue(QueueOrder::in_order, 0);
}

const Device& Device::host() {
    static const Device device({{.framework = "native", .name = "host memory", .kind = HardwareKind::cpu}},
                               std::make_unique<driver::HostDevice>());
    return device;
}

const Hardware& Device::hardware() const {
    return state_->hardware.front();
}

std::span<const Hardware> Device::all_hardware() const {
    return state_->hardware;
}

const std::string& Device::id() const {
    return state_->id;
}

bool Device::is_host() const {
    return state_->is_host;
}

bool Device::shares_memory_with(const Device& other) const {
    return state_ == other.state_ || (state_->is_host && other.state_->is_host);
}

Buffer Device::allocate(std::size_t bytes, KernelAccess access) const {
    const std::size_t limit = hardware().limits.max_allocation_bytes;
    if (limit != 0 && bytes > limit) {
        throw Error(ErrorCategory::device, fmt::format("{} is more than the {} that {} can allocate at once",
                                                       format_bytes(bytes), format_bytes(limit), id()));
    }
    const Span span(Activity::allocation, "allocate", id(), bytes);
    if (bytes == 0) {
        return {*this, nullptr, 0, access};
    }
    std::unique_ptr<driver::Memory> memory = state_->pool->take(bytes, access);
    while (!memory) {
        try {
            memory = state_->driver->allocate(bytes, access);
        } catch (const Error&) {
            if (!state_->pool->clear()) {
                throw;
            }
        }
    }
    const auto allocation = std::make_shared<Allocation>(*this, *state_->pool, std::move(memory), bytes, access);
    return {*this, bytes, access, {allocation, allocation->memory()}};
}

void Device::release_idle_memory() const {
    state_->pool->clear();
}

std::shared_ptr<std::byte> Device::allocate_pinned(std::size_t bytes) const {
    const Span span(Activity::allocation, "allocate pinned", id(), bytes);
    auto owner = std::make_shared<std::pair<Device, std::shared_ptr<std::byte>>>(
        *this, state_->driver->allocate_pinned(std::max<std::size_t>(bytes, 1)));
    std::shared_ptr<std::byte> memory(owner, owner->second.get());
    const std::scoped_lock lock(state_->pinned_mutex);
    std::erase_if(state_->pinned, [](const auto& block) { return block.first.expired(); });
    state_->pinned.emplace_back(memory, bytes);
    return memory;
}

bool Device::is_pinned(const std::byte* address) const {
    const std::scoped_lock lock(state_->pinned_mutex);
    return std::ranges::any_of(state_->pinned, [&](const auto& block) {
        const std::shared_ptr<std::byte> start = block.first.lock();
        return start && std::less_equal{}(start.get(), address) && std::less{}(address, start.get() + block.second);
    });
}

Queue Device::queue() const {
    return {*this, state_->queue};
}

Queue Device::create_queue(QueueOrder order, std::size_t processor) const {
    if (processor >= state_->hardware.size()) {
        throw Error(ErrorCategory::device, fmt::format("{} has no processor {}: it was opened over {}", id(), processor,
                                                       state_->hardware.size()));
    }
    const auto other = std::make_shared<OtherQueue>(state_->pool, state_->make_queue(order, processor));
    if (other->must_wait) {
        queue().finish();
    }
    return {*this, {other, other->state.get()}};
}

driver::Device& Device::driver() const {
    return *state_->driver;
}

void* Device::find_attachment(std::type_index type, const std::function<std::shared_ptr<void>()>& make) const {
    const std::scoped_lock lock(state_->attachments_mutex);
    std::shared_ptr<void>& attached = state_->attachments[type];
    if (!attached) {
        attached = make();
    }
    return attached.get();
}

} // namespace lathe
