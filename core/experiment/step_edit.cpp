#include "step_edit.hpp"

#include "experiment_edit.hpp"
#include "guessing/names_in_use.hpp"
#include "op_experiment.hpp"
#include "type_names.hpp"

#include <lathe/tuning/expression.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace lathe {
namespace {

using Names = std::vector<std::string>;

Experiment parsed(const std::string& text) {
    return parse_experiment(text, "the experiment");
}

std::string accepted(std::string text) {
    try {
        static_cast<void>(parsed(text));
    } catch (const ExperimentError& error) {
        throw Error(ErrorCategory::input, "that would break the experiment: " + error.diagnostic().message);
    }
    return text;
}

bool holds(const Names& names, const std::string& name) {
    return std::ranges::find(names, name) != names.end();
}

/// The step's own keys, or an override's where only those say what it runs.
const StepKeys& chief_keys(const Step& step) {
    for (const Step* table : step.with_overrides()) {
        if (table->keys.outputs || table->keys.args) {
            return table->keys;
        }
    }
    return step.keys;
}

Names tensors_of(const StepKeys& keys, const Names& known) {
    Names names = keys.inputs ? keys.inputs->value : Names();
    if (keys.outputs) {
        names.insert(names.end(), keys.outputs->value.begin(), keys.outputs->value.end());
    }
    for (const ArgumentSpec& argument : keys.args ? keys.args->value : std::vector<ArgumentSpec>()) {
        names.push_back(argument.formula.value);
    }
    std::erase_if(names, [&](const std::string& name) { return !holds(known, name); });
    return names;
}

/// Makes steps [first, end) of `experiment`, which `text` still holds in their places, read `to` in place of `from`.
std::string redirected(std::string text, const Experiment& experiment, std::size_t first, std::size_t end,
                       const std::string& from, const std::string& to) {
    for (std::size_t step = first; step < end; ++step) {
        for (const Step* table : experiment.steps[step].with_overrides()) {
            const StepKeys& keys = table->keys;
            for (std::size_t index = 0; keys.inputs && index < keys.inputs->value.size(); ++index) {
                if (keys.inputs->value[index] == from) {
                    text = set_value(text, keys.inputs->path / index, toml_string(to));
                }
            }
            for (std::size_t index = 0; keys.args && index < keys.args->value.size(); ++index) {
                const ArgumentSpec& argument = keys.args->value[index];
                if (argument.kind == ArgumentSpec::Kind::expression && argument.formula.value == from) {
                    text = set_value(text, keys.args->path / index, toml_string(to));
                }
            }
        }
    }
    return text;
}

std::string reference_of(const std::string& tensor) {
    return fmt::format("reference({})", tensor);
}

/// Gives the checks of `from` to `to`, or removes them where that is "-".
std::string with_checks_moved(std::string text, const Experiment& experiment, const std::string& from,
                              const std::string& to) {
    for (std::size_t index = experiment.checks.size(); index-- > 0;) {
        const Check& check = experiment.checks[index];
        if (check.tensor.value != from) {
            continue;
        }
        if (check.equals && check.equals->value == reference_of(from)) {
            text = set_value(text, check.equals->path, toml_string(reference_of(to)));
        }
        text = to == "-" ? remove_value(text, {"check", index}) : set_value(text, check.tensor.path, toml_string(to));
    }
    return text;
}

std::string first_free(const Experiment& experiment, const Names& also_taken, const std::string& stem) {
    Names taken = experiment.tensor_names();
    taken.insert(taken.end(), also_taken.begin(), also_taken.end());
    std::ranges::copy(experiment.value_names(), std::back_inserter(taken));
    std::string name = stem;
    for (int number = 2; holds(taken, name); ++number) {
        name = stem + std::to_string(number);
    }
    return name;
}

/// The shape of one of the example's inputs, once the sizes that name the first input's extents are the feed's.
std::string following_shape(const OpExample& example, std::size_t input, const std::optional<TensorSpec>& feed) {
    if (feed && example.shapes[input] == example.shapes.front()) {
        return to_string(feed->shape);
    }
    std::map<std::string, std::int64_t> sizes(example.sizes.begin(), example.sizes.end());
    const expr::Expression first(example.shapes.front().empty() ? "[]" : example.shapes.front());
    const std::vector<expr::Node>& extents = first.root().children;
    // From the last axis, as in broadcasting.
    for (std::size_t back = 1; feed && back <= std::min(extents.size(), feed->shape.size()); ++back) {
        if (const expr::Node& extent = extents[extents.size() - back]; extent.kind == expr::Node::Kind::name) {
            sizes[extent.name] = static_cast<std::int64_t>(feed->shape[feed->shape.size() - back]);
        }
    }
    const expr::Expression shape(example.shapes[input]);
    std::vector<expr::Value> values;
    for (const std::string& name : shape.names()) {
        values.emplace_back(sizes[name]);
    }
    return to_string(shape.evaluate(values));
}

} // namespace

