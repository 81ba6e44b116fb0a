#include "shared_tensor.hpp"

#include <lathe/profiler/recorder.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <utility>

namespace lathe {
namespace detail {

/// What one queue may still be doing with a copy, as tickets; 0 for nothing.
struct QueueUse {
    Queue queue;
    std::uint64_t read = 0;
    std::uint64_t written = 0;
};

struct TensorCopy {
    std::unique_ptr<Buffer> buffer; ///< Guards point at it, so it must not move.
    bool current = false;
    std::vector<QueueUse> uses;
};

struct TensorState {
    TensorSpec spec;
    std::string name = "the tensor";
    SharedTensor::Allocator allocator;
    std::mutex mutex;
    std::vector<TensorCopy> copies;
    std::size_t readers = 0;
    bool writer = false;

    [[noreturn]] void refuse(std::string_view why) const {
        throw Error(ErrorCategory::tensor, fmt::format("{} {}", name, why));
    }

    void require_free(bool for_reading) const {
        if (writer || (readers > 0 && !for_reading)) {
            refuse(writer ? "is being written; end that access first" : "is being read; end that access first");
        }
    }

    [[nodiscard]] TensorCopy* find(const Device& device) {
        const auto found = std::find_if(copies.begin(), copies.end(), [&](const TensorCopy& copy) {
            return copy.buffer->device().shares_memory_with(device);
        });
        return found == copies.end() ? nullptr : &*found;
    }

    /// Waits until the copy's pending writes have succeeded. If they fail, it holds nothing.
    void settle(TensorCopy& copy) const {
        for (QueueUse& use : copy.uses) {
            if (!use.queue.finished(use.written)) {
                copy.current = false;
                const std::uint64_t ticket = std::exchange(use.written, 0);
                use.queue.finish();
                if (!use.queue.finished(ticket)) {
                    refuse("was last written by a queue that failed");
                }
                copy.current = true;
            }
        }
    }

    /// A current copy whose writes are complete: the host's, if that is one.
    [[nodiscard]] TensorCopy& source() {
        TensorCopy* best = nullptr;
        for (TensorCopy& copy : copies) {
            best = copy.current && (best == nullptr || copy.buffer->device().is_host()) ? &copy : best;
        }
        if (best == nullptr) {
            refuse("is read before anything has written it");
        }
        settle(*best);
        return *best;
    }

