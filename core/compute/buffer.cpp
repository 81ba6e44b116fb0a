#include "buffer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace lathe {
namespace {

/// Where a slice lies. It is the deleter of the slice's memory, since modules depend on the layout of a Buffer.
struct SlicePlace {
    std::shared_ptr<driver::Memory> parent;
    const driver::Memory* root = nullptr;
    std::size_t origin = 0; ///< Within `root`.

    void operator()(driver::Memory* memory) const { std::default_delete<driver::Memory>()(memory); }
};

/// The allocation that holds a byte of `memory`, and its offset there.
std::pair<const driver::Memory*, std::size_t> locate(const std::shared_ptr<driver::Memory>& memory,
                                                     std::size_t offset) {
    const auto* place = std::get_deleter<SlicePlace>(memory);
    return {place != nullptr ? place->root : memory.get(), (place != nullptr ? place->origin : 0) + offset};
}

} // namespace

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
    if (bytes == 0) {
        return {device_, bytes, access_, nullptr};
    }
    const auto [root, origin] = locate(memory_, offset);
    return {device_, bytes, access_, {memory_->slice(offset, bytes).release(), SlicePlace{memory_, root, origin}}};
}

bool Buffer::overlaps(std::size_t offset, const Buffer& other, std::size_t other_offset, std::size_t bytes) const {
    const auto [root, start] = locate(memory_, offset);
    const auto [other_root, other_start] = locate(other.memory_, other_offset);
    return root == other_root && std::max(start, other_start) - std::min(start, other_start) < bytes;
}

void Buffer::require_range(std::size_t offset, std::size_t bytes) const {
    if (offset > bytes_ || bytes > bytes_ - offset) {
        throw Error(ErrorCategory::tensor,
                    fmt::format("{} bytes at offset {} do not fit a buffer of {} bytes", bytes, offset, bytes_));
    }
}

} // namespace lathe
