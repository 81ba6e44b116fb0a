#include "element_type.hpp"

#include <lathe/base/error.hpp>
#include <lathe/base/suggestion.hpp>

#include <Eigen/Core>
#include <fmt/core.h>

#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

namespace lathe {
namespace {

constexpr std::array types{ElementType::f16, ElementType::bf16, ElementType::f32, ElementType::f64,
                           ElementType::i8,  ElementType::i16,  ElementType::i32, ElementType::i64,
                           ElementType::u8,  ElementType::u16,  ElementType::u32, ElementType::u64};
constexpr std::array names{"f16", "bf16", "f32", "f64", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"};

/// Calls `action` with a value of the C++ type that stands for `type`.
template <typename Action>
auto with_type(ElementType type, Action&& action) {
    switch (type) {
    case ElementType::f16:
        return action(Eigen::half{});
    case ElementType::bf16:
        return action(Eigen::bfloat16{});
    case ElementType::f32:
        return action(float{});
    case ElementType::f64:
        return action(double{});
    case ElementType::i8:
        return action(std::int8_t{});
    case ElementType::i16:
        return action(std::int16_t{});
    case ElementType::i32:
        return action(std::int32_t{});
    case ElementType::i64:
        return action(std::int64_t{});
    case ElementType::u8:
        return action(std::uint8_t{});
    case ElementType::u16:
        return action(std::uint16_t{});
    case ElementType::u32:
        return action(std::uint32_t{});
    case ElementType::u64:
        break;
    }
    return action(std::uint64_t{});
}

template <typename T>
T load(const std::byte* from) {
    T value;
    std::memcpy(static_cast<void*>(&value), from, sizeof value);
    return value;
}

template <typename T>
double widened(T value) {
    if constexpr (std::is_arithmetic_v<T>) {
        return static_cast<double>(value);
    } else {
        return static_cast<float>(value);
    }
}

/// One past the greatest T. Unlike the greatest itself, it is exact in a double.
template <typename T>
constexpr double integer_bound = 2.0 * static_cast<double>(std::numeric_limits<T>::max() / 2 + 1);

template <typename T>
T narrowed(double value) {
    if constexpr (std::is_integral_v<T>) {
        value =
            std::isnan(value) ? 0 : std::max(std::nearbyint(value), static_cast<double>(std::numeric_limits<T>::min()));
        return value >= integer_bound<T> ? std::numeric_limits<T>::max() : static_cast<T>(value);
    } else if constexpr (std::is_floating_point_v<T>) {
        return static_cast<T>(value);
    } else {
        return T(static_cast<float>(value));
    }
}

template <typename T>
std::optional<T> fitted(const Scalar& value) {
    if constexpr (std::is_integral_v<T>) {
        return std::visit(
            [](auto held) {
                bool fits = false;
                if constexpr (std::is_integral_v<decltype(held)>) {
                    fits = std::in_range<T>(held);
                } else {
                    fits = held == std::trunc(held) && held >= static_cast<double>(std::numeric_limits<T>::min()) &&
                           held < integer_bound<T>;
                }
                return fits ? std::optional(static_cast<T>(held)) : std::nullopt;
            },
            value);
    } else {
        const double wide = to_double(value);
        const T rounded = narrowed<T>(wide);
        return std::isfinite(wide) && !std::isfinite(widened(rounded)) ? std::nullopt : std::optional(rounded);
    }
}

} // namespace

std::string_view to_string(ElementType type) {
    return names.at(static_cast<std::size_t>(type));
}

ElementType parse_element_type(std::string_view name) {
    for (const ElementType type : types) {
        if (to_string(type) == name) {
            return type;
        }
    }
    throw Error(ErrorCategory::input,
                fmt::format("'{}' is not an element type{}", name, suggestion(name, {names.begin(), names.end()})));
}

std::span<const ElementType> all_element_types() {
    return types;
}

double to_double(const Scalar& value) {
    return std::visit([](auto held) { return static_cast<double>(held); }, value);
}

Scalar load_scalar(ElementType type, const std::byte* from) {
    return with_type(type, [&]<typename T>(T) -> Scalar {
        if constexpr (!std::is_integral_v<T>) {
            return widened(load<T>(from));
        } else if constexpr (std::is_signed_v<T>) {
            return std::int64_t{load<T>(from)};
        } else {
            return std::uint64_t{load<T>(from)};
        }
    });
}

bool store_scalar(ElementType type, const Scalar& value, std::byte* to) {
    return with_type(type, [&]<typename T>(T) {
        const std::optional<T> result = fitted<T>(value);
        if (result) {
            std::memcpy(to, &*result, sizeof(T));
        }
        return result.has_value();
    });
}

std::string format_scalar(const Scalar& value, ElementType type) {
    const auto* real = std::get_if<double>(&value);
    if (real != nullptr && std::isnan(*real)) {
        return "nan";
    }
    if (real != nullptr && is_floating(type) && type != ElementType::f64) {
        return fmt::format("{}", static_cast<float>(*real));
    }
    return std::visit([](auto held) { return fmt::format("{}", held); }, value);
}

void widen(ElementType type, const std::byte* from, std::span<double> to) {
    with_type(type, [&]<typename T>(T) {
        for (std::size_t index = 0; index < to.size(); ++index) {
            to[index] = widened(load<T>(from + index * sizeof(T)));
        }
    });
}

void narrow(std::span<const double> from, ElementType type, std::byte* to) {
    with_type(type, [&]<typename T>(T) {
        for (std::size_t index = 0; index < from.size(); ++index) {
            const T value = narrowed<T>(from[index]);
            std::memcpy(to + index * sizeof(T), &value, sizeof(T));
        }
    });
}

} // namespace lathe
