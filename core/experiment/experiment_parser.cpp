// Reads an experiment file's top level, and checks the names that its parts give each other.
#include "step_parser.hpp"

#include <lathe/base/suggestion.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lathe {
namespace {

void require_format(const TomlField& root) {
    const std::optional<TomlField> field = root.find("format");
    if (!field) {
        root.fail(fmt::format("the file must start with 'format = {}'", experiment_format));
    }
    const std::int64_t format = field->natural_number();
    if (format > experiment_format) {
        field->fail(newer_format("the file", static_cast<double>(format), experiment_format));
    }
    if (format != experiment_format) {
        field->fail(fmt::format("there is no format {}; write 'format = {}'", format, experiment_format));
    }
}

std::vector<TomlField> limited(const TomlField& section, std::vector<TomlField> entries) {
    if (entries.size() > max_experiment_entries) {
        section.fail(fmt::format("'{}' may have at most {} entries", section.key(), max_experiment_entries));
    }
    return entries;
}

/// The entries of [name].
std::vector<TomlField> section(const TomlField& root, std::string_view name) {
    const std::optional<TomlField> field = root.find(name);
    return field ? limited(*field, field->entries()) : std::vector<TomlField>();
}

/// The tables [[name]].
std::vector<TomlField> tables(const TomlField& root, std::string_view name) {
    const std::optional<TomlField> field = root.find(name);
    if (field && field->is_table()) {
        field->fail(fmt::format("write [[{0}]], with two brackets, for each {0}", name));
    }
    return field ? limited(*field, field->elements()) : std::vector<TomlField>();
}

ParameterSpec parse_parameter(const TomlField& field) {
    if (!field.is_table()) {
        return {field.value_list()};
    }
    field.allow_keys({"values", "define"}, "in a parameter");
    const std::optional<TomlField> values = field.find("values");
    if (!values) {
        field.fail(fmt::format("the parameter '{}' needs 'values'", field.key()));
    }
    const std::optional<TomlField> define = field.find("define");
    return {values->value_list(), !define || define->boolean()};
}

TensorDeclaration parse_tensor(const TomlField& field) {
    field.allow_keys({"type", "shape", "fill", "file", "read"}, "in a tensor");
    TensorDeclaration tensor{.line = field.line()};
    for (const TomlField& entry : field.entries()) {
        if (entry.key() == "type" || entry.key() == "file") {
            (entry.key() == "type" ? tensor.type : tensor.file) = entry.word();
        } else if (entry.key() == "read") {
            tensor.read = parse_read_keys(entry);
        } else {
            (entry.key() == "shape" ? tensor.shape : tensor.fill) = entry.formula();
        }
    }
    if (tensor.file && tensor.fill) {
        field.fail(fmt::format("the tensor '{}' has both a 'file' and a 'fill'", field.key()));
    }
    if (!tensor.file && field.find("read")) {
        field.fail(fmt::format("the tensor '{}' has 'read' but no 'file'", field.key()));
    }
    if (!tensor.file && (!tensor.type || !tensor.shape)) {
        field.fail(fmt::format("the tensor '{}' needs a 'type' and a 'shape', or a 'file'", field.key()));
    }
    return tensor;
}

/// Sizes, parameters and tensors share one set of names.
class Declarations {
public:
    const std::string& add(const TomlField& entry, std::string_view noun) {
        require_name(entry, entry.key(), noun);
        const auto [earlier, added] = nouns_.emplace(entry.key(), noun);
        if (!added) {
            entry.fail(fmt::format("'{}' names both {} and {}", entry.key(), earlier->second, noun));
        }
        return entry.key();
    }