    /// Makes `queue` wait for the commands that conflict with an access to `copy`.
    static void order(TensorCopy& copy, const Queue& queue, bool writes) {
        for (QueueUse& use : copy.uses) {
            const bool same = use.queue == queue;
            if ((same && queue.order() == QueueOrder::in_order) ||
                use.queue.finished(std::max(use.written, writes ? use.read : 0))) {
                continue;
            }
            queue.barrier(same ? WaitList{} : WaitList{use.queue.barrier()});
            if (writes) {
                use.read = use.written = 0; // Whatever waits for the coming write waits for these too.
            }
        }
    }
};

} // namespace detail

TensorGuard::TensorGuard(std::shared_ptr<detail::TensorState> state, const Queue& queue, Access access,
                         std::string_view cause)
    : access_(access), exceptions_(std::uncaught_exceptions()) {
    const std::scoped_lock lock(state->mutex);
    const Device& device = queue.device();
    state->require_free(access == Access::read);
    detail::TensorCopy* copy = state->find(device);
    const bool stale = access != Access::write_only && (copy == nullptr || !copy->current);
    const Buffer* source = stale ? state->source().buffer.get() : nullptr;
    if (copy == nullptr) {
        Buffer buffer = state->allocator ? state->allocator(device, state->spec) : device.allocate(state->spec.bytes());
        auto owned = std::make_unique<Buffer>(std::move(buffer));
        copy = &state->copies.emplace_back();
        copy->buffer = std::move(owned);
    }
    detail::TensorState::order(*copy, queue, stale || access != Access::read);
    if (stale) {
        const std::string detail =
            Recorder::active() ? fmt::format("{}, read by {}", state->name, cause.empty() ? device.id() : cause) : "";
        queue.copy(*source, 0, *copy->buffer, 0, source->bytes(), {}, detail);
        copy->current = true;
    }

    // The host's commands are done when they return, so they leave nothing to wait for.
    const auto use =
        std::find_if(copy->uses.begin(), copy->uses.end(), [&](const auto& u) { return u.queue == queue; });
    use_ = static_cast<std::size_t>(use - copy->uses.begin());
    if (use == copy->uses.end() && !device.is_host()) {
        copy->uses.push_back({queue});
    }
    copy_ = static_cast<std::size_t>(copy - state->copies.data());
    buffer_ = copy->buffer.get();
    if (access == Access::read) {
        ++state->readers;
    } else {
        state->writer = true;
    }
    state_ = std::move(state);
}

TensorGuard::~TensorGuard() {
    if (!state_) {
        return;
    }
    const std::scoped_lock lock(state_->mutex);
    detail::TensorCopy& own = state_->copies[copy_];
    if (use_ < own.uses.size()) {
        detail::QueueUse& use = own.uses[use_];
        const bool wrote = access_ != Access::read && std::uncaught_exceptions() == exceptions_;
        (wrote ? use.written : use.read) = use.queue.ticket();
    }
    if (access_ == Access::read) {
        --state_->readers;
        return;
    }
    state_->writer = false;
    if (std::uncaught_exceptions() == exceptions_) {
        for (detail::TensorCopy& copy : state_->copies) {
            copy.current = &copy == &own;
        }
    } else if (std::any_of(state_->copies.begin(), state_->copies.end(),
                           [&](const detail::TensorCopy& copy) { return copy.current && &copy != &own; })) {
        own.current = false; // It may be half written, and another copy still holds the old values.
    }
}

SharedTensor::SharedTensor(TensorSpec spec, Allocator allocator) : state_(std::make_shared<detail::TensorState>()) {
    static_cast<void>(spec.size()); // Refuses an impossible shape now rather than at the first access.
    state_->spec = std::move(spec);
    state_->allocator = std::move(allocator);
}

SharedTensor::SharedTensor(const HostTensor& values) : SharedTensor(values.spec()) {
    const TensorGuard guard = write_only(Device::host());
    std::copy_n(values.bytes().data(), values.bytes().size(), static_cast<std::byte*>(guard.buffer().handle()));
}

const TensorSpec& SharedTensor::spec() const {
    return state_->spec;
}

const std::string& SharedTensor::name() const {
    return state_->name;
}

void SharedTensor::set_name(std::string name) {
    state_->name = std::move(name);
}

TensorGuard SharedTensor::read(const Queue& queue, std::string_view cause) const {
    return {state_, queue, Access::read, cause};
}

TensorGuard SharedTensor::acquire(const Queue& queue, Access access, std::string_view cause) {
    return {state_, queue, access, cause};
}

HostTensor SharedTensor::snapshot() const {
    const std::scoped_lock lock(state_->mutex);
    state_->require_free(true);
    const Buffer& buffer = *state_->source().buffer;
    return {spec(),
            Bytes::build(buffer.bytes(), [&](std::span<std::byte> to) { buffer.device().queue().read(buffer, to); })};
}

void SharedTensor::reshape(Shape shape) {
    const std::scoped_lock lock(state_->mutex);
    state_->require_free(false);
    if (element_count(shape) != size()) {
        state_->refuse(fmt::format("cannot be reshaped from {} to {}: the number of elements differs",
                                   to_string(spec().shape), to_string(shape)));
    }
    state_->spec.shape = std::move(shape);
}

void SharedTensor::resize(Shape shape) {
    const std::scoped_lock lock(state_->mutex);
    state_->require_free(false);
    static_cast<void>(element_count(shape));
    state_->copies.clear();
    state_->spec.shape = std::move(shape);
}

void SharedTensor::drop(const Device& device) {
    const std::scoped_lock lock(state_->mutex);
    state_->require_free(false);
    auto& copies = state_->copies;
    const detail::TensorCopy* copy = state_->find(device);
    if (copy == nullptr) {
        return;
    }
    if (copy->current && std::count_if(copies.begin(), copies.end(), [](const auto& c) { return c.current; }) == 1) {
        state_->refuse(fmt::format("has its only current copy on {}; read it on another device first", device.id()));
    }
    copies.erase(copies.begin() + (copy - copies.data()));
}

bool SharedTensor::is_current_on(const Device& device) const {
    const std::scoped_lock lock(state_->mutex);
    const detail::TensorCopy* copy = state_->find(device);
    return copy != nullptr && copy->current;
}

std::vector<std::string> SharedTensor::current_devices() const {
    const std::scoped_lock lock(state_->mutex);
    std::vector<std::string> ids;
    for (const detail::TensorCopy& copy : state_->copies) {
        if (copy.current) {
            ids.push_back(copy.buffer->device().id());
        }
    }
    return ids;
}

} // namespace lathe
