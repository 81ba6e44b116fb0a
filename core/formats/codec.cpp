#include "codec.hpp"

#include <lathe/base/text.hpp>
#include <lathe/base/units.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

namespace lathe::codec {

void refuse(const std::string& cause) {
    throw Error(ErrorCategory::input, cause);
}

void refuse_truncated(const TensorSpec& spec, std::size_t needed, std::size_t held) {
    refuse(fmt::format("it is truncated: {} takes {}, and it holds {}", to_string(spec), format_count(needed, "byte"),
                       format_count(held)));
}

void refuse_truncated_image(std::size_t width, std::size_t height, std::size_t file_bytes) {
    refuse(
        fmt::format("it is truncated: {} cannot hold {}×{} pixels", format_count(file_bytes, "byte"), width, height));
}

void require_pixels(std::size_t width, std::size_t height) {
    if (width == 0 || height == 0) {
        refuse("an image needs at least one pixel");
    }
    if (height > max_pixels / width) {
        refuse(fmt::format("it is {}×{} pixels; the limit is {} in all", width, height, format_count(max_pixels)));
    }
}

bool is_utf8(std::string_view text) {
    try {
        return !nlohmann::json(text).dump().empty();
    } catch (const nlohmann::json::type_error&) {
        return false;
    }
}

std::string shown(std::string_view text) {
    constexpr std::size_t most = 80;
    std::size_t length = std::min(text.size(), most);
    while (length > 0 && length < text.size() && !starts_character(text[length])) {
        --length;
    }
    const bool readable = is_utf8(text.substr(0, length));
    std::string result = "'";
    for (const char c : text.substr(0, length)) {
        const auto code = static_cast<unsigned char>(c);
        result += code < ' ' || code == 0x7F || (code > 0x7F && !readable) ? fmt::format("\\x{:02x}", code)
                                                                           : std::string(1, c);
    }
    return result + (length < text.size() ? "…'" : "'");
}

void swap_bytes(std::span<std::byte> bytes, std::size_t width) {
    for (std::size_t offset = 0; offset < bytes.size(); offset += width) {
        std::reverse(bytes.data() + offset, bytes.data() + offset + width);
    }
}

std::optional<std::size_t> first_misfit(const HostTensor& tensor, ElementType type) {
    std::array<std::byte, sizeof(double)> scratch{};
    const std::size_t count = type == tensor.type() || type == ElementType::f64 ? 0 : tensor.size();
    for (std::size_t offset = 0; offset < count; ++offset) {
        if (!store_scalar(type, tensor.at(offset), scratch.data())) {
            return offset;
        }
    }
    return std::nullopt;
}

HostTensor without_bf16(const HostTensor& tensor) {
    return tensor.type() == ElementType::bf16 ? tensor.converted(ElementType::f32) : tensor;
}

ImageSize image_size(const Shape& shape) {
    if (shape.size() != 2 && (shape.size() != 3 || shape[2] < 1 || shape[2] > 4)) {
        refuse(fmt::format("an image is [height, width], or [height, width, channels] with 1 to 4 channels, not {}",
                           to_string(shape)));
    }
    require_pixels(shape[1], shape[0]);
    return {static_cast<std::uint32_t>(shape[0]), static_cast<std::uint32_t>(shape[1]),
            static_cast<std::uint16_t>(shape.size() == 3 ? shape[2] : 1)};
}

} // namespace lathe::codec
