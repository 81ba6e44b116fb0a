#include "device.hpp"

#include "host_driver.hpp"
#include "queue.hpp"

#include <lathe/base/units.hpp>
#include <lathe/profiler/device_log.hpp>

#include <fmt/core.h>

#include <map>
#include <mutex>

namespace lathe {
namespace {

/// Keeps a buffer in its device's count of memory in use.
class CountedMemory {
public:
    CountedMemory(std::string device, std::size_t bytes)
        : device_(std::move(device)), bytes_(static_cast<std::int64_t>(bytes)) {
        count_memory(device_, bytes_);
    }
    ~CountedMemory() { count_memory(device_, -bytes_); }
    CountedMemory(const CountedMemory&) = delete;
    CountedMemory& operator=(const CountedMemory&) = delete;

private:
    std::string device_;
    std::int64_t bytes_;
};

} // namespace

// Members are destroyed from the last up, so the driver's device outlives what it made.
struct Device::State {
    std::vector<Hardware> hardware;
    std::string id;
    std::unique_ptr<driver::Device> driver;
    bool is_host = false;
    std::shared_ptr<detail::QueueState> queue;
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
    auto memory = state_->driver->allocate(bytes, access);
    return {*this, std::move(memory), bytes, access, std::make_shared<const CountedMemory>(id(), bytes)};
}

std::shared_ptr<std::byte> Device::allocate_pinned(std::size_t bytes) const {
    const Span span(Activity::allocation, "allocate pinned", id(), bytes);
    auto owner = std::make_shared<std::pair<Device, std::shared_ptr<std::byte>>>(
        *this, state_->driver->allocate_pinned(std::max<std::size_t>(bytes, 1)));
    return {owner, owner->second.get()};
}

Queue Device::queue() const {
    return {*this, state_->queue};
}

Queue Device::create_queue(QueueOrder order, std::size_t processor) const {
    if (processor >= state_->hardware.size()) {
        throw Error(ErrorCategory::device, fmt::format("{} has no processor {}: it was opened over {}", id(), processor,
                                                       state_->hardware.size()));
    }
    return {*this, state_->make_queue(order, processor)};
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
