#include "cancellation.hpp"

#include <lathe/checking/random_tensor.hpp>

#include <algorithm>
#include <cmath>

namespace lathe::worker {
namespace {

HostTensor disturbed(const HostTensor& values, double share, std::uint64_t seed) {
    if (!is_floating(values.type())) {
        return values;
    }
    const HostTensor factors = random_uniform({ElementType::f64, values.shape()}, 1 - share, 1 + share, seed);
    return HostTensor::build<double>(values.shape(), [&](std::span<double> to) {
        values.widen(0, to);
        std::ranges::transform(to, factors.values<double>(), to.begin(), std::multiplies());
    });
}

double median_distance(const HostTensor& a, const HostTensor& b) {
    std::vector<double> distances;
    for (std::size_t offset = 0; offset < a.size(); ++offset) {
        if (const double distance = std::abs(to_double(a.at(offset)) - to_double(b.at(offset)));
            std::isfinite(distance)) {
            distances.push_back(distance);
        }
    }
    const auto median = distances.begin() + static_cast<std::ptrdiff_t>(distances.size() / 2);
    std::ranges::nth_element(distances, median);
    return distances.empty() ? 0 : *median;
}

} // namespace

bool allow_for_cancellation(const Stage& stage, const Check& check, const TensorSet& tensors, Expectation& expected) {
    const Instance& instance = stage.instance();
    const double rtol = expected.tolerance.rtol;
    if (!check.equals || check.rtol || check.atol || rtol == 0 || instance.expanded(check) == check.equals->value) {
        return false;
    }
    const auto change_by = [&](double share) {
        const auto inputs = [&](const std::string& name) {
            return disturbed(tensors.initial_values(name).values, share, std::hash<std::string>()(name));
        };
        return median_distance(instance.reference(check, tensors.slot(expected.tensor).recipe.spec, inputs),
                               expected.reference.values);
    };
    // A change that does not shrink with the disturbance is a jump, and no measure of rounding.
    const double change = change_by(rtol);
    if (change <= expected.tolerance.atol || change_by(rtol / 16) > change / 8) {
        return false;
    }
    expected.tolerance.atol = change;
    return true;
}

} // namespace lathe::worker