StepFlow flow_of(const Experiment& experiment, std::size_t step) {
    const Names known = experiment.tensor_names();
    const StepKeys& keys = chief_keys(experiment.steps.at(step));
    if (keys.outputs) {
        const auto first = [&](const auto& list) {
            const Names names = tensors_of({.inputs = list}, known);
            return names.empty() ? std::string() : names.front();
        };
        return {first(keys.inputs), first(keys.outputs)};
    }
    Names earlier;
    for (std::size_t index = 0; index < step; ++index) {
        std::ranges::copy(tensors_of(chief_keys(experiment.steps[index]), known), std::back_inserter(earlier));
    }
    const Names own = tensors_of(keys, known);
    if (own.empty()) {
        return {};
    }
    StepFlow flow{own.back(), own.back()};
    for (const std::string& name : own) {
        const auto declared = std::ranges::find(experiment.tensors, name, &Named<TensorDeclaration>::name);
        if (declared != experiment.tensors.end() && !declared->value.fill && !declared->value.file &&
            !holds(earlier, name)) {
            flow = {"", name};
        }
    }
    // Of its other tensors, the one that an earlier step used last.
    std::ptrdiff_t latest = -1;
    for (const std::string& name : flow.input.empty() ? own : Names()) {
        const std::ptrdiff_t place = earlier.rend() - std::find(earlier.rbegin(), earlier.rend(), name);
        if (name != flow.output && place > latest) {
            latest = place;
            flow.input = name;
        }
    }
    return flow;
}

std::string free_name(const Experiment& experiment, const std::string& stem) {
    return first_free(experiment, {}, stem);
}

std::string append_op_step(const std::string& text, const OpInfo& op, const Feed& feed) {
    const Experiment experiment = parsed(text);
    const OpUse use = example_use(op);
    const StepKeys example = parsed(op_experiment(op, use)).steps.front().keys;
    std::string result = text;
    Names taken;
    const auto claim = [&](const std::string& stem) { return taken.emplace_back(first_free(experiment, taken, stem)); };

    Names inputs = example.inputs->value;
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        if (index == 0 && !feed.tensor.empty()) {
            inputs[index] = feed.tensor;
        } else if (inputs[index] != "-") {
            inputs[index] = claim(inputs[index]);
            result = set_value(result, {"tensors", inputs[index]}, use.tensors[index]);
            result =
                set_value(result, {"tensors", inputs[index], "shape"}, following_shape(op.example, index, feed.spec));
            if (feed.spec && is_floating(feed.spec->type) && !op.inputs[index].type) {
                result = set_value(result, {"tensors", inputs[index], "type"}, toml_string(to_string(feed.spec->type)));
            }
        }
    }
    const bool derivable =
        std::ranges::all_of(experiment.steps, [](const Step& step) { return step.keys.op.has_value(); });
    Names outputs = example.outputs->value;
    for (std::string& output : outputs) {
        output = output == "-" ? output : claim(output);
    }
    result = append_table(
        result, "step",
        {{"op", toml_string(op.name)}, {"inputs", toml_operands(inputs)}, {"outputs", toml_operands(outputs)}});
    for (const Named<Formula>& attribute :
         example.attributes ? example.attributes->value : std::vector<Named<Formula>>()) {
        result = set_value(result, {"step", experiment.steps.size(), "attributes", attribute.name},
                           toml_attribute(attribute.value.value));
    }
    for (const std::string& output : derivable ? outputs : Names()) {
        if (output != "-") {
            result = append_table(result, "check",
                                  {{"tensor", toml_string(output)}, {"equals", toml_string(reference_of(output))}});
        }
    }
    return accepted(result);
}

