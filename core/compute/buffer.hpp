// Untyped memory on one device.
#pragma once

#include "device.hpp"

namespace lathe {

class Buffer {
public:
    /// `memory` is null when `bytes` is 0. `owner` is whatever must outlive it.
    Buffer(Device device, std::unique_ptr<driver::Memory> memory, std::size_t bytes, KernelAccess access,
           std::shared_ptr<const void> owner = {});
    /// `memory` itself keeps alive all that it needs.
    Buffer(Device device, std::size_t bytes, KernelAccess access, std::shared_ptr<driver::Memory> memory)
        : device_(std::move(device)), memory_(std::move(memory)), bytes_(bytes), access_(access) {}
    Buffer(Buffer&&) noexcept = default;
    Buffer& operator=(Buffer&&) noexcept = default;
    ~Buffer() = default;

    [[nodiscard]] const Device& device() const { return device_; }
    [[nodiscard]] std::size_t bytes() const { return bytes_; }
    [[nodiscard]] KernelAccess access() const { return access_; }

    /// A window that shares this buffer's memory and keeps it alive. `offset` is a multiple of 4096.
    [[nodiscard]] Buffer slice(std::size_t offset, std::size_t bytes) const;

    /// A host pointer, a cl_mem or a CUdeviceptr. Null for an empty buffer.
    [[nodiscard]] void* handle() const { return memory_ ? memory_->handle() : nullptr; }
    [[nodiscard]] driver::Memory* memory() const { return memory_.get(); }

    /// Throws a tensor Error unless the range lies inside the buffer.
    void require_range(std::size_t offset, std::size_t bytes) const;
    /// Whether two ranges of `bytes` share memory, as those of a buffer and its slices can.
    [[nodiscard]] bool overlaps(std::size_t offset, const Buffer& other, std::size_t other_offset,
                                std::size_t bytes) const;

private:
    Device device_;
    std::shared_ptr<driver::Memory> memory_; ///< Also keeps the device and the owner alive.
    std::size_t bytes_;
    KernelAccess access_;
};

} // namespace lathe
