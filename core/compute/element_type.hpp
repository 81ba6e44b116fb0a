// The types that a tensor's elements may have, and single values of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

namespace lathe {

enum class ElementType : std::uint8_t { f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64 };

[[nodiscard]] std::string_view to_string(ElementType type);
/// Throws an input Error that suggests the nearest name.
[[nodiscard]] ElementType parse_element_type(std::string_view name);
[[nodiscard]] std::span<const ElementType> all_element_types();

[[nodiscard]] constexpr bool is_floating(ElementType type) {
    return type <= ElementType::f64;
}

[[nodiscard]] constexpr std::size_t size_of(ElementType type) {
    const auto index = static_cast<unsigned>(type);
    return type == ElementType::f16 ? 2 : std::size_t{1} << (index % 4);
}

template <typename T>
concept Element = std::is_arithmetic_v<T> && sizeof(T) <= 8;

template <Element T>
[[nodiscard]] constexpr ElementType element_type_of() {
    if constexpr (std::is_floating_point_v<T>) {
        return sizeof(T) == 4 ? ElementType::f32 : ElementType::f64;
    } else {
        constexpr unsigned width = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 1 : sizeof(T) == 4 ? 2 : 3;
        constexpr auto narrowest = std::is_signed_v<T> ? ElementType::i8 : ElementType::u8;
        return static_cast<ElementType>(static_cast<unsigned>(narrowest) + width);
    }
}

/// Any element's value, exactly.
using Scalar = std::variant<std::int64_t, std::uint64_t, double>;

[[nodiscard]] double to_double(const Scalar& value);
[[nodiscard]] Scalar load_scalar(ElementType type, const std::byte* from);
/// Writes `value` as `type`, rounding to a floating type. Returns false, writing nothing, when it does not fit: it
/// is out of range, or has a fraction and `type` is an integer.
[[nodiscard]] bool store_scalar(ElementType type, const Scalar& value, std::byte* to);
/// The shortest text that reads back as the same f64 or, for narrower types, the same f32. Ignores the locale.
[[nodiscard]] std::string format_scalar(const Scalar& value, ElementType type = ElementType::f64);

/// Widens `to.size()` elements of `type`.
void widen(ElementType type, const std::byte* from, std::span<double> to);
/// Rounds to the nearest value of `type`. Integers saturate, and NaN becomes 0 in them.
void narrow(std::span<const double> from, ElementType type, std::byte* to);

} // namespace lathe
