#include "kernels/dropout_mask.h"
#include "layouts.hpp"
#include "ops.hpp"

#include <lathe/authoring/gradient.hpp>
#include <lathe/authoring/plans.hpp>
#include <lathe/authoring/portable_kernels.hpp>

namespace lathe::nn {
namespace {

using namespace authoring;

std::vector<TensorSpec> dropout_shapes(const OpCall& call) {
    const auto ratio = call.attribute<double>("ratio");
    if (!(ratio >= 0 && ratio < 1)) {
        refuse("ratio", "be at least 0 and less than 1", to_string(Attribute(ratio)));
    }
    return {call.input(0), {ElementType::u8, call.input(0).shape}};
}

/// The output and the mask for the last input that is given: the data, or the gradient of the output.
std::vector<HostTensor> dropout_reference(const OpCall& call, const ReferenceInputs& inputs) {
    const Dropping dropping(call);
    const bool is_gradient = call.outputs.size() == 1;
    const HostTensor mask = tabulate(call.input(0).shape, [&](std::size_t i) {
        return dropout_keeps(dropping.seed, i, dropping.threshold) ? 1 : 0;
    });
    const HostTensor output =
        tabulate(mask.shape(), [&, x = values_of(inputs, is_gradient ? 3 : 0), kept = mask.values<double>()](
                                   std::size_t i) { return x[i] * kept[i] * dropping.factor; });
    return is_gradient ? std::vector{output} : std::vector{output, mask};
}

Op dropout() {
    const auto training = [](double ratio, std::int64_t seed) {
        return Attributes{{"ratio", ratio}, {"seed", seed}, {"training_mode", std::int64_t{1}}};
    };
    const auto setting = [](std::string name) {
        return Operand{.name = std::move(name), .help = "In place of the attribute", .optional = true, .setting = true};
    };
    return {
        .info = {.name = "dropout",
                 .plugin = "nn",
                 .summary = "Zeroes random elements, the same ones on every device",
                 .formula = "output = data * mask / (1 - ratio)",
                 .inputs = {{"data", "Any shape"}, setting("ratio"), setting("training_mode")},
                 .outputs = {{"output", "The same shape; may be data", false, 0},
                             {"mask", "u8: 1 where an element is kept", true}},
                 .attributes = {{"ratio", "The share to drop: at least 0 and less than 1", 0.5},
                                switch_attribute("training_mode", "0 drops nothing"),
                                {"seed", "With an element's offset, it decides whether that is kept", std::int64_t{0}}},
                 .types = {ElementType::f32, ElementType::f64},
                 .example = {{{"m", 256}, {"n", 256}}, {"[m, n]"}, training(0.25, 1)}},
        .shape_rule = dropout_shapes,
        .reference = dropout_reference,
        .flops = flops_per_element(1),
        .cases = {{{Shape{7, 93}}, training(0.3, 1)},
                  {{Shape{100'003}}, training(0.9, -123'456'789'012)},
                  {{Shape{7, 93}}, training(0, 2)},
                  {{Shape{7, 93}}},
                  {{Shape{}}, training(0.1, 3)},
                  {{Shape{3, 0}}, training(0.5, 4)},
                  {{Shape{9, 7}}, training(0.5, 5), 1, {{0, special_values()}}}},
    };
}

std::unique_ptr<Plan> plan_dropout(const Backend& backend, const OpCall& call) {
    const Program program = portable_program(backend, "dropout.cl", {{"REAL", real_type_name(call.type())}});
    return plan_from([apply = program.kernel("dropout"), mask = program.kernel("dropout_mask"),
                      dropping = Dropping(call), geometry = pack_geometry(backend.hardware(), call.input(0)),
                      size = call.input(0).size()](const Queue& queue, Buffers inputs, Buffers outputs) mutable {
        const bool is_gradient = outputs.size() == 1;
        apply.launch(
            queue, geometry,
            {*inputs[is_gradient ? 3 : 0], *outputs[0], dropping.factor, dropping.seed, dropping.threshold, size});
        if (!is_gradient && outputs[1] != nullptr) {
            mask.launch(queue, geometry, {*outputs[1], dropping.seed, dropping.threshold, size});
        }
    });
}

} // namespace

void describe_dropout(Contribution& contribution) {
    const Op forward = dropout();
    Op backward =
        gradient_of(forward, {"[m, n]"}, "ddata = doutput * mask / (1 - ratio), with the mask of the same seed");
    backward.info.outputs[0].may_alias = 3;
    backward.reference = dropout_reference;
    backward.flops = forward.flops;
    for (const Op& op : {forward, backward}) {
        contribution.ops.push_back(op);
        add_portable(contribution, op.info.name, refuses_missing_f64, plan_dropout);
    }
}

} // namespace lathe::nn
