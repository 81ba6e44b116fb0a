// The values of an experiment's names (sizes, parameters, the device, tensors' shapes), each found when first needed.
#pragma once

#include "instance.hpp"

#include <lathe/formats/read_options.hpp>
#include <lathe/tuning/expression.hpp>

#include <map>

namespace lathe {

/// A tensor file that the bundle lacks. That is no fault where only compiling was asked for.
class MissingTensorFile : public ExperimentError {
public:
    using ExperimentError::ExperimentError;
};

/// A tensor file, and how it is read.
struct FileUse {
    std::string path; ///< Its key in the bundle.
    std::string name; ///< What follows the colon.
    ReadOptions options;
    std::string manner; ///< Equal manners make equal tensors of equal contents.
    int line = 0;
};

/// Every function throws ExperimentError. The arguments of the constructor must outlive it.
class Bindings final : public expr::Scope {
public:
    /// How many sizes may depend on each other in a row.
    static constexpr std::size_t max_chain = 64;

    Bindings(const Experiment& experiment, const Bundle& bundle, const Choices& choices, const Hardware& device,
             Instance::Decoder decoder);

    [[nodiscard]] std::optional<expr::Value> find(const std::string& name) const override;
    [[nodiscard]] std::string hint(const std::string& name) const override;

    [[nodiscard]] const Experiment& experiment() const { return experiment_; }
    [[nodiscard]] const Bundle& bundle() const { return bundle_; }
    [[nodiscard]] const Choices& choices() const { return choices_; }

    [[nodiscard]] bool is_size_or_parameter(const std::string& name) const;
    /// Whether it is in [tensors] or is an op's output.
    [[nodiscard]] bool is_tensor(std::string_view name) const;
    /// Null when [tensors] has no such entry.
    [[nodiscard]] const TensorDeclaration* declaration(std::string_view name) const;
    /// For an entry of [tensors].
    [[nodiscard]] TensorSpec spec(const std::string& name) const;

    [[nodiscard]] FileUse file_use(const TensorDeclaration& tensor) const;
    /// A raw file holds what the checked tensor does, unless the check has a type.
    [[nodiscard]] FileUse file_use(const Check& check, const TensorSpec& checked) const;
    [[nodiscard]] const Bytes& file_contents(const FileUse& file) const;
    [[nodiscard]] HostTensor file_tensor(const FileUse& file) const;

    [[nodiscard]] expr::Value evaluate(const Formula& formula) const;
    /// For a value that is expected to be text: it stands for itself, unless it has quotes or names a parameter.
    [[nodiscard]] expr::Value evaluate_text(const std::string& text) const;
    /// A list of whole numbers, or one alone, each at least `least`. `key` is for messages.
    [[nodiscard]] std::vector<std::size_t> counts(const Formula& formula, std::string_view key, int least) const;
    [[nodiscard]] std::size_t count(const Formula& formula, std::string_view key) const;

    [[noreturn]] void fail(int line, std::string cause) const;

    /// Runs `action`, and gives `line` to any error that has none yet.
    template <typename Action>
    auto at(int line, const Action& action, std::string_view context = {}) const -> decltype(action()) {
        try {
            return action();
        } catch (const ExperimentError&) {
            throw;
        } catch (const Error& error) {
            fail(line, context.empty() ? error.what() : error.within(context).what());
        }
    }

private:
    class Visit;

    [[nodiscard]] expr::Value size_value(const Named<Formula>& size) const;
    [[nodiscard]] expr::Value parameter_values(const Named<ParameterSpec>& parameter) const;
    [[nodiscard]] expr::Value parameter_value(const Named<ParameterSpec>& parameter) const;
    [[nodiscard]] std::optional<expr::Value> compute(const std::string& name) const;
    [[nodiscard]] std::optional<expr::Value> tensor_property(const std::string& name, std::string_view property) const;
    [[nodiscard]] ElementType element_type(const Placed<std::string>& type) const;

    const Experiment& experiment_;
    const Bundle& bundle_;
    const Choices& choices_;
    Instance::Decoder decoder_;
    std::vector<std::string> tensor_names_;
    mutable std::map<std::string, expr::Value> values_;
    mutable std::map<std::string, TensorSpec> specs_;
    mutable std::map<std::string, HostTensor> files_;
    mutable std::vector<std::string> chain_;
};

/// A value as users read it: a string without its quotes.
[[nodiscard]] std::string plain_text(const expr::Value& value);
/// As a compiler gets it. OpenCL C and the preprocessor both take 1 and 0 for truth values.
[[nodiscard]] std::string source_text(const expr::Value& value);

} // namespace lathe
