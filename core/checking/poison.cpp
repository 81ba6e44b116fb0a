#include "poison.hpp"

#include <bit>
#include <cstring>

namespace lathe {
namespace {

static_assert(std::endian::native == std::endian::little, "an element's bytes are the low bytes of Poison::bits_");

std::uint64_t pattern(ElementType type, unsigned salt) {
    // A signalling NaN has every exponent bit set, the first fraction bit clear, and some other fraction bit set.
    switch (type) {
    case ElementType::f16:
        return 0x7DA0U | salt;
    case ElementType::bf16:
        return 0x7FA0U | salt;
    case ElementType::f32:
        return 0x7FA5'C3A0U | salt;
    case ElementType::f64:
        return 0x7FF5'A5C3'96D2'B4A0U | salt;
    default:
        // Far from 0, -1 and the type's limits. Salts are far apart too, so adding 1 to one does not give the next.
        return 0xA5C3'96D2'B4E1'A700U | (0x8BU + salt * 37 % 101);
    }
}

} // namespace

Poison::Poison(ElementType type, unsigned salt) : bits_(pattern(type, salt % 32)), size_(size_of(type)) {}

bool Poison::is(const std::byte* element) const {
    return std::memcmp(element, &bits_, size_) == 0;
}

void Poison::fill(const Queue& queue, const Buffer& buffer) const {
    queue.fill(buffer, 0, buffer.bytes(), bytes());
}

} // namespace lathe
