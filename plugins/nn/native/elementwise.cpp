// The activations and dropout on the CPU. An output may be the input that its description allows.
#include "implementations.hpp"
#include "kernels/dropout_mask.h"
#include "ops/layouts.hpp"
#include "vector_math.hpp"

#include <lathe/authoring/native_loops.hpp>

namespace lathe::nn {
namespace {

using namespace authoring;
using std::erfc;
using std::exp;
using std::fabs;
using std::tanh;

#include "kernels/activations.h"

/// `formula` takes x, or x and dy.
template <typename T, auto formula>
std::unique_ptr<Plan> plan_formula(const OpCall& call) {
    return plan_from([size = call.input(0).size()](const Queue&, Buffers inputs, Buffers outputs) {
        const T* const x = elements<T>(inputs[0]);
        T* const out = elements<T>(outputs[0]);
        if constexpr (std::is_invocable_v<decltype(formula), T>) {
            for_each_element(size, [=](std::size_t i) { out[i] = formula(x[i]); });
        } else {
            for_each_element(size, [=, dy = elements<T>(inputs[1])](std::size_t i) { out[i] = formula(x[i], dy[i]); });
        }
    });
}

template <typename T>
std::unique_ptr<Plan> plan_activation(const std::string& formula, const OpCall& call) {
    using Planner = std::unique_ptr<Plan> (*)(const OpCall&);
    static const std::map<std::string, std::array<Planner, 2>> planners{
        {"relu", {plan_formula<T, relu_of<T>>, plan_formula<T, relu_slope<T>>}},
        {"sigmoid", {plan_formula<T, sigmoid_of<T>>, plan_formula<T, sigmoid_slope<T>>}},
        {"tanh", {plan_formula<T, tanh_of<T>>, plan_formula<T, tanh_slope<T>>}},
        {"gelu", {plan_formula<T, gelu_of<T>>, plan_formula<T, gelu_slope<T>>}},
        {"gelu_tanh", {plan_formula<T, gelu_tanh_of<T>>, plan_formula<T, gelu_tanh_slope<T>>}}};
    return planners.at(formula).at(call.inputs.size() - 1)(call);
}

template <typename T>
std::unique_ptr<Plan> plan_dropout(const OpCall& call) {
    return plan_from([size = call.input(0).size(), dropping = Dropping(call)](const Queue&, Buffers inputs,
                                                                              Buffers outputs) {
        const bool is_gradient = outputs.size() == 1;
        const auto keeps = [dropping](std::size_t i) { return dropout_keeps(dropping.seed, i, dropping.threshold); };
        for_each_element(
            size, [=, x = elements<T>(inputs[is_gradient ? 3 : 0]), y = elements<T>(outputs[0]),
                   factor = static_cast<T>(dropping.factor)](std::size_t i) { y[i] = x[i] * (keeps(i) ? factor : 0); });
        if (!is_gradient && outputs[1] != nullptr) {
            for_each_element(
                size, [=, mask = elements<std::uint8_t>(outputs[1])](std::size_t i) { mask[i] = keeps(i) ? 1 : 0; });
        }
    });
}

} // namespace

void add_native_elementwise(Contribution& contribution) {
    for (const char* suffix : {"", "_grad"}) {
        for (const std::string name : {"relu", "sigmoid", "tanh", "gelu"}) {
            add_native(contribution, name + suffix, [name]<typename T>(T, const OpCall& call) {
                return plan_activation<T>(formula_name(name, call), call);
            });
        }
        add_native(contribution, std::string("dropout") + suffix,
                   []<typename T>(T, const OpCall& call) { return plan_dropout<T>(call); });
    }
}

} // namespace lathe::nn
