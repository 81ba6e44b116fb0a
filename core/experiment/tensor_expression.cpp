#include "tensor_expression.hpp"

#include "array_functions.hpp"
#include "fill.hpp"
#include "type_names.hpp"

#include <lathe/base/suggestion.hpp>
#include <lathe/base/units.hpp>

#include <fmt/core.h>

#include <numeric>
#include <utility>

namespace lathe {
using expr::Node;
using expr::Value;
namespace {

using Kind = Node::Kind;

/// In the order of array::Reduction.
const std::vector<std::string> reductions{"sum", "mean", "prod", "max", "min"};

std::vector<std::string> function_names() {
    std::vector<std::string> names{"where", "clip", "reshape", "cumsum", "arange", "bincount"};
    names.insert(names.end(), reductions.begin(), reductions.end());
    for (const array::Elementwise& function : array::elementwise_functions()) {
        names.emplace_back(function.name);
    }
    std::ranges::move(element_type_names(), std::back_inserter(names));
    return names;
}

/// The op that a node calls, or null. Lathe's own functions come first, so that they need no plugin.
const Op* called_op(const Node& node) {
    static const std::vector<std::string> functions = function_names();
    if (node.kind != Kind::call || std::ranges::find(functions, node.name) != functions.end()) {
        return nullptr;
    }
    const std::vector<const Op*> ops = all_ops();
    const auto found = std::ranges::find_if(ops, [&](const Op* op) { return op->info.name == node.name; });
    return found == ops.end() ? nullptr : *found;
}

bool is_none(const Node& node) {
    return node.kind == Kind::constant && node.constant.is_none();
}

LazyArray constant_array(const Value& value) {
    Shape shape;
    for (const Value* level = &value; level != nullptr && level->is_list();) {
        shape.push_back(level->list().size());
        level = level->list().empty() ? nullptr : level->list().data();
    }
    return LazyArray(tensor_of(flattened(value), ElementType::f64)).reshaped(shape);
}

LazyArray rounded_to(ElementType type, const LazyArray& input) {
    return {input.shape(), [input, type](std::size_t offset, std::span<double> to) {
                alignas(double) std::array<std::byte, sizeof(LazyArray::Block)> narrowed;
                input.read(offset, to);
                narrow(to, type, narrowed.data());
                widen(type, narrowed.data(), to);
            }};
}

class Evaluator {
public:
    Evaluator(const expr::Expression& expression, const Bindings& bindings, const InitialValues& initial)
        : expression_(expression), bindings_(bindings), initial_(initial) {}

    LazyArray value(const Node& node) {
        try {
            return is_scalar(node) ? constant_array(scalar(node)) : compute(node);
        } catch (const expr::ExpressionError&) {
            throw;
        } catch (const ExperimentError&) {
            throw;
        } catch (const Error& error) {
            expression_.fail(node, error.what());
        }
    }

private:
    /// Whether the expression language can evaluate it by itself.
    [[nodiscard]] bool is_scalar(const Node& node) const {
        if (node.kind == Kind::name) {
            return tensor_read_by(bindings_, node.name).empty();
        }
        return (node.kind != Kind::call || node.function != nullptr) &&
               std::ranges::all_of(node.children, [this](const Node& child) { return is_scalar(child); });
    }

    [[nodiscard]] Value scalar(const Node& node) const { return expression_.evaluate(node, bindings_); }

    [[nodiscard]] std::size_t count(const Node& node) const {
        const std::int64_t number = scalar(node).whole_number();
        if (number < 0 || number > std::int64_t{LazyArray::max_made_elements}) {
            expression_.fail(node, "a count cannot be negative, or over 2^33");
        }
        return static_cast<std::size_t>(number);
    }

    LazyArray compute(const Node& node) {
        const std::vector<Node>& children = node.children;
        switch (node.kind) {
        case Kind::name: {
            const LazyArray tensor(initial_(tensor_read_by(bindings_, node.name)));
            return node.name.ends_with(".T") ? tensor.transposed() : tensor;
        }
        case Kind::unary:
            return array::operate(node.op, value(children[0]));
        case Kind::binary:
            return array::operate(node.op, value(children[0]), value(children[1]));
        case Kind::comparison:
        case Kind::logical_and:
        case Kind::logical_or:
            return truth(node);
        case Kind::conditional:
            if (is_scalar(children[1])) {
                return value(children[scalar(children[1]).truth() ? 0 : 2]);
            }
            return array::where(value(children[1]), value(children[0]), value(children[2]));
        case Kind::index:
            return indexed(children[0], children[1]);
        case Kind::call:
            return called(node);
        default:
            expression_.fail(node, "a list cannot hold tensors");
        }
    }

