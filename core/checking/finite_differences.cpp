// Checks a gradient op against its forward op alone. With L = the sum of output * its gradient, moving one input a
// little along a random direction must change L by the gradient's product with that direction.
#include "case_inputs.hpp"
#include "random_tensor.hpp"
#include "test_case.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lathe::detail {
namespace {

/// Small enough that no kink of relu or max_pool is likely to lie within it.
constexpr double step = 1e-7;
constexpr std::size_t most_elements = 50'000;

std::vector<SharedTensor> run_on(const Backend& backend, const std::string& op,
                                 std::span<const std::optional<HostTensor>> values, const Attributes& attributes,
                                 const std::vector<bool>& asked = {}) {
    std::vector<std::optional<SharedTensor>> tensors(values.size());
    OpInputs inputs;
    for (std::size_t index = 0; index < values.size(); ++index) {
        inputs.push_back(values[index] ? &tensors[index].emplace(*values[index]) : nullptr);
    }
    return run_op(backend, op, inputs, attributes, asked);
}

/// A sum, and the size that its rounding errors and its chance cancellations go by.
struct Sum {
    double total = 0;
    double squares = 0;

    void add(double term) {
        total += term;
        squares += term * term;
    }
};

void test_case(const Backend& backend, const Op& gradient, const OpCase& example, const ReferenceInputs& values) {
    const OpInfo& forward = find_op(gradient.info.gradient_of).info;
    const std::size_t count = forward.inputs.size();
    const std::vector<SharedTensor> gradients = run_on(backend, gradient.info.name, values, example.attributes);
    for (std::size_t input = 0; input < count && input < gradients.size(); ++input) {
        if (gradients[input].size() == 0) {
            continue;
        }
        const HostTensor& x = values[input].value();
        const HostTensor direction = random_uniform(x.spec(), -1, 1, input + 1000);
        const auto moved = [&](double distance) {
            ReferenceInputs inputs(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(count));
            inputs[input] = HostTensor::build<double>(x.shape(), [&](std::span<double> to) {
                std::ranges::transform(x.values<double>(), direction.values<double>(), to.begin(),
                                       [&](double value, double along) { return value + distance * along; });
            });
            return run_on(backend, forward.name, inputs, example.attributes);
        };
        const std::vector<SharedTensor> ahead = moved(step);
        const std::vector<SharedTensor> behind = moved(-step);

        Sum measured;
        Sum level;
        for (std::size_t output = 0; count + output < values.size(); ++output) {
            if (!values[count + output]) {
                continue;
            }
            const std::span<const double> weights = values[count + output]->values<double>();
            const auto high = ahead[output].read<double>();
            const auto low = behind[output].read<double>();
            for (std::size_t i = 0; i < weights.size(); ++i) {
                measured.add(weights[i] * (high[i] - low[i]) / (2 * step));
                level.add(weights[i] * high[i]);
            }
        }
        Sum claimed;
        const auto slopes = gradients[input].read<double>();
        for (std::size_t i = 0; i < slopes.size(); ++i) {
            claimed.add(slopes[i] * direction.values<double>()[i]);
        }
        // The second term is the outputs' rounding, divided by the step.
        const double allowed =
            1e-6 * std::sqrt(measured.squares + claimed.squares) + 1e-14 / step * std::sqrt(level.squares);
        expect(std::abs(measured.total - claimed.total) <= allowed,
               fmt::format("{} gives a slope of {} along a random direction, but {} changes by {}",
                           gradient.info.outputs[input].name, claimed.total, forward.name, measured.total));
    }
}

} // namespace

void test_by_finite_differences(const Backend& backend, const Op& gradient) {
    if (!backend.hardware().has_f64 || std::ranges::count(gradient.info.types, ElementType::f64) == 0) {
        throw Skipped("finite differences need f64");
    }
    bool ran = false;
    for (std::size_t index = 0; index < gradient.cases.size(); ++index) {
        const OpCase& example = gradient.cases[index];
        const OpCall call = gradient.bind_case(example, ElementType::f64);
        // Chosen values sit on kinks and ties on purpose, and huge ones swallow the step.
        const bool is_smooth = example.scale <= 10 && std::ranges::all_of(example.values, [&](const auto& given) {
                                   return gradient.info.inputs[given.first].type.has_value();
                               });
        if (!is_smooth || call.input(0).size() == 0 || call.input(0).size() > most_elements) {
            continue;
        }
        try {
            test_case(backend, gradient, example, case_inputs(gradient.info, example, call, index));
        } catch (const Error& error) {
            throw error.within(describe_call(gradient.info, call, example));
        }
        ran = true;
    }
    expect(ran, "none of its cases is small and smooth enough for finite differences");
}

} // namespace lathe::detail