    /// Empty for an unknown name.
    [[nodiscard]] std::string_view noun(const std::string& name) const {
        const auto found = nouns_.find(name);
        return found == nouns_.end() ? std::string_view() : found->second;
    }

private:
    std::map<std::string, std::string_view> nouns_;
};

constexpr std::string_view size_noun = "a size";
constexpr std::string_view parameter_noun = "a parameter";
constexpr std::string_view tensor_noun = "a tensor";

Named<Formula> parse_sweep(const TomlField& entry, const Experiment& experiment, const Declarations& declared) {
    const std::string_view noun = declared.noun(entry.key());
    if (noun != size_noun && noun != parameter_noun) {
        const std::vector<std::string> known = experiment.value_names();
        entry.fail(
            fmt::format("the sweep's '{}' is no size or parameter{}", entry.key(), suggestion(entry.key(), known)));
    }
    if (entry.node().kind == TomlNode::Kind::array ? entry.node().children.empty() : !entry.node().value.is_string()) {
        entry.fail(fmt::format("the sweep needs a list of values for '{}'", entry.key()));
    }
    return {entry.key(), noun == size_noun ? entry.formula() : entry.value_list()};
}

void require_tensors(const Experiment& experiment, const Declarations& declared) {
    const std::vector<std::string> known = experiment.tensor_names();
    const auto require = [&](const std::string& name, int line) {
        if (const std::string_view noun = declared.noun(name); !noun.empty() && noun != tensor_noun) {
            throw ExperimentError(experiment.file, line, fmt::format("'{}' is {}, not a tensor", name, noun));
        }
        if (std::ranges::find(known, name) == known.end()) {
            throw ExperimentError(experiment.file, line,
                                  fmt::format("unknown tensor '{}'{}", name, suggestion(name, known)));
        }
    };
    for (const Step* table : experiment.step_tables()) {
        for (const auto* operands : {&table->keys.inputs, &table->keys.outputs}) {
            for (std::size_t index = 0; *operands && index < (*operands)->value.size(); ++index) {
                if (const std::string& name = (*operands)->value[index]; name != "-") {
                    require(name, (*operands)->line);
                }
            }
        }
    }
    for (const Check& check : experiment.checks) {
        require(check.tensor.value, check.tensor.line);
    }
}

} // namespace

Experiment parse_experiment(std::string_view text, const std::string& file) {
    const TomlDocument document = parse_toml(text, file);
    const TomlField root(document.root, file);
    require_format(root);
    root.allow_keys({"format", "title", "description", "seed", "restrictions", "sizes", "params", "tensors", "step",
                     "check", "sweep"},
                    "at the top level");

    Experiment experiment{.file = file};
    if (const std::optional<TomlField> title = root.find("title")) {
        experiment.title = title->string();
    }
    if (const std::optional<TomlField> description = root.find("description")) {
        experiment.description = description->string();
        // toml++ keeps the line breaks of a long string as the file has them.
        std::erase(experiment.description, '\r');
    }
    if (const std::optional<TomlField> seed = root.find("seed")) {
        experiment.seed = static_cast<std::uint64_t>(seed->natural_number());
    }
    if (const std::optional<TomlField> restrictions = root.find("restrictions")) {
        for (const TomlField& restriction : limited(*restrictions, restrictions->elements())) {
            experiment.restrictions.push_back(restriction.formula());
        }
    }

    Declarations declared;
    for (const TomlField& entry : section(root, "sizes")) {
        experiment.sizes.push_back({declared.add(entry, size_noun), entry.formula()});
    }
    for (const TomlField& entry : section(root, "params")) {
        experiment.params.push_back({declared.add(entry, parameter_noun), parse_parameter(entry)});
    }
    for (const TomlField& entry : section(root, "tensors")) {
        experiment.tensors.push_back({declared.add(entry, tensor_noun), parse_tensor(entry)});
    }
    std::ranges::transform(tables(root, "step"), std::back_inserter(experiment.steps), parse_step);
    std::ranges::transform(tables(root, "check"), std::back_inserter(experiment.checks), parse_check);
    for (const TomlField& entry : section(root, "sweep")) {
        experiment.sweep.push_back(parse_sweep(entry, experiment, declared));
    }
    if (experiment.steps.empty()) {
        root.fail("the experiment has no [[step]]");
    }
    require_tensors(experiment, declared);
    return experiment;
}

} // namespace lathe