    LazyArray truth(const Node& node) {
        if (node.children.size() > expr::max_depth) {
            expression_.fail(node, fmt::format("at most {} conditions on tensors may be joined", expr::max_depth));
        }
        const bool any = node.kind == Kind::logical_or;
        LazyArray result(any ? 0.0 : 1.0);
        for (std::size_t index = node.kind == Kind::comparison ? 1 : 0; index < node.children.size(); ++index) {
            LazyArray part = value(node.children[index]);
            if (node.kind == Kind::comparison) {
                part = array::operate(node.comparisons[index - 1], value(node.children[index - 1]), part);
            }
            result = result.zip(part, [any](double a, double b) { return any ? a != 0 || b != 0 : a != 0 && b != 0; });
        }
        return result;
    }

    LazyArray indexed(const Node& source, const Node& index) {
        const Op* op = called_op(source);
        return op != nullptr && op->info.outputs.size() > 1 ? op_output(*op, source, count(index))
                                                            : array::take(value(source), value(index));
    }

    LazyArray op_output(const Op& op, const Node& call, std::size_t output) {
        const std::size_t positional = call.children.size() - call.keywords.size();
        ReferenceInputs inputs;
        for (const Node& input : std::span(call.children).first(positional)) {
            inputs.push_back(is_none(input) ? std::nullopt : std::optional(value(input).computed()));
        }
        Attributes attributes;
        for (std::size_t index = 0; index < call.keywords.size(); ++index) {
            const std::string& name = call.keywords[index];
            attributes[name] = to_attribute(op.info, name, scalar(call.children[positional + index]));
        }
        const std::vector<HostTensor> outputs = op.evaluate(inputs, attributes);
        if (output >= outputs.size()) {
            expression_.fail(call, fmt::format("{} has {}", op.info.name, format_count(outputs.size(), "output")));
        }
        return LazyArray(outputs[output]);
    }

    /// One node for each of `parameters`. Those after the first `required` may be null.
    [[nodiscard]] std::vector<const Node*> arguments(const Node& call, const std::vector<std::string>& parameters,
                                                     std::size_t required) const {
        const std::size_t positional = call.children.size() - call.keywords.size();
        std::vector<const Node*> bound(parameters.size());
        bool fits = true;
        for (std::size_t index = 0; fits && index < call.children.size(); ++index) {
            const std::size_t slot =
                index < positional
                    ? index
                    : std::ranges::find(parameters, call.keywords[index - positional]) - parameters.begin();
            fits = slot < bound.size() && std::exchange(bound[slot], &call.children[index]) == nullptr;
        }
        std::string usage;
        for (std::size_t slot = 0; slot < bound.size(); ++slot) {
            bound[slot] = bound[slot] != nullptr && is_none(*bound[slot]) ? nullptr : bound[slot];
            fits = fits && (slot >= required || bound[slot] != nullptr);
            usage += fmt::format("{}{}{}", slot > 0 ? ", " : "", parameters[slot], slot < required ? "" : "=...");
        }
        if (!fits) {
            expression_.fail(call, fmt::format("the arguments do not fit {}({})", call.name, usage));
        }
        return bound;
    }

    LazyArray elementwise(const Node& call, std::string_view name) {
        const auto function = std::ranges::find(array::elementwise_functions(), name, &array::Elementwise::name);
        if (function->unary != nullptr) {
            return value(*arguments(call, {"x"}, 1)[0]).map(function->unary);
        }
        const std::vector<const Node*> given = arguments(call, {"a", "b"}, 2);
        return value(*given[0]).zip(value(*given[1]), function->binary);
    }

    LazyArray reduced(const Node& call, array::Reduction reduction) {
        // Python reads max(x, 0) as the greater of the two, and so do kernels. An axis therefore needs its name.
        if (reduction >= array::Reduction::max && call.children.size() - call.keywords.size() > 1) {
            return elementwise(call, reduction == array::Reduction::max ? "maximum" : "minimum");
        }
        const std::vector<const Node*> given = arguments(call, {"x", "axis", "keepdims"}, 1);
        const LazyArray input = value(*given[0]);
        std::vector<std::int64_t> axes(input.shape().size());
        std::iota(axes.begin(), axes.end(), 0);
        if (given[1] != nullptr) {
            axes.clear();
            std::ranges::transform(scalar(*given[1]).elements(), std::back_inserter(axes), &Value::integer);
        }
        return array::reduce(reduction, input, axes, given[2] != nullptr && scalar(*given[2]).truth());
    }

    LazyArray reshaped(const Node& call) {
        const std::vector<const Node*> given = arguments(call, {"x", "shape"}, 2);
        const LazyArray input = value(*given[0]);
        const std::vector<Value> extents = scalar(*given[1]).elements();
        const auto free = std::ranges::find(extents, Value(-1));
        Shape shape;
        for (auto extent = extents.begin(); extent != extents.end(); ++extent) {
            if (extent != free && extent->whole_number() < 0) {
                expression_.fail(*given[1], "a shape may have one -1, and no other negative number");
            }
            shape.push_back(extent == free ? 1 : static_cast<std::size_t>(extent->whole_number()));
        }
        if (free != extents.end()) {
            shape[free - extents.begin()] = input.size() / std::max<std::size_t>(element_count(shape), 1);
        }
        return input.reshaped(shape);
    }

