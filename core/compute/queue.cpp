#include "queue.hpp"

#include "probe.hpp"
#include "staging.hpp"

#include <lathe/profiler/recorder.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lathe {
namespace {

std::span<std::byte> host_bytes(const Buffer& buffer, std::size_t offset, std::size_t bytes) {
    return {static_cast<std::byte*>(buffer.handle()) + offset, bytes};
}

Span transfer_span(const Device& device, std::string_view name, std::size_t bytes) {
    detail::follow(device);
    return {Activity::transfer, name, device.id(), bytes, {}, device.is_host() ? Track::copy : Track::host};
}

/// Null when the driver is as fast on its own.
detail::Staging* staging_for(const Queue& queue, std::span<const std::byte> memory) {
    const Device& device = queue.device();
    if (queue.hardware().kind != HardwareKind::gpu || memory.size() < detail::Staging::least_bytes ||
        device.is_pinned(memory.data())) {
        return nullptr;
    }
    return &device.attachment<detail::Staging>([&] { return std::make_shared<detail::Staging>(device.driver()); });
}

} // namespace

Event::Event(Device device, std::shared_ptr<driver::Event> implementation)
    : device_(std::move(device)), implementation_(std::move(implementation)) {}

void Event::wait() const {
    const Span span(Activity::wait, "wait", device_.id());
    implementation_->wait();
}

bool Event::done() const {
    return implementation_->done();
}

std::chrono::nanoseconds Event::since(const Event& first) const {
    if (!device_.shares_memory_with(first.device_)) {
        throw Error(ErrorCategory::device,
                    fmt::format("events of {} and of {} are on different clocks", first.device_.id(), device_.id()));
    }
    implementation_->wait();
    first.implementation_->wait();
    return std::chrono::nanoseconds(implementation_->nanoseconds_since(*first.implementation_));
}

void Queue::require_own(const Buffer& buffer) const {
    if (!buffer.device().shares_memory_with(device_)) {
        throw Error(ErrorCategory::device, fmt::format("a buffer of another context ({}) was given to a queue of {}",
                                                       buffer.device().id(), device_.id()));
    }
}

Event Queue::submit(const WaitList& after, const std::function<void(const driver::Ordering&)>& command) const {
    std::vector<const driver::Event*> own;
    for (const Event& event : after) {
        if (event.device() == device_) {
            own.push_back(&event.driver());
        } else {
            event.wait();
        }
    }
    std::shared_ptr<driver::Event> signal;
    command({own, &signal});
    return {device_, std::move(signal)};
}

void Queue::write(const Buffer& to, std::span<const std::byte> from, std::size_t offset) const {
    const Span span = transfer_span(device_, "to device", from.size());
    complete_write(to, from, offset);
}

void Queue::read(const Buffer& from, std::span<std::byte> to, std::size_t offset) const {
    const Span span = transfer_span(device_, "from device", to.size());
    complete_read(from, to, offset);
}

Event Queue::write_async(const Buffer& to, std::span<const std::byte> from, std::size_t offset,
                         const WaitList& after) const {
    const Span span = transfer_span(device_, "to device", from.size());
    return enqueue_write(to, from, offset, after);
}

Event Queue::read_async(const Buffer& from, std::span<std::byte> to, std::size_t offset, const WaitList& after) const {
    const Span span = transfer_span(device_, "from device", to.size());
    return enqueue_read(from, to, offset, after);
}

Event Queue::enqueue_write(const Buffer& to, std::span<const std::byte> from, std::size_t offset,
                           const WaitList& after) const {
    require_own(to);
    to.require_range(offset, from.size());
    return from.empty() ? barrier(after) : submit(after, [&](const driver::Ordering& ordering) {
        driver().write(*to.memory(), offset, from, ordering);
    });
}

Event Queue::enqueue_read(const Buffer& from, std::span<std::byte> to, std::size_t offset,
                          const WaitList& after) const {
    require_own(from);
    from.require_range(offset, to.size());
    return to.empty() ? barrier(after) : submit(after, [&](const driver::Ordering& ordering) {
        driver().read(*from.memory(), offset, to, ordering);
    });
}