StarterKernel append_kernel_step(const std::string& text, const std::string& name, bool cpp, const Feed& feed) {
    const TensorSpec& spec = feed.spec.value();
    const std::string type(to_string(spec.type));
    if (is_floating(spec.type) && size_of(spec.type) < sizeof(float)) {
        throw Error(ErrorCategory::input, fmt::format("{} holds {}, which plain C has no type for: add a kernel from a "
                                                      "file of your own",
                                                      feed.tensor, type));
    }
    const Experiment experiment = parsed(text);
    const std::string output = free_name(experiment, "out");
    const bool declared = std::ranges::count(experiment.tensors, feed.tensor, &Named<TensorDeclaration>::name) > 0;
    const std::string count = toml_string(output + ".size");
    std::vector<Named<std::string>> keys{{"source", toml_string(name + (cpp ? ".cpp" : ".cl"))},
                                         {"args", toml_array({toml_string(feed.tensor), toml_string(output), count})}};
    if (!cpp) {
        keys.push_back({"global", toml_array({count})});
        keys.push_back({"local", "[256]"});
    }
    const std::string tensor = fmt::format("{{ type = {}, shape = {} }}", toml_string(type),
                                           declared ? toml_string(feed.tensor + ".shape") : to_string(spec.shape));
    const std::string element = c_spelling(type);
    return {accepted(append_table(set_value(text, {"tensors", output}, tensor), "step", keys)),
            cpp ? fmt::format("extern \"C\" void {0}(const {1}* x, {1}* y, long n) {{\n"
                              "    for (long i = 0; i < n; ++i) {{\n        y[i] = x[i];\n    }}\n}}\n",
                              name, element)
                : fmt::format("#include <lathe/portable.h> // one source for OpenCL and CUDA\n\n"
                              "KERNEL void {0}(GLOBAL const {1}* x, GLOBAL {1}* y, long n) {{\n"
                              "    const long i = GLOBAL_ID(0);\n    if (i < n) {{\n        y[i] = x[i];\n    }}\n}}\n",
                              name, element)};
}

std::string remove_step(const std::string& text, std::size_t step) {
    const Experiment before = parsed(text);
    const StepFlow flow = flow_of(before, step);
    const StepKeys& keys = chief_keys(before.steps[step]);
    std::string result = text;
    if (!flow.input.empty() && !flow.output.empty()) {
        result = redirected(result, before, step + 1, before.steps.size(), flow.output, flow.input);
    }
    const Names written = keys.outputs ? keys.outputs->value : Names{flow.output};
    for (std::size_t index = before.checks.size(); index-- > 0;) {
        if (const std::string& checked = before.checks[index].tensor.value;
            checked != flow.input && holds(written, checked)) {
            result = remove_value(result, {"check", index});
        }
    }
    result = accepted(remove_value(result, {"step", step}));
    const std::set<std::string> used = guessing::names_in_use(before);
    const std::set<std::string> still_used = guessing::names_in_use(parsed(result));
    for (const Named<TensorDeclaration>& tensor : before.tensors) {
        if (used.contains(tensor.name) && !still_used.contains(tensor.name)) {
            result = remove_value(result, {"tensors", tensor.name});
        }
    }
    return accepted(result);
}

std::string swap_steps(const std::string& text, std::size_t step) {
    const Experiment experiment = parsed(text);
    const StepFlow first = flow_of(experiment, step);
    const StepFlow second = flow_of(experiment, step + 1);
    std::string result = text;
    const std::set<std::string> chain{"", first.input, first.output, second.output};
    if (second.input == first.output && chain.size() == 4) {
        result = redirected(result, experiment, step, step + 1, first.input, second.output);
        result = redirected(result, experiment, step + 1, step + 2, first.output, first.input);
        result = redirected(result, experiment, step + 2, experiment.steps.size(), second.output, first.output);
    }
    return accepted(swap_tables(result, "step", step));
}

std::string set_operand(const std::string& text, const Placed<Names>& list, std::size_t index,
                        const std::string& name) {
    Names names = list.value;
    names.resize(std::max(names.size(), index + 1), "-");
    names[index] = name;
    return accepted(set_value(text, list.path, toml_operands(names)));
}

std::string rename_output(const std::string& text, std::size_t step, const Placed<Names>& list, std::size_t index,
                          const std::string& name) {
    const std::string old = index < list.value.size() ? list.value[index] : "-";
    if (old == "-") {
        return set_operand(text, list, index, name);
    }
    const Experiment experiment = parsed(text);
    const std::size_t end = name == "-" ? 0 : experiment.steps.size();
    return set_operand(with_checks_moved(redirected(text, experiment, step + 1, end, old, name), experiment, old, name),
                       list, index, name);
}

} // namespace lathe
