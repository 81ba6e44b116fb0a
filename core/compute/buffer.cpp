#include "buffer.hpp"

#include <fmt/core.h>

namespace lathe {

Buffer::Buffer(Device device, std::unique_ptr<driver::Memory> memory, std::size_t bytes, KernelAccess access,
               std::shared_ptr<const void> owner)
    : device_(std::move(device)), bytes_(bytes), access_(access) {
    struct Held {
        Device device;
        std::shared_ptr<const void> owner;
        std::unique_ptr<driver::Memory> memory;
    };
    if (memory) {
        const auto held = std::make_shared<Held>(Held{device_, std::move(owner), std::move(memory)});
        memory_ = {held, held->memory.get()};
    }
}

Buffer Buffer::slice(std::size_t offset, std::size_t bytes) const {
    require_range(offset, bytes);
    if (offset % driver::slice_alignment != 0) {
        throw Error(ErrorCategory::tensor, fmt::format("a slice must start at a multiple of {} bytes, not at {}",
                                                       driver::slice_alignment, offset));
    }
    return {device_, bytes == 0 ? nullptr : memory_->slice(offset, bytes), bytes, access_, memory_};
}

void Buffer::require_range(std::size_t offset, std::size_t bytes) const {
    if (offset > bytes_ || bytes > bytes_ - offset) {
        throw Error(ErrorCategory::tensor,
                    fmt::format("{} bytes at offset {} do not fit a buffer of {} bytes", bytes, offset, bytes_));
    }
}

} // namespace lathe
