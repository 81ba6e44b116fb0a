// An experiment as its file states it: tensors, steps, parameters and checks. Nothing is evaluated here.
#pragma once

#include <lathe/base/error.hpp>
#include <lathe/source/diagnostic.hpp>

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace lathe {

inline constexpr int experiment_format = 1;
inline constexpr std::string_view experiment_suffix = ".lathe.toml";

/// Where a value stands in the file, as keys and array indices: {"step", 0, "on", "native", "args"}.
using KeyPath = std::vector<std::variant<std::string, std::size_t>>;

[[nodiscard]] inline KeyPath operator/(KeyPath path, KeyPath::value_type key) {
    path.push_back(std::move(key));
    return path;
}

/// A value and its place in the file.
template <typename T>
struct Placed {
    T value{};
    KeyPath path;
    int line = 0;
};

/// The text of an expression. A TOML number, boolean or array is kept as the expression that gives it.
using Formula = Placed<std::string>;

template <typename T>
struct Named {
    std::string name;
    T value;
};

struct ParameterSpec {
    Formula values;     ///< Gives a list; the first is the default.
    bool define = true; ///< Whether the compiler sees it.
};

/// The `read` table beside a `file`: options for ReadOptions::set().
using ReadKeys = std::vector<Named<std::string>>;

struct TensorDeclaration {
    std::optional<Placed<std::string>> type; ///< A type's name, or a parameter that holds one.
    std::optional<Formula> shape;            ///< Gives a list.
    std::optional<Formula> fill;
    std::optional<Placed<std::string>> file; ///< FILE or FILE:NAME.
    ReadKeys read;
    int line = 0;
};

/// An entry of `args` or a value in `symbols`.
struct ArgumentSpec {
    enum class Kind : std::uint8_t {
        expression,  ///< A tensor's name, a number, or a list for a vector.
        local_bytes, ///< { local_bytes = "4 * BLOCK" }
        typed,       ///< { i64 = "n" }: for a struct's field, or a binary that declares no types.
        structure,   ///< { struct = [{ i32 = "n" }, { f32 = 2.5 }] }, laid out as C does.
    };
    Kind kind = Kind::expression;
    Formula formula;
    std::string type;
    std::vector<ArgumentSpec> fields;
};

/// The keys of a step, of one of its overrides, or of a check's reference kernel.
struct StepKeys {
    std::optional<Placed<std::string>> source;
    std::optional<Placed<std::string>> kernel;
    std::optional<Placed<std::vector<ArgumentSpec>>> args;
    std::optional<Formula> global; ///< These three give lists.
    std::optional<Formula> groups;
    std::optional<Formula> local;
    std::optional<Formula> offset;
    std::optional<Formula> shared_bytes;
    std::optional<Placed<std::vector<std::string>>> options;
    std::optional<Placed<std::vector<Named<ArgumentSpec>>>> symbols;

    std::optional<Placed<std::string>> op;
    std::optional<Placed<std::vector<std::string>>> inputs; ///< "-" skips an optional one.
    std::optional<Placed<std::vector<std::string>>> outputs;
    std::optional<Placed<std::vector<Named<Formula>>>> attributes;
    std::optional<Placed<std::string>> implementation; ///< A name, or a parameter that holds names.

    std::optional<Placed<std::string>> device;
    std::optional<Formula> bytes;
    std::optional<Formula> flops;

    std::optional<Placed<std::vector<Named<Formula>>>> knobs; ///< An op's.
};

/// Empty when the step gives none.
[[nodiscard]] inline std::vector<std::string> options_of(const StepKeys& keys) {
    return keys.options ? keys.options->value : std::vector<std::string>();
}

struct Step {
    StepKeys keys;
    std::vector<Named<Step>> on;       ///< By framework.
    std::vector<Named<Step>> variants; ///< Each may have its own `on`.
    KeyPath path;
    int line = 0;

    /// The keys in force: the step's, then its `on`, then the variant's, then the variant's `on`. An override that
    /// names an op drops the kernel's keys, and one that names a source drops the op's.
    [[nodiscard]] StepKeys effective(std::string_view framework, std::string_view variant) const;
    /// This table, then every override within it.
    [[nodiscard]] std::vector<const Step*> with_overrides() const;
};

struct Check {
    Placed<std::string> tensor;
    std::optional<Formula> equals; ///< Exactly one of these three is set.
    std::optional<Placed<std::string>> file;
    std::optional<Step> reference;
    std::optional<Formula> rtol;
    std::optional<Formula> atol;
    std::optional<Placed<std::string>> type; ///< What `file` is read as.
    ReadKeys read;
    int line = 0;
};

/// Lists keep the file's order.
struct Experiment {
    std::string file; ///< For messages.
    std::string title;
    std::string description;
    std::uint64_t seed = 0;
    std::vector<Formula> restrictions;
    std::vector<Named<Formula>> sizes;
    std::vector<Named<ParameterSpec>> params;
    std::vector<Named<TensorDeclaration>> tensors;
    std::vector<Step> steps;
    std::vector<Check> checks;
    std::vector<Named<Formula>> sweep;

    /// The names under `variant` in any step. The steps as they stand are the variant "default", which is not listed.
    [[nodiscard]] std::vector<std::string> variants() const;
    /// Every step, reference kernel and override.
    [[nodiscard]] std::vector<const Step*> step_tables() const;
    /// Those of [tensors], then the other outputs of ops in any variant.
    [[nodiscard]] std::vector<std::string> tensor_names() const;
    /// The sizes, and then the parameters.
    [[nodiscard]] std::vector<std::string> value_names() const;
    [[nodiscard]] bool has_value(std::string_view name) const;
};

inline constexpr std::string_view default_variant = "default";

/// Something wrong at a place in an experiment file. what() is "file:line: cause".
class ExperimentError : public Error {
public:
    ExperimentError(std::string file, int line, std::string cause);
    [[nodiscard]] const Diagnostic& diagnostic() const { return diagnostic_; }

private:
    Diagnostic diagnostic_;
};

/// Throws ExperimentError. `file` is the name that messages use.
[[nodiscard]] Experiment parse_experiment(std::string_view text, const std::string& file);

inline constexpr std::size_t max_experiment_bytes = std::size_t{1} << 20U;
/// Of each: sizes, parameters, tensors, steps and checks.
inline constexpr std::size_t max_experiment_entries = 4096;
inline constexpr std::size_t max_variants = 256;

} // namespace lathe
