// Queues of asynchronous commands, and the events that order and time them.
#pragma once

#include "buffer.hpp"

#include <atomic>
#include <chrono>
#include <span>

namespace lathe {

/// The completion of one command. A shared handle.
class Event {
public:
    Event(Device device, std::shared_ptr<driver::Event> implementation);

    /// Throws a device Error when the command failed.
    void wait() const;
    [[nodiscard]] bool done() const;
    /// How long the command ran, on the device's clock. Waits for it.
    [[nodiscard]] std::chrono::nanoseconds duration() const { return since(*this); }
    /// From the start of `first`, an event of the same device, to the end of this one. Waits for both.
    [[nodiscard]] std::chrono::nanoseconds since(const Event& first) const;

    [[nodiscard]] const Device& device() const { return device_; }
    [[nodiscard]] const driver::Event& driver() const { return *implementation_; }

private:
    Device device_;
    std::shared_ptr<driver::Event> implementation_;
};

/// Events that must be done before a command starts. Those of another device are waited for on the host.
using WaitList = std::vector<Event>;

namespace detail {

struct QueueState {
    std::unique_ptr<driver::Queue> driver;
    std::size_t processor = 0;
    QueueOrder order = QueueOrder::in_order;
    std::atomic<std::uint64_t> issued{0};    ///< The last ticket handed out.
    std::atomic<std::uint64_t> completed{0}; ///< The last ticket known to have succeeded.
    std::atomic<bool> failed{false};         ///< Once a command has failed, no later one is trusted.
};

} // namespace detail

/// A shared handle. Host memory given to an asynchronous command must stay valid until its event is done.
class Queue {
public:
    Queue(Device device, std::shared_ptr<detail::QueueState> state)
        : device_(std::move(device)), state_(std::move(state)) {}

    [[nodiscard]] const Device& device() const { return device_; }
    [[nodiscard]] const Hardware& hardware() const { return device_.all_hardware()[state_->processor]; }
    [[nodiscard]] QueueOrder order() const { return state_->order; }

    /// Return when the transfer is done. A GPU's large ones pass through pinned memory, on several threads.
    void write(const Buffer& to, std::span<const std::byte> from, std::size_t offset = 0) const;
    void read(const Buffer& from, std::span<std::byte> to, std::size_t offset = 0) const;

    Event write_async(const Buffer& to, std::span<const std::byte> from, std::size_t offset = 0,
                      const WaitList& after = {}) const;
    Event read_async(const Buffer& from, std::span<std::byte> to, std::size_t offset = 0,
                     const WaitList& after = {}) const;
    /// Either buffer may be on another device: the bytes then pass through the host before this returns.
    /// `cause` is for the profiler's event.
    Event copy(const Buffer& from, std::size_t from_offset, const Buffer& to, std::size_t to_offset, std::size_t bytes,
               const WaitList& after = {}, std::string_view cause = {}) const;
    Event copy(const Buffer& from, const Buffer& to) const { return copy(from, 0, to, 0, from.bytes()); }
    /// Repeats a pattern of 1, 2, 4 or 8 bytes.
    Event fill(const Buffer& to, std::size_t offset, std::size_t bytes, std::span<const std::byte> pattern,
               const WaitList& after = {}) const;
    template <Element T>
    Event fill(const Buffer& to, T value) const {
        return fill(to, 0, to.bytes(), std::as_bytes(std::span(&value, 1)));
    }

    /// Ends after every earlier command and `after`, and holds back every later command. Two of them time whatever
    /// lies between, a vendor library's calls included.
    Event barrier(const WaitList& after = {}) const;
    /// Waits for every command. Throws a device Error when one failed.
    void finish() const;

    /// Null, a cl_command_queue or a CUstream.
    [[nodiscard]] void* handle() const { return state_->driver->handle(); }
    [[nodiscard]] driver::Queue& driver() const { return *state_->driver; }
    bool operator==(const Queue& other) const { return state_ == other.state_; }

    /// Stands for all commands enqueued so far. Unlike an event, it costs no call to the driver.
    [[nodiscard]] std::uint64_t ticket() const { return ++state_->issued; }
    /// Whether finish() has succeeded since `ticket` was taken, and never failed before.
    [[nodiscard]] bool finished(std::uint64_t ticket) const { return state_->completed >= ticket; }

    /// Runs one of the driver's commands with its wait list, and returns its event.
    Event submit(const WaitList& after, const std::function<void(const driver::Ordering&)>& command) const;

private:
    void require_own(const Buffer& buffer) const;
    [[nodiscard]] Event enqueue_write(const Buffer& to, std::span<const std::byte> from, std::size_t offset,
                                      const WaitList& after) const;
    [[nodiscard]] Event enqueue_read(const Buffer& from, std::span<std::byte> to, std::size_t offset,
                                     const WaitList& after) const;
    void complete_write(const Buffer& to, std::span<const std::byte> from, std::size_t offset) const;
    void complete_read(const Buffer& from, std::span<std::byte> to, std::size_t offset) const;

    Device device_;
    std::shared_ptr<detail::QueueState> state_;
};

} // namespace lathe
