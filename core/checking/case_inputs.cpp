#include "case_inputs.hpp"

#include "random_tensor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lathe::detail {
namespace {

HostTensor random_input(const TensorSpec& spec, Domain domain, double scale, std::uint64_t seed) {
    if (!is_floating(spec.type)) {
        // The whole range, or as much of it as an f64 reference holds exactly.
        const std::size_t bits = std::min<std::size_t>(8 * size_of(spec.type), 53);
        const std::int64_t count = std::int64_t{1} << bits;
        const std::int64_t low = spec.type < ElementType::u8 ? -count / 2 : 0;
        return random_integers(spec, domain == Domain::positive ? 1 : low, low + count, seed);
    }
    if (domain == Domain::dominant) {
        return random_dominant(spec, seed);
    }
    if (domain == Domain::positive) {
        return random_uniform(spec, 0.5 * scale, 1.5 * scale, seed);
    }
    if (domain == Domain::weights && spec.size() > 0 && !spec.shape.empty()) {
        scale /= std::sqrt(static_cast<double>(spec.shape.back()));
    }
    return random_uniform(spec, -scale, 1.25 * scale, seed);
}

HostTensor repeated(const TensorSpec& spec, const std::vector<double>& pattern) {
    return HostTensor::build<double>(spec.shape,
                                     [&](std::span<double> values) {
                                         for (std::size_t offset = 0; offset < values.size(); ++offset) {
                                             values[offset] = pattern.at(offset % pattern.size());
                                         }
                                     })
        .converted(spec.type);
}

} // namespace

ReferenceInputs case_inputs(const OpInfo& op, const OpCase& example, const OpCall& call, std::uint64_t seed) {
    ReferenceInputs values(call.inputs.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (call.has(i)) {
            values[i] = example.values.contains(i)
                            ? repeated(call.input(i), example.values.at(i))
                            : random_input(call.input(i), op.inputs[i].domain, example.scale, seed * values.size() + i);
        }
    }
    return values;
}

std::string describe_call(const OpInfo& op, const OpCall& call, const OpCase& example) {
    std::string text;
    for (const std::optional<TensorSpec>& input : call.inputs) {
        text += fmt::format("{}{}", text.empty() ? "" : ", ", input ? to_string(*input) : "-");
    }
    for (const auto& [name, value] : example.attributes) {
        text += fmt::format(", {} = {}", name, to_string(value));
    }
    for (std::size_t index = 0; index < call.asked.size(); ++index) {
        text += call.asked[index] ? "" : ", without " + op.outputs[index].name;
    }
    return text;
}

} // namespace lathe::detail
