// A context over hardware: it owns memory, queues and vendor libraries' handles.
#pragma once

#include "driver.hpp"

#include <functional>
#include <memory>
#include <typeindex>

namespace lathe {

class Buffer;
class Queue;

/// A shared handle: buffers, queues and programs keep their device alive.
class Device {
public:
    Device(std::vector<Hardware> hardware, std::unique_ptr<driver::Device> implementation);

    /// Plain host memory, which needs no backend. The native framework's devices share it.
    [[nodiscard]] static const Device& host();

    /// The first, for a context over several.
    [[nodiscard]] const Hardware& hardware() const;
    [[nodiscard]] std::span<const Hardware> all_hardware() const;
    [[nodiscard]] const std::string& id() const;
    [[nodiscard]] bool is_host() const;
    /// Whether a buffer of one serves on the other.
    [[nodiscard]] bool shares_memory_with(const Device& other) const;

    /// Uninitialised memory. Refuses more than the device's limit before asking the driver. It may be a released
    /// buffer's, on which commands of the default queue are still at work.
    [[nodiscard]] Buffer allocate(std::size_t bytes, KernelAccess access = KernelAccess::read_write) const;
    /// Gives the driver back the released buffers that allocate() keeps for reuse.
    void release_idle_memory() const;
    /// Page-locked host memory, for the fastest transfers.
    [[nodiscard]] std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) const;
    /// Whether the address lies in such memory.
    [[nodiscard]] bool is_pinned(const std::byte* address) const;

    /// The in-order queue that is used wherever none is named.
    [[nodiscard]] Queue queue() const;
    /// `processor` is an index into all_hardware().
    [[nodiscard]] Queue create_queue(QueueOrder order = QueueOrder::in_order, std::size_t processor = 0) const;

    /// One T for each device, made by `make()` (which returns a std::shared_ptr<T>) on first use: a vendor library's
    /// handle, a plugin's programs. A T that holds this Device, even through a Program, keeps it open for good.
    template <typename T, typename Make>
    [[nodiscard]] T& attachment(Make&& make) const {
        return *static_cast<T*>(find_attachment(typeid(T), [&]() -> std::shared_ptr<void> { return make(); }));
    }

    [[nodiscard]] driver::Device& driver() const;
    bool operator==(const Device&) const = default;

private:
    struct State;

    [[nodiscard]] void* find_attachment(std::type_index type, const std::function<std::shared_ptr<void>()>& make) const;

    std::shared_ptr<State> state_;
};

} // namespace lathe
