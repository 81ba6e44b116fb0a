// A tensor that moves by itself to whichever device uses it.
#pragma once

#include "host_tensor.hpp"
#include "queue.hpp"

#include <initializer_list>
#include <memory>
#include <span>

namespace lathe {

enum class Access : std::uint8_t {
    read,       ///< Brings the device's copy up to date, and adds it to the current ones.
    read_write, ///< Brings it up to date, and makes it the only current one.
    write_only, ///< Makes it the only current one without copying.
};

namespace detail {
struct TensorState;
}

/// Holds a tensor's copy on one device for commands on one queue. A tensor has many readers or one writer.
/// A write counts when its guard ends, unless an exception ends it, and is taken back if the queue later fails.
class TensorGuard {
public:
    TensorGuard(TensorGuard&& other) noexcept = default;
    TensorGuard& operator=(TensorGuard&&) = delete;
    ~TensorGuard();

    [[nodiscard]] const Buffer& buffer() const { return *buffer_; }

private:
    friend class SharedTensor;
    TensorGuard(std::shared_ptr<detail::TensorState> state, const Queue& queue, Access access, std::string_view cause);

    std::shared_ptr<detail::TensorState> state_;
    const Buffer* buffer_ = nullptr;
    std::size_t copy_ = 0; ///< Which of the tensor's copies, and which of that copy's queues.
    std::size_t use_ = 0;
    Access access_;
    int exceptions_;
};

/// A guard on the host's copy, and a range of its elements.
template <typename T>
class HostView {
public:
    explicit HostView(TensorGuard guard)
        : guard_(std::move(guard)),
          values_(static_cast<T*>(guard_.buffer().handle()), guard_.buffer().bytes() / sizeof(T)) {}

    [[nodiscard]] T* begin() const { return values_.data(); }
    [[nodiscard]] T* end() const { return values_.data() + values_.size(); }
    [[nodiscard]] T* data() const { return values_.data(); }
    [[nodiscard]] std::size_t size() const { return values_.size(); }
    [[nodiscard]] T& operator[](std::size_t offset) const { return values_[offset]; }

private:
    TensorGuard guard_;
    std::span<T> values_;
};

/// A shape, an element type, and a copy on each device that has used it, allocated on first use.
class SharedTensor {
public:
    /// Makes the buffer for one device's copy.
    using Allocator = std::function<Buffer(const Device&, const TensorSpec&)>;

    /// Holds nothing yet: reading it before a write is an error.
    explicit SharedTensor(TensorSpec spec, Allocator allocator = {});
    SharedTensor(ElementType type, Shape shape) : SharedTensor(TensorSpec{type, std::move(shape)}) {}
    explicit SharedTensor(const HostTensor& values);
    SharedTensor(SharedTensor&&) noexcept = default;
    SharedTensor& operator=(SharedTensor&&) noexcept = default;
    ~SharedTensor() = default;

    template <Element T>
    [[nodiscard]] static SharedTensor from(Shape shape, std::span<const T> values) {
        return SharedTensor(HostTensor::from<T>(std::move(shape), values));
    }
    template <Element T>
    [[nodiscard]] static SharedTensor from(Shape shape, std::initializer_list<T> values) {
        return from<T>(std::move(shape), std::span(values.begin(), values.size()));
    }

    [[nodiscard]] const TensorSpec& spec() const;
    [[nodiscard]] ElementType type() const { return spec().type; }
    [[nodiscard]] const Shape& shape() const { return spec().shape; }
    [[nodiscard]] std::size_t size() const { return spec().size(); }

    /// Used in errors and in the profiler's events.
    [[nodiscard]] const std::string& name() const;
    void set_name(std::string name);

    /// For commands on the device's default queue.
    [[nodiscard]] TensorGuard read(const Device& device) const { return read(device.queue()); }
    [[nodiscard]] TensorGuard read_write(const Device& device) { return acquire(device.queue(), Access::read_write); }
    [[nodiscard]] TensorGuard write_only(const Device& device) { return acquire(device.queue(), Access::write_only); }
    /// For commands on `queue`, which is made to wait for what other queues do with the tensor.
    /// `cause` names the access in the profiler's event, should it need a transfer.
    [[nodiscard]] TensorGuard read(const Queue& queue, std::string_view cause = {}) const;
    [[nodiscard]] TensorGuard acquire(const Queue& queue, Access access, std::string_view cause = {});

    /// On the host. T must be the element type.
    template <Element T>
    [[nodiscard]] HostView<const T> read() const {
        return HostView<const T>(read(host_for<T>()));
    }
    template <Element T>
    [[nodiscard]] HostView<T> read_write() {
        return HostView<T>(read_write(host_for<T>()));
    }
    template <Element T>
    [[nodiscard]] HostView<T> write_only() {
        return HostView<T>(write_only(host_for<T>()));
    }
    /// The present values, read from a current copy without adding one.
    [[nodiscard]] HostTensor snapshot() const;

    /// Keeps the data; the number of elements must stay the same.
    void reshape(Shape shape);
    /// Discards the data and frees every copy.
    void resize(Shape shape);
    /// Frees one device's copy. Refuses to lose the only current one.
    void drop(const Device& device);

    [[nodiscard]] bool is_current_on(const Device& device) const;
    /// The ids of the devices with a current copy. Empty until something is written.
    [[nodiscard]] std::vector<std::string> current_devices() const;

private:
    template <Element T>
    [[nodiscard]] const Device& host_for() const {
        HostTensor::require_element_type(spec(), element_type_of<T>());
        return Device::host();
    }

    std::shared_ptr<detail::TensorState> state_;
};

} // namespace lathe