    LazyArray called(const Node& call) {
        const std::string& name = call.name;
        if (const Op* op = called_op(call)) {
            return op_output(*op, call, 0);
        }
        if (const auto found = std::ranges::find(reductions, name); found != reductions.end()) {
            return reduced(call, static_cast<array::Reduction>(found - reductions.begin()));
        }
        if (std::ranges::count(array::elementwise_functions(), name, &array::Elementwise::name) > 0) {
            return elementwise(call, name);
        }
        if (std::ranges::count(element_type_names(), name) > 0) {
            return rounded_to(parse_element_type(name), value(*arguments(call, {"x"}, 1)[0]));
        }
        if (name == "where") {
            const std::vector<const Node*> given = arguments(call, {"condition", "a", "b"}, 3);
            return array::where(value(*given[0]), value(*given[1]), value(*given[2]));
        }
        if (name == "clip") {
            const std::vector<const Node*> given = arguments(call, {"x", "low", "high"}, 3);
            return value(*given[0])
                .zip(value(*given[1]), [](double x, double low) { return std::max(x, low); })
                .zip(value(*given[2]), [](double x, double high) { return std::min(x, high); });
        }
        if (name == "cumsum") {
            const std::vector<const Node*> given = arguments(call, {"x", "axis"}, 1);
            const LazyArray input = value(*given[0]);
            return given[1] != nullptr ? array::cumulative_sum(input, scalar(*given[1]).integer())
                                       : array::cumulative_sum(input.reshaped({input.size()}), 0);
        }
        if (name == "arange") {
            return {{count(*arguments(call, {"n"}, 1)[0])}, [](std::size_t offset, std::span<double> to) {
                        std::iota(to.begin(), to.end(), static_cast<double>(offset));
                    }};
        }
        if (name == "bincount") {
            const std::vector<const Node*> given = arguments(call, {"x", "minlength"}, 2);
            return array::bincount(value(*given[0]), count(*given[1]));
        }
        if (name == "reshape") {
            return reshaped(call);
        }
        std::vector<std::string> known = function_names();
        std::ranges::transform(all_ops(), std::back_inserter(known), [](const Op* op) { return op->info.name; });
        expression_.fail(call,
                         fmt::format("'{}' is no op, and no function on tensors{}", name, suggestion(name, known)));
    }

    const expr::Expression& expression_;
    const Bindings& bindings_;
    const InitialValues& initial_;
};

} // namespace

std::string tensor_read_by(const Bindings& bindings, const std::string& name) {
    std::string tensor = name.ends_with(".T") ? name.substr(0, name.size() - 2) : name;
    return bindings.is_tensor(tensor) ? tensor : "";
}

LazyArray evaluate_over_tensors(const expr::Expression& expression, const Bindings& bindings,
                                const InitialValues& initial) {
    return Evaluator(expression, bindings, initial).value(expression.root());
}

double tolerance_factor_of(const expr::Expression& expression, const Bindings& bindings, ElementType checked) {
    const Node& root = expression.root();
    const Node& call = root.kind == Kind::index ? root.children[0] : root;
    const Op* op = called_op(call);
    if (op == nullptr) {
        return 1;
    }
    const std::size_t positional = call.children.size() - call.keywords.size();
    const auto tf32 = std::ranges::find(call.keywords, tf32_attribute);
    const double factor = op->tolerance_factor_for(
        checked, tf32 != call.keywords.end() &&
                     expression.evaluate(call.children[positional + (tf32 - call.keywords.begin())], bindings).truth());
    // An exact op is exact only of inputs that were not computed.
    const bool plain = std::ranges::all_of(std::span(call.children).first(positional), [&](const Node& input) {
        return is_none(input) || (input.kind == Kind::name && bindings.is_tensor(input.name));
    });
    return plain ? factor : std::max(factor, 1.0);
}

Attribute to_attribute(const OpInfo& op, std::string_view name, const Value& value) {
    const auto info = std::ranges::find(op.attributes, name, &AttributeInfo::name);
    if (info == op.attributes.end()) {
        return to_string(value);
    }
    try {
        if (std::holds_alternative<std::int64_t>(info->default_value)) {
            return value.whole_number();
        }
        if (std::holds_alternative<double>(info->default_value)) {
            return value.number();
        }
        if (std::holds_alternative<std::string>(info->default_value)) {
            return value.string();
        }
        if (std::holds_alternative<std::vector<std::string>>(info->default_value)) {
            std::vector<std::string> strings;
            std::ranges::transform(value.elements(), std::back_inserter(strings), &Value::string);
            return strings;
        }
        std::vector<std::int64_t> integers;
        std::ranges::transform(value.elements(), std::back_inserter(integers), &Value::whole_number);
        return integers;
    } catch (const Error& error) {
        throw error.within(fmt::format("the attribute '{}' of {}", name, op.name));
    }
}

} // namespace lathe
