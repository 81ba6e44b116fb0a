#include "bytes.hpp"

#include <fmt/core.h>

#include <xxhash.h>

#include <algorithm>
#include <new>

namespace lathe {

Bytes::Bytes(std::string text) {
    auto owner = std::make_shared<const std::string>(std::move(text));
    view_ = std::as_bytes(std::span(*owner));
    owner_ = std::move(owner);
}

std::shared_ptr<std::byte> Bytes::allocate(std::size_t size) {
    return {static_cast<std::byte*>(::operator new(size)), [](std::byte* data) { ::operator delete(data); }};
}

Bytes Bytes::copy(std::span<const std::byte> view) {
    return build(view.size(),
                 [&](std::span<std::byte> target) { std::copy(view.begin(), view.end(), target.begin()); });
}

std::string content_id(std::span<const std::byte> bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string content_id(std::string_view text) {
    return content_id(std::as_bytes(std::span(text)));
}

} // namespace lathe
