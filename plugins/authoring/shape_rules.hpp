// Checks that many ops' shape rules share. Each refusal names the argument, what was expected and what was given.
#pragma once

#include <lathe/compute/op.hpp>

namespace lathe::authoring {

/// Throws a plugin Error: "`argument` must `expectation`, but is `given`".
[[noreturn]] void refuse(std::string_view argument, std::string_view expectation, std::string_view given);

/// An attribute that is 0 or 1.
[[nodiscard]] AttributeInfo switch_attribute(std::string name, std::string help, bool is_on = false);
/// The switch of an op that may multiply f32 as TF32. It is off.
[[nodiscard]] AttributeInfo allow_tf32();

/// Refuses an input of another shape. A skipped input passes.
void require_shape(const OpCall& call, std::size_t input, std::string_view name, const Shape& shape);

/// A tensor seen as [outer, length, inner] around one axis: outer * inner lines, whose elements lie `inner` apart.
struct Lines {
    std::size_t outer = 1;
    std::size_t length = 1;
    std::size_t inner = 1;

    [[nodiscard]] std::size_t count() const { return outer * inner; }
};

/// A negative `axis` counts from the end. Refuses one that the tensor does not have.
[[nodiscard]] Lines lines_along(const TensorSpec& spec, std::int64_t axis);

/// An axis counted from the start. `name` is the attribute's, for the refusal.
[[nodiscard]] std::size_t axis_index(const TensorSpec& spec, std::int64_t axis, std::string_view name = "axis");

[[nodiscard]] constexpr std::size_t divide_up(std::size_t count, std::size_t step) {
    return (count + step - 1) / step;
}

} // namespace lathe::authoring
