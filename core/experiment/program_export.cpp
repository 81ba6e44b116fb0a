#include "program_export.hpp"

#include "cpp_text.hpp"
#include "fill.hpp"
#include "kernel_step.hpp"
#include "op_experiment.hpp"

#include <lathe/base/files.hpp>
#include <lathe/compute/device_host.hpp>
#include <lathe/formats/tensor_file.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace lathe {
namespace fs = std::filesystem;
using cpp::literal;
namespace {

constexpr std::string_view cmake_lists = R"(cmake_minimum_required(VERSION 3.25)
project(experiment LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
find_package(Lathe REQUIRED)

add_executable(experiment main.cpp)
target_link_libraries(experiment PRIVATE Lathe::core)
target_compile_definitions(experiment PRIVATE PROGRAM_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
)";

constexpr std::string_view prologue = R"(// An experiment exported from Lathe. To build and run it:
//     cmake -B build -DLathe_DIR=PREFIX/lib/cmake/Lathe && cmake --build build && build/experiment
#include <lathe/checking/agreement.hpp>
#include <lathe/checking/random_tensor.hpp>
#include <lathe/compute/backend.hpp>
#include <lathe/compute/op_plan.hpp>
#include <lathe/formats/tensor_file.hpp>

#include <cmath>
#include <iostream>

namespace {

const std::filesystem::path folder = PROGRAM_FOLDER;

)";

constexpr std::string_view check_function =
    R"(bool check(const std::string& name, const lathe::SharedTensor& tensor, const char* file, lathe::Tolerance tolerance) {
    const auto agreement = lathe::measure_agreement(tensor.snapshot(), lathe::read_tensor(folder / file), tolerance);
    std::cout << (agreement.passed() ? name + " is correct" : describe(agreement, name, tensor.spec())) << '\n';
    return agreement.passed();
}

)";

constexpr std::string_view epilogue = R"(}

} // namespace

int main() {
    try {
        return run() ? 0 : 1;
    } catch (const lathe::Error& error) {
        std::cerr << error.what() << '\n';
        return 3;
    }
}
)";

/// Tensors' names are identifiers, but may be keywords or macros of C++.
std::string variable(const std::string& tensor) {
    return "tensor_" + tensor;
}

/// Writes nothing until all has been worked out, so that a refusal leaves no half of a program.
class Exporter {
public:
    Exporter(const Project& project, const Run& run)
        : project_(project), run_(run), experiment_(project.parse()), bundle_(project.bundle()),
          instance_(experiment_, bundle_, run.choices, *run.device),
          bindings_(experiment_, bundle_, run.choices, *run.device, {}) {
        if (run.steps.size() != experiment_.steps.size()) {
            throw Error(ErrorCategory::input, "only a run that got as far as launching can be exported");
        }
        for (std::size_t index = 0; index < run.steps.size(); ++index) {
            const std::string& device = run.steps[index].device;
            keys_.push_back(experiment_.steps[index].effective(framework_of(device), run.choices.variant));
        }
        find_source_root();
        add_backends();
        add_tensors();
        for (std::size_t index = 0; index < keys_.size(); ++index) {
            line(fmt::format("\n    // Step {}", index + 1));
            keys_[index].op ? add_op(index) : add_kernel(index);
        }
        add_checks();
    }

    void write(const fs::path& directory) const {
        for (const auto& [path, text] : sources_) {
            write_file(directory / path, {text});
        }
        for (const auto& [path, tensor] : tensors_) {
            write_tensor(directory / path, tensor);
        }
        write_file(directory / "CMakeLists.txt", {cmake_lists});
        write_file(directory / "main.cpp",
                   {prologue, has_checks_ ? check_function : "", "bool run() {\n", body_, epilogue});
    }

private:
    void line(const std::string& text) { body_ += (text.starts_with('\n') ? "" : "    ") + text + "\n"; }

    [[nodiscard]] fs::path on_disk(const std::string& path) const {
        return (project_.directory() / path).lexically_normal();
    }

    /// The copies keep their places relative to each other, under the folder that holds them all. So "../x.h" is
    /// still found, and nothing is written outside the export.
    void find_source_root() {
        root_ = project_.directory();
        const auto widen_to = [&](const std::string& path) {
            while (root_.has_relative_path() && *on_disk(path).lexically_relative(root_).begin() == "..") {
                root_ = root_.parent_path();
            }
        };
        for (const StepKeys& keys : keys_) {
            if (keys.source) {
                const Source source = instance_.kernel_choice(keys).source;
                widen_to(source.name);
                std::ranges::for_each(source.include_directories, widen_to);
                std::ranges::for_each(source.headers, widen_to, [](const auto& header) { return header.first; });
            }
        }
    }

