// An experiment with its expressions evaluated, for one set of choices on one device.
#pragma once

#include "project.hpp"
#include "run.hpp"

#include <lathe/compute/knobs.hpp>
#include <lathe/compute/op.hpp>

#include <functional>
#include <memory>

namespace lathe {

/// How a tensor starts.
struct TensorRecipe {
    std::string name;
    TensorSpec spec;
    /// Equal keys mean equal initial values, whatever the experiment. Empty when there are none.
    std::string key;
    std::function<HostTensor()> make; ///< Empty when there are no initial values. Valid while its Instance lives.
};

struct ArgumentValue {
    enum class Kind : std::uint8_t { tensor, numbers, raw, local_bytes };
    Kind kind = Kind::numbers;
    std::string tensor;
    /// A scalar or a vector's lanes: i64 or f64 from an expression, and the named type from { i32 = ... }.
    HostTensor numbers;
    bool typed = false; ///< Whether the file named the numbers' type.
    Bytes raw;          ///< A struct.
    std::size_t local_bytes = 0;
    int line = 0;
};

/// What it takes to compile a kernel step.
struct KernelChoice {
    std::string path; ///< As the experiment names it.
    Source source;
    std::string kernel;     ///< With parameters put into its template arguments. Empty for "the only one".
    CompileOptions options; ///< The defines, the flags without -I, and `kernel` if it is named.
};

/// What it takes to launch it.
struct KernelLaunch {
    std::vector<ArgumentValue> arguments;
    std::vector<Named<ArgumentValue>> symbols;
    std::optional<Geometry> geometry; ///< Nothing when the step gives neither `global` nor `groups`.
};

/// The initial values of a tensor, by name. Throws an Error for one that has none.
using InitialValues = std::function<HostTensor(const std::string&)>;

/// Every function throws ExperimentError, with the line, for a value that is wrong. The arguments of the constructor
/// must outlive it.
class Instance {
public:
    /// Calls `decode`, whose result depends only on `manner` and the contents of the bundle's file `path`. A worker
    /// puts a cache here.
    using Decoder = std::function<HostTensor(const std::string& path, const std::string& manner,
                                             const std::function<HostTensor()>& decode)>;

    /// Checks the variant's name, that each of Choices::values names something, and the restrictions.
    /// `device` gives the `device.*` names.
    Instance(const Experiment& experiment, const Bundle& bundle, const Choices& choices, const Hardware& device,
             Decoder decoder = {});
    ~Instance();
    Instance(const Instance&) = delete;
    Instance& operator=(const Instance&) = delete;

    /// The sizes and parameters in force, in the file's order, as text.
    [[nodiscard]] std::vector<std::pair<std::string, std::string>> values() const;
    /// One for each entry of [tensors]. Makes no random values.
    [[nodiscard]] std::vector<TensorRecipe> tensors() const;

    /// Needs no tensor file unless a parameter depends on one.
    [[nodiscard]] KernelChoice kernel_choice(const StepKeys& keys) const;
    /// An argument that is one of `tensor_names` is that tensor.
    [[nodiscard]] KernelLaunch kernel_launch(const StepKeys& keys, const std::vector<std::string>& tensor_names) const;
    /// An op step's attributes, with those of Choices::values that the op has.
    [[nodiscard]] Attributes attributes(const StepKeys& keys, const OpInfo& op) const;
    /// The implementation that an op step pins; empty when it pins none.
    [[nodiscard]] std::string implementation(const StepKeys& keys) const;
    [[nodiscard]] Knobs knobs(const StepKeys& keys) const;
    /// For `bytes`, `flops`, `rtol` and `atol`: finite and not negative.
    [[nodiscard]] double amount(const Formula& formula) const;

    /// A check's `equals` in f64, or its `file` as stored, in the shape of the checked tensor.
    [[nodiscard]] HostTensor reference(const Check& check, const TensorSpec& checked,
                                       const InitialValues& initial) const;
    /// Equal keys mean that reference() would give equal results. Much cheaper than it.
    [[nodiscard]] std::string reference_key(const Check& check, const TensorSpec& checked) const;
    /// That of the op which `equals` ends with, or 1.
    [[nodiscard]] double tolerance_factor(const Check& check, ElementType checked) const;
    /// A check's `equals`, with "reference(y)" written out as the ops that make y.
    [[nodiscard]] std::string expanded(const Check& check) const;

private:
    class State;
    std::unique_ptr<State> state_;
};

} // namespace lathe
