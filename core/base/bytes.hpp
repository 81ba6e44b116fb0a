// Unchangeable bytes that are cheap to share, and names for them by content.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace lathe {

/// Bytes in memory or in a mapped file. Copies share them.
class Bytes {
public:
    Bytes() = default;
    explicit Bytes(std::string text);
    /// `owner` keeps `view` alive.
    Bytes(std::shared_ptr<const void> owner, std::span<const std::byte> view) : owner_(std::move(owner)), view_(view) {}

    /// Allocates `size` bytes, aligned for any element type, and lets `fill(std::span<std::byte>)` write them once.
    template <typename Fill>
    [[nodiscard]] static Bytes build(std::size_t size, Fill&& fill) {
        auto storage = allocate(size);
        const std::span<std::byte> view(storage.get(), size);
        fill(view);
        return {std::move(storage), view};
    }
    [[nodiscard]] static Bytes copy(std::span<const std::byte> view);

    [[nodiscard]] std::span<const std::byte> view() const { return view_; }
    [[nodiscard]] std::string_view text() const { return {reinterpret_cast<const char*>(view_.data()), view_.size()}; }
    [[nodiscard]] const std::byte* data() const { return view_.data(); }
    [[nodiscard]] std::size_t size() const { return view_.size(); }
    [[nodiscard]] Bytes slice(std::size_t offset, std::size_t size) const {
        return {owner_, view_.subspan(offset, size)};
    }

private:
    static std::shared_ptr<std::byte> allocate(std::size_t size);

    std::shared_ptr<const void> owner_;
    std::span<const std::byte> view_;
};

/// 32 hexadecimal digits of XXH3-128. It tells contents apart; it is no defence against forgery.
[[nodiscard]] std::string content_id(std::span<const std::byte> bytes);
[[nodiscard]] std::string content_id(std::string_view text);

} // namespace lathe