    [[nodiscard]] std::string copy_of(const std::string& path) const {
        return ("kernels" / on_disk(path).lexically_relative(root_)).lexically_normal().string();
    }

    void add_backends() {
        for (const StepResult& step : run_.steps) {
            const std::string name = backends_.empty() ? "backend" : fmt::format("backend{}", backends_.size() + 1);
            if (backends_.emplace(step.device, name).second) {
                line(
                    fmt::format("const auto {} = lathe::Backend::open({});", name, literal(without_host(step.device))));
            }
        }
    }

    [[nodiscard]] std::optional<std::string> random_values(const TensorRecipe& recipe) const {
        const std::optional<Formula>& formula = bindings_.declaration(recipe.name)->fill;
        if (!formula) {
            return std::nullopt;
        }
        const Fill fill =
            Fill::parse(formula->value, bindings_, recipe.spec, tensor_seed(experiment_.seed, recipe.name));
        if (fill.kind > Fill::Kind::randint) {
            return std::nullopt;
        }
        const auto bound = [&](const expr::Value& value) {
            return fill.kind == Fill::Kind::randint ? literal(value.whole_number()) : literal(value.number());
        };
        constexpr std::array functions{"random_uniform", "random_normal", "random_integers"};
        return fmt::format("\n        lathe::{}({}, {}, {}, {:#x})", functions.at(static_cast<std::size_t>(fill.kind)),
                           literal(recipe.spec), bound(fill.numbers[0]), bound(fill.numbers[1]), fill.seed);
    }

    void declare(const std::string& name, const TensorSpec& spec, const std::string& values) {
        specs_[name] = spec;
        line(fmt::format("lathe::SharedTensor {}({});", variable(name), values));
    }

    void add_tensors() {
        body_ += "\n";
        for (const TensorRecipe& recipe : instance_.tensors()) {
            std::string values = random_values(recipe).value_or(recipe.make ? "" : literal(recipe.spec));
            if (values.empty()) {
                const std::string path = fmt::format("tensors/{}.npy", recipe.name);
                tensors_[path] = recipe.make();
                values = fmt::format("lathe::read_tensor(folder / {})", literal(path));
                values += recipe.spec.type == ElementType::bf16 ? ".converted(lathe::ElementType::bf16)" : "";
            }
            declare(recipe.name, recipe.spec, values);
            if (recipe.make) {
                recipes_[recipe.name] = recipe;
                written_.insert(recipe.name);
            }
        }
    }

    void add_op(std::size_t index) {
        const StepKeys& keys = keys_[index];
        const Op& op = find_op(keys.op->value);
        std::vector<std::optional<TensorSpec>> specs;
        std::vector<std::string> spec_texts;
        std::vector<std::string> inputs;
        for (const std::string& name : keys.inputs->value) {
            specs.push_back(specs_.contains(name) ? std::optional(specs_.at(name)) : std::nullopt);
            spec_texts.push_back(specs.back() ? variable(name) + ".spec()" : "std::nullopt");
            inputs.push_back(specs.back() ? "&" + variable(name) : "nullptr");
        }
        const Attributes attributes = op.with_settings(instance_.attributes(keys, op.info), [&](std::size_t input) {
            if (input >= specs.size() || !specs[input]) {
                return std::optional<HostTensor>();
            }
            inputs[input] = "nullptr";
            return std::optional(recipes_.at(keys.inputs->value[input]).make());
        });
        const std::vector<std::string>& names = keys.outputs->value;
        const OpCall call = op.bind(specs, attributes, asked_outputs(names));
        std::vector<std::string> outputs;
        std::vector<std::string> asked;
        for (const std::string& name : names) {
            asked.emplace_back(name == "-" ? "false" : "true");
            if (name == "-") {
                outputs.emplace_back("nullptr");
                continue;
            }
            const TensorSpec& spec = call.outputs[outputs.size()];
            if (!specs_.contains(name)) {
                declare(name, spec, literal(spec));
            }
            written_.insert(name);
            outputs.push_back("&" + variable(name));
        }
        const std::string& backend = backends_.at(run_.steps[index].device);
        if (!keys.implementation && !keys.knobs) {
            line(fmt::format("lathe::run_op({}, {}, {}, {}, {});", backend, literal(op.info.name), cpp::braced(inputs),
                             cpp::braced(outputs), literal(attributes)));
            return;
        }
        line(fmt::format("const lathe::Op& op{} = lathe::find_op({});", index + 1, literal(op.info.name)));
        std::vector<std::string> knobs;
        for (const auto& [name, value] : instance_.knobs(keys)) {
            knobs.push_back(fmt::format("{{{}, {}}}", literal(name), value));
        }
        line(fmt::format("lathe::OpPlan plan{0}({1}, op{0}, op{0}.bind({2}, {3}, {4}), {5}{6});", index + 1, backend,
                         cpp::braced(spec_texts), literal(attributes), cpp::braced(asked),
                         literal(instance_.implementation(keys)),
                         knobs.empty() ? "" : ", {.knobs = " + cpp::braced(knobs) + "}"));
        line(fmt::format("plan{}.run({}, {});", index + 1, cpp::braced(inputs), cpp::braced(outputs)));
    }

