// Library operations. An op is described once; validation, help, forms and tests all come from the description.
#pragma once

#include "host_tensor.hpp"

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace lathe {

using Attribute = std::variant<std::int64_t, double, std::string, std::vector<std::int64_t>, std::vector<std::string>>;
using Attributes = std::map<std::string, Attribute, std::less<>>;

/// As it is written in an experiment or after --set: 2, 0.5, "same", [1, 0].
[[nodiscard]] std::string to_string(const Attribute& attribute);

struct AttributeInfo {
    std::string name;
    std::string help;
    Attribute default_value; ///< Its alternative is the attribute's type. An integer may be given for a double.
    /// All that it may be, or that each string of a list may be. Empty when it is free; "0" and "1" for a switch.
    std::vector<std::string> choices;
};

/// The random values that suit an input, for examples and the conformance suite.
enum class Domain : std::uint8_t {
    any,
    positive, ///< From 0.5 to 1.5: a divisor or a variance.
    weights,  ///< Scaled by the last dimension, so that a long sum stays near 1.
    dominant, ///< A square matrix whose diagonal outweighs the rest, so that solving with it is stable.
};

struct Operand {
    std::string name;
    std::string help;
    bool optional = false; ///< An input that may be skipped, or an output that need not be asked for.
    /// For an output: an input that it may share memory with. Any other overlap goes through a temporary.
    std::optional<std::size_t> may_alias;
    std::optional<ElementType> type; ///< For an input whose type is not that of the first.
    Domain domain = Domain::any;
    /// An input that ONNX has for what is really the attribute of the same name. It is read on the host before the op
    /// is planned, and neither the shape rule nor a plan sees it.
    bool setting = false;
};

/// A typical call, which the gallery turns into an experiment.
struct OpExample {
    std::vector<std::pair<std::string, std::int64_t>> sizes;
    std::vector<std::string> shapes; ///< For each input, an expression such as "[m, k]". Empty skips the input.
    Attributes attributes;
};

/// The part of a description that is plain data.
struct OpInfo {
    std::string name;
    std::string plugin; ///< "blas", "nn".
    std::string summary;
    std::string formula;
    std::vector<Operand> inputs;
    std::vector<Operand> outputs;
    std::vector<AttributeInfo> attributes;
    std::vector<ElementType> types; ///< What the first input may be.
    OpExample example;              ///< Made from the op's first case when it has no shapes.
    std::string gradient_of;        ///< The forward op, for a gradient.
};

/// One use of an op: all that a plan depends on.
struct OpCall {
    std::vector<std::optional<TensorSpec>> inputs; ///< One for each of the op's inputs; nothing for a skipped one.
    Attributes attributes;                         ///< Complete, with the defaults filled in.
    std::vector<TensorSpec> outputs;               ///< All of them. Empty while the shape rule is being asked.
    std::vector<bool> asked;                       ///< For each output, whether the caller takes it.

    [[nodiscard]] const TensorSpec& input(std::size_t index) const { return inputs.at(index).value(); }
    [[nodiscard]] bool has(std::size_t input) const { return inputs.at(input).has_value(); }
    /// Whether a plan has to write this output: it is asked for, and is not empty.
    [[nodiscard]] bool wants(std::size_t output) const { return asked.at(output) && outputs.at(output).size() > 0; }
    [[nodiscard]] ElementType type() const { return input(0).type; }
    template <typename T>
    [[nodiscard]] const T& attribute(std::string_view name) const {
        return std::get<T>(attributes.at(std::string(name)));
    }
    [[nodiscard]] bool is_on(std::string_view name) const { return attribute<std::int64_t>(name) != 0; }
    bool operator==(const OpCall&) const = default;
};

struct Work {
    double flops = 0;
    double bytes = 0; ///< Each input read once and each output written once.
};

/// A call that the conformance suite makes, in each of the op's types.
struct OpCase {
    std::vector<std::optional<Shape>> inputs;
    Attributes attributes;
    double scale = 1; ///< Multiplies the random inputs, to reach where naive formulas overflow.
    /// By an input's index: its values in place of random ones, repeated until they fill it.
    std::map<std::size_t, std::vector<double>> values;
};

using ReferenceInputs = std::vector<std::optional<HostTensor>>;

struct Op {
    OpInfo info;
    /// The outputs for a call's inputs and attributes. Throws a plugin Error that names the argument, what was
    /// expected and what was given; the op's name is added for it.
    std::function<std::vector<TensorSpec>(const OpCall&)> shape_rule;
    /// Takes and gives f64 tensors, whatever types the call names, and gives every output.
    std::function<std::vector<HostTensor>(const OpCall&, const ReferenceInputs&)> reference;
    std::function<double(const OpCall&)> flops;
    /// Multiplies the output type's default tolerance: 0 for an op that only moves data.
    double tolerance_factor = 1;
    std::vector<OpCase> cases;
    /// Names the calls that are fastest in the same way: "rows of up to 512". Without it, those are the calls whose
    /// dimensions round up to the same powers of 4, and whose attributes differ only in real numbers.
    std::function<std::string(const OpCall&)> shape_class;
    /// What tuning for a device measures: a call for each common shape class, on about so many elements.
    std::function<std::vector<OpCase>(std::size_t elements)> workloads;

    /// Checks the inputs and attributes, and completes the call. `asked` tells for the first outputs whether they are
    /// taken; empty means all. A setting counts only through with_settings(). Throws a plugin Error.
    [[nodiscard]] OpCall bind(std::vector<std::optional<TensorSpec>> inputs, const Attributes& attributes = {},
                              std::vector<bool> asked = {}) const;
    /// `attributes`, and the value of each setting for which `read(index)` gives a tensor.
    [[nodiscard]] Attributes with_settings(Attributes attributes,
                                           const std::function<std::optional<HostTensor>(std::size_t)>& read) const;
    /// The call for one of `cases`, with inputs of `type`.
    [[nodiscard]] OpCall bind_case(const OpCase& sample, ElementType type) const;
    /// `tolerance_factor`, widened where the caller has allowed f32 to be rounded to TF32.
    [[nodiscard]] double tolerance_factor_for(ElementType output, bool allows_tf32) const;
    [[nodiscard]] Work work(const OpCall& call) const;
    /// The reference's outputs for inputs of any type.
    [[nodiscard]] std::vector<HostTensor> evaluate(const ReferenceInputs& inputs, const Attributes& attributes) const;
};

/// The switch with which an op lets a device multiply f32 as TF32.
inline constexpr std::string_view tf32_attribute = "allow_tf32";

/// Loads the plugins on first use. Throws a plugin Error that suggests the nearest name.
[[nodiscard]] const Op& find_op(std::string_view name);
/// Sorted by name.
[[nodiscard]] std::vector<const Op*> all_ops();

} // namespace lathe
