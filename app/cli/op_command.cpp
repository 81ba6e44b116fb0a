// lathe op: one op on tensor files, as an experiment with one step that is checked against the op's reference.
#include "run_report.hpp"
#include "tensor_options.hpp"

#include <lathe/base/suggestion.hpp>
#include <lathe/base/units.hpp>
#include <lathe/experiment/experiment_edit.hpp>
#include <lathe/experiment/op_experiment.hpp>
#include <lathe/formats/tensor_file.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace lathe::cli {
namespace {

/// Each attribute as an expression.
std::vector<Named<std::string>> attributes_of(const Options& options, const OpInfo& op) {
    std::vector<Named<std::string>> attributes;
    for (const auto& given : options.values) {
        const auto info = std::find_if(op.attributes.begin(), op.attributes.end(),
                                       [&](const auto& a) { return a.name == given.first; });
        if (info == op.attributes.end()) {
            throw Error(ErrorCategory::input, fmt::format("{} has no attribute '{}'{}", op.name, given.first,
                                                          suggestion_from_names(given.first, op.attributes)));
        }
        const bool bare_text =
            std::holds_alternative<std::string>(info->default_value) && given.second.find_first_of("\"'") != 0;
        attributes.push_back({given.first, bare_text ? toml_string(given.second) : given.second});
    }
    return attributes;
}

bool is_table(const std::string& file) {
    const TensorFormat* const format = find_tensor_format(file);
    return format != nullptr && format->kind == TensorFormat::Kind::table;
}

/// A table has no type of its own, so it takes that of the other inputs, or else f64 if the op does.
ElementType table_type(const Options& options, const OpInfo& op) {
    for (std::size_t index = 0; index < options.inputs.size(); ++index) {
        const Operand& input = op.inputs[index];
        if (const std::string& given = options.inputs[index];
            given != "-" && !is_table(given) && !input.type && !input.setting) {
            TensorAddress address = TensorAddress::parse(given);
            const TensorFile file(address.file, address.take_options(read_options(options)));
            return file.entries()[file.find(address.name)].spec.type;
        }
    }
    return op.types.empty() || std::ranges::count(op.types, ElementType::f64) > 0 ? ElementType::f64 : op.types.front();
}

std::string declaration_of(const Options& options, const OpInfo& op, std::size_t index) {
    const std::string& file = options.inputs[index];
    require_spellable(file);
    const Operand& input = op.inputs[index];
    std::optional<ElementType> type = input.type || input.setting ? std::nullopt : read_options(options).type;
    if (!type && is_table(file)) {
        type = input.type ? *input.type : table_type(options, op);
    }
    std::vector<std::string> keys{"file = " + toml_string(file)};
    if (type) {
        keys.push_back(fmt::format("type = \"{}\"", to_string(*type)));
    }
    for (const auto& [key, value] : read_keys(options)) {
        keys.push_back(fmt::format("read.{} = {}", toml_key(key), toml_string(value)));
    }
    return fmt::format("{{ {} }}", fmt::join(keys, ", "));
}

std::string experiment_for(const Options& options, const OpInfo& op) {
    if (options.inputs.size() > op.inputs.size() || options.outputs.size() > op.outputs.size()) {
        throw Error(ErrorCategory::input,
                    fmt::format("{} has {} and {}, but got {} and {}", op.name, format_count(op.inputs.size(), "input"),
                                format_count(op.outputs.size(), "output"), options.inputs.size(),
                                options.outputs.size()));
    }
    std::vector<std::string> outputs = options.outputs;
    std::erase(outputs, "-");
    require_writable(outputs);
    OpUse use{.attributes = attributes_of(options, op), .asked = asked_outputs(options.outputs)};
    for (std::size_t index = 0; index < options.inputs.size(); ++index) {
        use.tensors.push_back(options.inputs[index] == "-" ? "" : declaration_of(options, op, index));
    }
    return op_experiment(op, use);
}

/// What the readers decided or left out, as `lathe tensor` shows it.
void print_reading_notes(const Options& options) {
    for (const std::string& given : options.inputs) {
        if (given == "-") {
            continue;
        }
        TensorAddress address = TensorAddress::parse(given);
        const TensorFile file(address.file, address.take_options(read_options(options)));
        if (const std::string& note = file.entries()[file.find(address.name)].note; !note.empty()) {
            fmt::print(stderr, "{}: note: {}\n", given, note);
        }
    }
}

} // namespace

int op_command(const Options& options) {
    Engine engine;
    const OpInfo op = engine.op(options.subject);
    const Project project{std::filesystem::current_path() / "op.lathe.toml", experiment_for(options, op), {}};
    Run run = engine.run({project, {.device = options.device}, options.timeouts()});
    // The experiment is no file of the user's, so its lines would only mislead.
    if (run.status == Status::invalid && !run.diagnostics.empty()) {
        run.message = run.diagnostics.back().message;
        run.diagnostics.clear();
    }
    if (!run.tensors.empty()) {
        print_reading_notes(options);
    }
    std::vector<NamedTensor> outputs;
    for (std::size_t index = 0; index < options.outputs.size(); ++index) {
        for (const TensorResult& tensor : run.tensors) {
            if (options.outputs[index] != "-" && tensor.name == output_name(op, index)) {
                outputs.push_back({options.outputs[index], engine.fetch(tensor.value)});
            }
        }
    }
    return write_and_print(
        options, [&] { write_addressed(outputs); }, [&] { return report(options, run); });
}

} // namespace lathe::cli