    void add_program(std::size_t number, const std::string& backend, const KernelChoice& choice) {
        sources_[copy_of(choice.source.name)] = choice.source.text;
        for (const auto& [path, text] : choice.source.headers) {
            sources_[copy_of(path)] = text;
        }
        std::vector<std::string> folders;
        for (const std::string& path : choice.source.include_directories) {
            folders.push_back("folder / " + literal(copy_of(path)));
        }
        line(fmt::format("lathe::CompileOptions options{};", number));
        for (const auto& [name, value] : choice.options.defines) {
            line(fmt::format("options{}.defines[{}] = {};", number, literal(name), literal(value)));
        }
        for (const std::string& flag : choice.options.flags) {
            line(fmt::format("options{}.flags.push_back({});", number, literal(flag)));
        }
        for (const std::string& kernel : choice.options.kernels) {
            line(fmt::format("options{}.kernels.push_back({});", number, literal(kernel)));
        }
        line(fmt::format("const auto source{} = lathe::Source::from_file(folder / {}{});", number,
                         literal(copy_of(choice.source.name)), folders.empty() ? "" : ", " + cpp::braced(folders)));
        line(fmt::format("const auto program{0} = {1}.compile(source{0}, options{0});", number, backend));
    }

    void add_symbol(std::size_t number, const std::string& backend, const Named<ArgumentValue>& symbol) {
        const ArgumentValue& value = symbol.value;
        std::string bytes = variable(value.tensor) + ".snapshot().bytes().view()";
        if (value.kind == ArgumentValue::Kind::raw || size_of(value.numbers.type()) == 2) {
            const Bytes& raw = value.kind == ArgumentValue::Kind::raw ? value.raw : value.numbers.bytes();
            bytes = fmt::format("lathe::by_value({}).bytes", cpp::byte_array(raw));
        } else if (value.kind == ArgumentValue::Kind::numbers) {
            const ElementType plain = is_floating(value.numbers.type()) ? ElementType::f32 : ElementType::i32;
            bytes = fmt::format("lathe::by_value({}).bytes",
                                cpp::numbers(value.typed ? value.numbers : value.numbers.converted(plain)));
        }
        line(fmt::format("{}.queue().write(program{}.symbol({}), {});", backend, number, literal(symbol.name), bytes));
    }

    [[nodiscard]] std::string argument(const ArgumentValue& value, bool read_only) const {
        switch (value.kind) {
        case ArgumentValue::Kind::tensor: {
            const char* access = !written_.contains(value.tensor) ? "write_only" : read_only ? "read" : "read_write";
            return fmt::format("lathe::{}({})", access, variable(value.tensor));
        }
        case ArgumentValue::Kind::local_bytes:
            return fmt::format("lathe::LocalBytes{{{}}}", value.local_bytes);
        case ArgumentValue::Kind::raw:
            return fmt::format("lathe::by_value({})", cpp::byte_array(value.raw));
        default:
            return cpp::numbers(value.numbers);
        }
    }

