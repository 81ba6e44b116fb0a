// relu, sigmoid, tanh and gelu.
#include "layouts.hpp"
#include "ops.hpp"

#include <lathe/authoring/gradient.hpp>
#include <lathe/authoring/plans.hpp>
#include <lathe/authoring/portable_kernels.hpp>
#include <lathe/authoring/workloads.hpp>

#include <numbers>

namespace lathe::nn {
namespace {

using namespace authoring;

/// A function's value and derivative at one point.
struct Point {
    double value;
    double slope;
};

double squared_sech(double x) {
    return 1 / (std::cosh(x) * std::cosh(x));
}

Point relu_at(double x) {
    return {x < 0 ? 0 : x, x <= 0 ? 0.0 : 1.0};
}

Point sigmoid_at(double x) {
    return {1 / (1 + std::exp(-x)), squared_sech(x / 2) / 4};
}

Point tanh_at(double x) {
    return {std::tanh(x), squared_sech(x)};
}

Point gelu_at(double x) {
    const double share = std::erfc(-x / std::numbers::sqrt2) / 2;
    return {x * share, share + x * std::exp(-x * x / 2) / std::sqrt(2 * std::numbers::pi)};
}

Point gelu_tanh_at(double x) {
    const double factor = std::sqrt(8 / std::numbers::pi);
    const Point share = sigmoid_at(factor * (x + 0.044715 * x * x * x));
    return {x * share.value, share.value + x * share.slope * factor * (1 + 3 * 0.044715 * x * x)};
}

auto function_of(const std::string& activation, const OpCall& call) {
    static const std::map<std::string, Point (*)(double)> functions{
        {"relu", relu_at}, {"sigmoid", sigmoid_at}, {"tanh", tanh_at}, {"gelu", gelu_at}, {"gelu_tanh", gelu_tanh_at}};
    return functions.at(formula_name(activation, call));
}

/// `variants` are the attributes that the conformance suite tries.
void add_activation(Contribution& contribution, OpInfo info, std::string derivative, double flops,
                    const std::vector<Attributes>& variants = {{}}) {
    const std::string name = info.name;
    info.plugin = "nn";
    info.inputs = {{"X", "Any shape"}};
    info.outputs = {{"Y", "The same shape; may be X", false, 0}};
    info.types = {ElementType::f32, ElementType::f64};
    info.example = {{{"m", 512}, {"n", 1024}}, {"[m, n]"}};
    Op forward{.info = std::move(info),
               .shape_rule = [](const OpCall& call) { return std::vector{call.input(0)}; },
               .reference =
                   [name](const OpCall& call, const ReferenceInputs& inputs) {
                       return std::vector{
                           tabulate(call.input(0).shape, [at = function_of(name, call), x = values_of(inputs, 0)](
                                                             std::size_t i) { return at(x[i]).value; })};
                   },
               .flops = flops_per_element(flops),
               .tolerance_factor = name == "relu" ? 0.0 : 1.0,
               .shape_class = size_class,
               .workloads = vector_workloads(1)};
    for (const Attributes& variant : variants) {
        forward.cases.insert(forward.cases.end(), {{{Shape{7, 93}}, variant, 4},
                                                   {{Shape{100'003}}, variant, 4},
                                                   {{Shape{93}}, variant, 1e-3},
                                                   {{Shape{93}}, variant, 12},
                                                   {{Shape{4}}, variant, 1, {{0, {1e30, -1e30, 200, -200}}}},
                                                   {{Shape{}}, variant},
                                                   {{Shape{0, 3}}, variant},
                                                   {{Shape{3, 7}}, variant, 1, {{0, special_values()}}}});
    }

    Op backward = gradient_of(forward, {"[m, n]"}, std::move(derivative));
    backward.info.outputs[0].may_alias = 1;
    backward.flops = flops_per_element(flops + 2);
    backward.reference = [name](const OpCall& call, const ReferenceInputs& inputs) {
        return std::vector{tabulate(call.input(0).shape,
                                    [at = function_of(name, call), x = values_of(inputs, 0),
                                     dy = values_of(inputs, 1)](std::size_t i) { return dy[i] * at(x[i]).slope; })};
    };
    for (Op* op : {&forward, &backward}) {
        add_portable(
            contribution, op->info.name, refuses_missing_f64,
            [name, way = op == &forward ? "_forward" : "_backward"](const Backend& backend, const OpCall& call) {
                return plan_packed(backend, call, "activations.cl", formula_name(name, call) + way);
            });
        contribution.ops.push_back(std::move(*op));
    }
}

} // namespace

void describe_activations(Contribution& contribution) {
    add_activation(contribution, {.name = "relu", .summary = "Zeroes what is negative", .formula = "Y = max(X, 0)"},
                   "dX = dY where X > 0, and 0 elsewhere", 1);
    add_activation(
        contribution,
        {.name = "sigmoid", .summary = "Squeezes values between 0 and 1", .formula = "Y = 1 / (1 + exp(-X))"},
        "dX = dY * Y * (1 - Y)", 4);
    add_activation(contribution,
                   {.name = "tanh", .summary = "Squeezes values between -1 and 1", .formula = "Y = tanh(X)"},
                   "dX = dY * (1 - Y^2)", 4);
    add_activation(
        contribution,
        {.name = "gelu",
         .summary = "A smooth relu, from the normal distribution",
         .formula = "Y = X * P(X), where P(X) = (1 + erf(X / sqrt(2))) / 2",
         .attributes = {{"approximate", "\"tanh\" approximates P by a tanh", std::string("none"), {"none", "tanh"}}}},
        "dX = dY * (P(X) + X * P'(X))", 8, {{}, {{"approximate", std::string("tanh")}}});
}

} // namespace lathe::nn
