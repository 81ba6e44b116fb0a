#include "kernel_step.hpp"

#include "compiler_options.hpp"
#include "fill.hpp"
#include "type_names.hpp"

#include <lathe/source/token.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lathe {
using expr::Value;
namespace {

std::string with_template_arguments(const Bindings& bindings, const std::string& kernel) {
    std::string result;
    std::size_t copied = 0;
    for (const Token& token : tokenize(kernel)) {
        const auto at = static_cast<std::size_t>(token.text.data() - kernel.data());
        if (const std::string name(token.text); at > kernel.find('<') && bindings.is_size_or_parameter(name)) {
            const Value value = *bindings.find(name);
            result += kernel.substr(copied, at - copied);
            result += value.is_bool() ? (value.truth() ? "true" : "false") : source_text(value);
            copied = at + name.size();
        }
    }
    return result + kernel.substr(copied);
}

std::vector<Value> numbers_of(const Bindings& bindings, const Formula& formula) {
    std::vector<Value> numbers = flattened(bindings.evaluate(formula));
    if (numbers.empty() || !std::ranges::all_of(numbers, &Value::is_number)) {
        bindings.fail(
            formula.line,
            fmt::format("an argument is a tensor, a number or a list of numbers, and {} is none", formula.value));
    }
    return numbers;
}

HostTensor typed_numbers(const Bindings& bindings, const ArgumentSpec& argument) {
    const BuiltinType type = *named_type(argument.type);
    const std::vector<Value> numbers = numbers_of(bindings, argument.formula);
    if (numbers.size() % type.lanes != 0) {
        bindings.fail(argument.formula.line,
                      fmt::format("{} takes {} numbers, not {}", argument.type, type.lanes, numbers.size()));
    }
    return bindings.at(argument.formula.line, [&] { return tensor_of(numbers, type.element); });
}

struct Layout {
    std::string bytes;
    std::size_t alignment = 1;

    void align(std::size_t to) { bytes.resize((bytes.size() + to - 1) / to * to); }
};

Layout laid_out(const Bindings& bindings, const ArgumentSpec& argument) {
    if (argument.kind == ArgumentSpec::Kind::typed) {
        const BuiltinType type = *named_type(argument.type);
        if (type.lanes == 3) {
            bindings.fail(argument.formula.line,
                          fmt::format("OpenCL and CUDA lay {} out differently; write a vector of 4 for OpenCL's, or a "
                                      "list of 3 numbers for CUDA's",
                                      argument.type));
        }
        return {std::string(typed_numbers(bindings, argument).bytes().text()), size_of(type.element) * type.lanes};
    }
    Layout whole;
    for (const ArgumentSpec& member : argument.fields) {
        const Layout field = laid_out(bindings, member);
        whole.align(field.alignment);
        whole.bytes += field.bytes;
        whole.alignment = std::max(whole.alignment, field.alignment);
    }
    whole.align(whole.alignment);
    return whole;
}

ArgumentValue value_of(const Bindings& bindings, const ArgumentSpec& argument,
                       const std::vector<std::string>& tensor_names) {
    const Formula& formula = argument.formula;
    ArgumentValue value{.line = formula.line};
    if (argument.kind == ArgumentSpec::Kind::local_bytes) {
        value.kind = ArgumentValue::Kind::local_bytes;
        value.local_bytes = bindings.count(formula, "local_bytes");
    } else if (argument.kind == ArgumentSpec::Kind::structure) {
        value.kind = ArgumentValue::Kind::raw;
        value.raw = Bytes(laid_out(bindings, argument).bytes);
    } else if (argument.kind == ArgumentSpec::Kind::typed) {
        value.typed = true;
        value.numbers = typed_numbers(bindings, argument);
    } else if (const expr::Expression expression(formula.value);
               expression.root().kind == expr::Node::Kind::name &&
               std::ranges::find(tensor_names, expression.root().name) != tensor_names.end()) {
        value.kind = ArgumentValue::Kind::tensor;
        value.tensor = expression.root().name;
    } else {
        const std::vector<Value> numbers = numbers_of(bindings, formula);
        value.numbers =
            tensor_of(numbers, std::ranges::all_of(numbers, &Value::is_integer) ? ElementType::i64 : ElementType::f64);
    }
    return value;
}

template <typename Result>
Result extent_of(const Bindings& bindings, const Formula& formula, std::string_view key, int least) {
    const std::vector<std::size_t> counts = bindings.counts(formula, key, least);
    if (counts.empty() || counts.size() > 3) {
        bindings.fail(formula.line, fmt::format("'{}' takes one to three numbers, not {}", key, counts.size()));
    }
    Result extent;
    std::ranges::copy(counts, extent.counts.begin());
    extent.rank = static_cast<unsigned>(counts.size());
    return extent;
}

std::optional<Geometry> geometry_of(const Bindings& bindings, const StepKeys& keys) {
    if (!keys.global && !keys.groups) {
        return std::nullopt;
    }
    Geometry geometry;
    if (keys.global) {
        geometry.extent = extent_of<Items>(bindings, *keys.global, "global", 0);
    } else {
        geometry.extent = extent_of<Groups>(bindings, *keys.groups, "groups", 0);
    }
    if (keys.local) {
        geometry.group_size = extent_of<GroupSize>(bindings, *keys.local, "local", 1);
    }
    if (keys.offset) {
        geometry.offset = extent_of<ItemOffset>(bindings, *keys.offset, "offset", 0);
    }
    if (keys.shared_bytes) {
        geometry.shared_bytes = bindings.count(*keys.shared_bytes, "shared_bytes");
    }
    return geometry;
}

} // namespace

KernelChoice choose_kernel(const Bindings& bindings, const StepKeys& keys) {
    if (!keys.source) {
        bindings.fail(keys.kernel ? keys.kernel->line : 0, "the step has no 'source' for this device");
    }
    const std::vector<std::string> options = options_of(keys);
    KernelChoice choice{.path = keys.source->value};
    choice.source = bindings.at(keys.source->line, [&] { return bindings.bundle().source(choice.path, options); });
    choice.options.flags = split_options(options).flags;
    for (const Named<ParameterSpec>& parameter : bindings.experiment().params) {
        if (parameter.value.define) {
            choice.options.defines[parameter.name] = source_text(*bindings.find(parameter.name));
        }
    }
    if (keys.kernel) {
        choice.kernel = with_template_arguments(bindings, keys.kernel->value);
        choice.options.kernels = {choice.kernel};
    }
    return choice;
}

KernelLaunch prepare_launch(const Bindings& bindings, const StepKeys& keys,
                            const std::vector<std::string>& tensor_names) {
    KernelLaunch launch{.geometry = geometry_of(bindings, keys)};
    if (keys.args) {
        for (const ArgumentSpec& argument : keys.args->value) {
            launch.arguments.push_back(value_of(bindings, argument, tensor_names));
        }
    }
    if (keys.symbols) {
        for (const Named<ArgumentSpec>& symbol : keys.symbols->value) {
            launch.symbols.push_back({symbol.name, value_of(bindings, symbol.value, tensor_names)});
        }
    }
    return launch;
}

} // namespace lathe