    void add_kernel(std::size_t index) {
        const StepResult& step = run_.steps[index];
        const std::string& backend = backends_.at(step.device);
        const KernelChoice choice = instance_.kernel_choice(keys_[index]);
        add_program(index + 1, backend, choice);

        std::vector<std::string> names;
        std::ranges::transform(specs_, std::back_inserter(names), [](const auto& entry) { return entry.first; });
        const KernelLaunch launch = instance_.kernel_launch(keys_[index], names);
        for (const Named<ArgumentValue>& symbol : launch.symbols) {
            add_symbol(index + 1, backend, symbol);
        }
        std::vector<std::string> arguments;
        for (const ArgumentValue& value : launch.arguments) {
            const std::size_t place = arguments.size();
            arguments.push_back(argument(value, step.kernel && place < step.kernel->parameters.size() &&
                                                    step.kernel->parameters[place].read_only));
        }
        for (const ArgumentValue& value : launch.arguments) {
            written_.insert(value.tensor);
        }
        const bool has_geometry = launch.geometry && choice.source.language != Language::cpp;
        const std::string kernel = choice.kernel.empty() && step.kernel ? step.kernel->name : choice.kernel;
        line(fmt::format("auto kernel{0} = program{0}.kernel({1});", index + 1, literal(kernel)));
        line(fmt::format("const lathe::Geometry geometry{}{};", index + 1,
                         has_geometry ? literal(*launch.geometry) : "{}"));
        line(fmt::format("kernel{0}.launch({1}.queue(), geometry{0},\n                   {2});", index + 1, backend,
                         arguments.empty() ? "std::span<const lathe::Argument>()" : cpp::braced(arguments)));
    }

    void add_check(const Check& check, std::size_t number) {
        const std::string& name = check.tensor.value;
        // The tolerance is the one that the run used, so a run that ended before its checks gives none.
        if (check.reference || run_.checks.size() != experiment_.checks.size() || !specs_.contains(name)) {
            line(fmt::format("std::cout << {};",
                             literal(fmt::format("check {} of {} was not exported\n", number, name))));
            return;
        }
        const TensorSpec& spec = specs_.at(name);
        const std::string path = fmt::format("references/{}-{}.npy", number, name);
        tensors_[path] =
            instance_.reference(check, spec, [&](const std::string& tensor) { return recipes_.at(tensor).make(); });
        const Tolerance tolerance = run_.checks[number - 1].agreement.tolerance;
        line(fmt::format("correct &= check({}, {}, {},\n                     {{.rtol = {}, .atol = {}}});",
                         literal(name), variable(name), literal(path), literal(tolerance.rtol),
                         literal(tolerance.atol)));
        has_checks_ = true;
    }

    void add_checks() {
        body_ += "\n";
        for (const auto& backend : backends_) {
            line(backend.second + ".finish();");
        }
        line("std::cout << \"all steps ran\\n\";");
        line("bool correct = true;");
        for (std::size_t index = 0; index < experiment_.checks.size(); ++index) {
            add_check(experiment_.checks[index], index + 1);
        }
        line("return correct;");
    }

    const Project& project_;
    const Run& run_;
    Experiment experiment_;
    Bundle bundle_;
    Instance instance_;
    Bindings bindings_;
    std::vector<StepKeys> keys_;
    fs::path root_;
    std::map<std::string, std::string> backends_; ///< Variables by device id.
    std::map<std::string, TensorSpec> specs_;     ///< Of the tensors declared so far.
    std::map<std::string, TensorRecipe> recipes_;
    std::set<std::string> written_;
    bool has_checks_ = false;

    std::string body_;
    std::map<std::string, std::string> sources_;
    std::map<std::string, HostTensor> tensors_;
};

} // namespace

void export_program(const Project& project, const Run& run, const fs::path& directory) {
    if (std::error_code error;
        fs::exists(directory, error) && !(fs::is_directory(directory, error) && fs::is_empty(directory, error))) {
        throw Error(ErrorCategory::input,
                    fmt::format("cannot export to {}: it must be a new or empty folder", directory.string()));
    }
    if (!run.device || run.status == Status::invalid || run.status == Status::compile_error ||
        run.status == Status::compiled) {
        throw Error(ErrorCategory::input, "only a run that got as far as launching can be exported");
    }
    // The program is what ran, whatever has been typed since.
    Project as_run = project;
    as_run.text = run.experiment_text.empty() ? project.text : run.experiment_text;
    for (const auto& [path, text] : run.sources) {
        as_run.unsaved[path] = text;
    }
    Exporter(as_run, run).write(directory);
}

} // namespace lathe