void Queue::complete_write(const Buffer& to, std::span<const std::byte> from, std::size_t offset) const {
    if (detail::Staging* const staging = staging_for(*this, from)) {
        require_own(to);
        to.require_range(offset, from.size());
        staging->write(driver(), *to.memory(), offset, from);
    } else {
        enqueue_write(to, from, offset, {}).driver().wait();
    }
}

void Queue::complete_read(const Buffer& from, std::span<std::byte> to, std::size_t offset) const {
    if (detail::Staging* const staging = staging_for(*this, to)) {
        require_own(from);
        from.require_range(offset, to.size());
        staging->read(driver(), *from.memory(), offset, to);
    } else {
        enqueue_read(from, to, offset, {}).driver().wait();
    }
}

Event Queue::copy(const Buffer& from, std::size_t from_offset, const Buffer& to, std::size_t to_offset,
                  std::size_t bytes, const WaitList& after, std::string_view cause) const {
    from.require_range(from_offset, bytes);
    to.require_range(to_offset, bytes);
    if (bytes == 0) {
        return barrier(after);
    }
    if (from.overlaps(from_offset, to, to_offset, bytes)) {
        throw Error(ErrorCategory::tensor, "the two ranges of a copy overlap");
    }
    const std::string route = Recorder::active() ? from.device().id() + " to " + to.device().id() : "";
    detail::follow(from.device());
    detail::follow(to.device());
    const bool on_host = from.device().is_host() && to.device().is_host();
    const Span span(Activity::transfer, route, device_.id(), bytes, cause, on_host ? Track::copy : Track::host);
    const auto own = [&](const Buffer& buffer) { return buffer.device().shares_memory_with(device_); };
    if (own(from) && own(to)) {
        return submit(after, [&](const driver::Ordering& ordering) {
            driver().copy(*from.memory(), from_offset, *to.memory(), to_offset, bytes, ordering);
        });
    }

    const Event start = barrier(after);
    start.driver().wait();
    const Queue reader = own(from) ? *this : from.device().queue();
    const Queue writer = own(to) ? *this : to.device().queue();
    if (from.device().is_host()) {
        writer.complete_write(to, host_bytes(from, from_offset, bytes), to_offset);
    } else if (to.device().is_host()) {
        reader.complete_read(from, host_bytes(to, to_offset, bytes), from_offset);
    } else {
        constexpr std::size_t largest_piece = detail::Staging::least_bytes;
        const Buffer staging = Device::host().allocate(std::min(bytes, largest_piece));
        for (std::size_t done = 0; done < bytes; done += staging.bytes()) {
            const auto piece = host_bytes(staging, 0, std::min(staging.bytes(), bytes - done));
            reader.complete_read(from, piece, from_offset + done);
            writer.complete_write(to, piece, to_offset + done);
        }
    }
    return barrier();
}

Event Queue::fill(const Buffer& to, std::size_t offset, std::size_t bytes, std::span<const std::byte> pattern,
                  const WaitList& after) const {
    require_own(to);
    to.require_range(offset, bytes);
    const std::size_t width = pattern.size();
    if ((width != 1 && width != 2 && width != 4 && width != 8) || offset % width != 0 || bytes % width != 0) {
        throw Error(
            ErrorCategory::tensor,
            fmt::format("a fill's pattern must have 1, 2, 4 or 8 bytes and divide its range; got a pattern of {} "
                        "for {} bytes at offset {}",
                        width, bytes, offset));
    }
    const Span span = transfer_span(device_, "fill", bytes);
    return bytes == 0 ? barrier(after) : submit(after, [&](const driver::Ordering& ordering) {
        driver().fill(*to.memory(), offset, bytes, pattern, ordering);
    });
}

Event Queue::barrier(const WaitList& after) const {
    return submit(after, [&](const driver::Ordering& ordering) { driver().barrier(ordering); });
}

void Queue::finish() const {
    const Span span(Activity::wait, "finish", device_.id());
    const std::uint64_t issued = state_->issued;
    try {
        driver().finish();
    } catch (const Error&) {
        state_->failed = true;
        throw;
    }
    if (!state_->failed) {
        state_->completed = issued;
    }
}

} // namespace lathe
