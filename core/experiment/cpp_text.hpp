// Spells values as C++, for exported programs. Whatever a user wrote ends up inside a string literal.
#pragma once

#include <lathe/compute/geometry.hpp>
#include <lathe/compute/op.hpp>

namespace lathe::cpp {

[[nodiscard]] std::string literal(std::string_view text);
[[nodiscard]] std::string literal(double number);
[[nodiscard]] std::string literal(std::int64_t number);
[[nodiscard]] std::string literal(ElementType type);
[[nodiscard]] std::string literal(const TensorSpec& spec);
[[nodiscard]] std::string literal(const Attributes& attributes);
[[nodiscard]] std::string literal(const Geometry& geometry);

/// "{a, b}".
[[nodiscard]] std::string braced(const std::vector<std::string>& items);
/// "a, b".
[[nodiscard]] std::string joined(const std::vector<std::string>& items);
/// A number of its type, or a std::array of several. Halves are widened to float.
[[nodiscard]] std::string numbers(const HostTensor& values);
/// A std::array of the bytes.
[[nodiscard]] std::string byte_array(const Bytes& bytes);

} // namespace lathe::cpp
