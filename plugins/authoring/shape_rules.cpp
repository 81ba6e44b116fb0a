#include "shape_rules.hpp"

#include <lathe/base/error.hpp>

#include <fmt/core.h>

namespace lathe::authoring {

void refuse(std::string_view argument, std::string_view expectation, std::string_view given) {
    throw Error(ErrorCategory::plugin, fmt::format("{} must {}, but is {}", argument, expectation, given));
}

AttributeInfo switch_attribute(std::string name, std::string help, bool is_on) {
    return {std::move(name), std::move(help), std::int64_t{is_on ? 1 : 0}, {"0", "1"}};
}

AttributeInfo allow_tf32() {
    return switch_attribute(std::string(tf32_attribute), "1 lets a GPU round f32 factors to 10 bits, which is faster");
}

void require_shape(const OpCall& call, std::size_t input, std::string_view name, const Shape& shape) {
    if (call.has(input) && call.input(input).shape != shape) {
        refuse(name, "have the shape " + to_string(shape), to_string(call.input(input)));
    }
}

std::size_t axis_index(const TensorSpec& spec, std::int64_t axis, std::string_view name) {
    const auto rank = static_cast<std::int64_t>(spec.shape.size());
    if (rank == 0) {
        refuse("the input", "have at least one dimension", to_string(spec));
    }
    if (axis < -rank || axis >= rank) {
        refuse(name, fmt::format("be from {} to {} for {}", -rank, rank - 1, to_string(spec)), std::to_string(axis));
    }
    return static_cast<std::size_t>(axis < 0 ? axis + rank : axis);
}

Lines lines_along(const TensorSpec& spec, std::int64_t axis) {
    const auto chosen = spec.shape.begin() + static_cast<std::ptrdiff_t>(axis_index(spec, axis));
    return {element_count({spec.shape.begin(), chosen}), *chosen, element_count({chosen + 1, spec.shape.end()})};
}

} // namespace lathe::authoring
