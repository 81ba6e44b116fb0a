#include "copy_job.hpp"

#include "op_step.hpp"

#include <lathe/compute/launch_watch.hpp>
#include <lathe/compute/op_choices.hpp>
#include <lathe/engine/op_problem.hpp>
#include <lathe/experiment/experiment_edit.hpp>
#include <lathe/experiment/type_names.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace lathe::worker {
namespace {

using Defines = std::map<std::string, std::string>;

constexpr std::size_t most_launches = 256;
constexpr std::size_t longest_table = 4096;

[[noreturn]] void refuse(const std::string& why) {
    throw Error(ErrorCategory::input, "the kernels cannot be copied: " + why);
}

template <typename Counts>
std::string toml_extent(const Counts& extent) {
    return fmt::format("[{}]", fmt::join(std::span(extent.counts).first(extent.rank), ", "));
}

/// Gives a source's own "#define NAME VALUE" another value, and keeps its comment. False when it has no such line.
bool redefine(std::string& text, const std::string& name, const std::string& value) {
    const std::string lead = "\n#define " + name + " ";
    const std::size_t found = text.find(lead);
    if (found == std::string::npos) {
        return false;
    }
    const std::size_t start = found + lead.size();
    const std::size_t end =
        text.find_last_not_of(' ', std::min(text.find('\n', start), text.find("//", start)) - 1) + 1;
    text.replace(start, end - start, value);
    return true;
}

/// The type in which a struct is most readable. Any of them gives the same bytes.
ElementType likely_field(std::span<const std::byte> bytes) {
    bool wide = bytes.size() % 8 == 0;
    for (std::size_t offset = 0; offset < bytes.size(); ++offset) {
        wide = wide && (offset % 8 < 4 || bytes[offset] == std::byte{0});
    }
    return wide ? ElementType::u64 : bytes.size() % 4 == 0 ? ElementType::i32 : ElementType::u8;
}

/// Writes down launches as steps, with the files and the tensors that they need.
class Scribe {
public:
    Scribe(std::string op, std::string folder, std::string device, std::vector<std::string> taken)
        : op_(std::move(op)), folder_(std::move(folder)), device_(std::move(device)), taken_(std::move(taken)) {}

    void name(const Buffer& buffer, const std::string& tensor, ElementType type) { names_[&buffer] = {tensor, type}; }

    void declare(const std::string& tensor, const TensorSpec& spec, const std::string& fill = {}) {
        tensors_.push_back({tensor, fmt::format(R"({{ type = "{}", shape = {}{} }})", to_string(spec.type),
                                                to_string(spec.shape), fill.empty() ? "" : ", fill = " + fill)});
    }

    void add(const Kernel& kernel, const Geometry& geometry, std::span<const Argument> arguments) {
        if (++launches_ > most_launches) {
            refuse(fmt::format("{} makes more than {} launches for these shapes; choose smaller ones", op_,
                               most_launches));
        }
        Defines defines = kernel.program().options().defines;
        std::vector<std::string> values;
        for (const Argument& argument : arguments) {
            const Parameter& parameter = kernel.info().parameters.at(values.size());
            const auto* buffer = std::get_if<const Buffer*>(&argument.value());
            values.push_back(buffer != nullptr ? toml_string(tensor_for(**buffer, parameter, kernel.program(), defines))
                                               : spelled(argument, parameter));
        }
        steps_ += "[[step]]\n" + source_keys(kernel.program().source(), defines);
        steps_ += fmt::format("kernel = {}\nargs = {}\n", toml_string(kernel.info().name), toml_array(values));
        steps_ += std::holds_alternative<Groups>(geometry.extent) ? "groups = " : "global = ";
        steps_ += std::visit([](const auto& extent) { return toml_extent(extent); }, geometry.extent) + "\n";
        steps_ += geometry.group_size ? "local = " + toml_extent(*geometry.group_size) + "\n" : "";
        steps_ += (device_.empty() ? "" : "device = " + toml_string(device_) + "\n") + "\n";
    }

    /// Gives an only launch the op's work, so that the verdict keeps its rates.
    void credit(const Work& work) {
        if (launches_ == 1) {
            steps_.insert(steps_.size() - 1, fmt::format("bytes = {:.0f}\nflops = {:.0f}\n", work.bytes, work.flops));
        }
    }

    /// `line` is where the op's step starts in `text`.
    [[nodiscard]] KernelCopy replacing(std::string text, std::size_t step, int line) const {
        if (launches_ == 0) {
            refuse(op_ + " needs no kernel for these shapes");
        }
        std::size_t offset = 0;
        for (int passed = 1; passed < line; ++passed) {
            offset = text.find('\n', offset) + 1;
        }
        text.insert(offset, fmt::format("{}{}. Their arguments fit the present shapes only.\n{}", copied_kernels_mark,
                                        op_, steps_));
        text = remove_value(text, {"step", step + launches_});
        for (const Named<std::string>& tensor : tensors_) {
            text = set_value(text, {"tensors", tensor.name}, tensor.value);
        }
        return {text, files_};
    }

private:
    /// The first launch's defines go into the copy, where the user can change them.
    std::string source_keys(const Source& source, const Defines& defines) {
        const auto path_of = [&](const std::filesystem::path& name) {
            return folder_ + "/" + name.filename().string();
        };
        const std::string path = path_of(source.name);
        const auto [file, is_new] = files_.emplace(path, source.text);
        for (const auto& [name, text] : source.headers) {
            files_.emplace(path_of(name), text);
        }
        std::vector<std::string> options;
        for (const auto& [name, value] : defines) {
            if (is_new && redefine(file->second, name, value)) {
                defined_[{path, name}] = value;
            } else if (defined_[{path, name}] != value) {
                options.push_back(toml_string(fmt::format("-D{}={}", name, value)));
            }
        }
        return fmt::format("source = {}\n{}", toml_string(path),
                           options.empty() ? "" : "options = " + toml_array(options) + "\n");
    }

    static std::string spelled(ElementType type, const std::byte* values, std::size_t count, bool as_list) {
        std::vector<std::string> texts;
        for (std::size_t index = 0; index < count; ++index) {
            texts.push_back(format_scalar(load_scalar(type, values + index * size_of(type))));
        }
        return as_list ? toml_array(texts) : texts.at(0);
    }

    [[nodiscard]] std::string spelled(const Argument& argument, const Parameter& parameter) const {
        if (const auto* numbers = std::get_if<Numbers>(&argument.value())) {
            return spelled(numbers->type, static_cast<const std::byte*>(numbers->values), numbers->count,
                           numbers->count > 1);
        }
        if (const auto* local = std::get_if<LocalBytes>(&argument.value())) {
            return fmt::format("{{ local_bytes = {} }}", local->bytes);
        }
        if (const auto* raw = std::get_if<RawValue>(&argument.value())) {
            const ElementType word = likely_field(raw->bytes);
            return fmt::format("{{ struct = [{{ {} = {} }}] }}", to_string(word),
                               spelled(word, raw->bytes.data(), raw->bytes.size() / size_of(word), true));
        }
        refuse(fmt::format("{} passes a tensor of its own as {}", op_, parameter.name));
    }

    /// A plan's buffers have no types, but a step's tensors must have those of the kernel's parameters.
    std::string tensor_for(const Buffer& buffer, const Parameter& parameter, const Program& built, Defines& defines) {
        if (!names_.contains(&buffer)) {
            add_workspace(buffer, parameter);
        }
        const Named<ElementType>& tensor = names_.at(&buffer);
        const ElementType declared = parameter.element.value_or(tensor.value);
        const bool as_wide = size_of(declared) == size_of(tensor.value);
        if (as_wide && (size_of(declared) <= 2 || is_floating(declared) == is_floating(tensor.value))) {
            return tensor.name;
        }
        // A kernel that only moves elements may take them as integers of their width, in a type that a define names.
        const std::string own = c_spelling(std::string(to_string(tensor.value)));
        for (auto& [name, value] : defines) {
            const auto type = named_type(built.options().defines.at(name));
            if (type && as_wide && type->element == declared &&
                built.source().text.find(name + "* ") != std::string::npos) {
                value = own;
                return tensor.name;
            }
        }
        if (!parameter.read_only) {
            refuse(fmt::format("{} writes {} as {}", op_, tensor.name, to_string(declared)));
        }
        // What is left stands in for an input that the call skips.
        const auto [placeholder, is_new] = placeholders_.try_emplace(parameter.name);
        if (is_new) {
            placeholder->second = claim("no_" + parameter.name);
            declare(placeholder->second, {declared, {1}}, "0");
        }
        return placeholder->second;
    }

    std::string claim(const std::string& stem) {
        std::string name = stem;
        for (int number = 2; std::ranges::count(taken_, name) > 0; ++number) {
            name = fmt::format("{}{}", stem, number);
        }
        return taken_.emplace_back(name);
    }

    /// One that is read before anything writes it is a table that the plan has filled.
    void add_workspace(const Buffer& buffer, const Parameter& parameter) {
        const std::string tensor = claim(parameter.name.size() > 2 ? parameter.name : "work");
        const ElementType type = parameter.element.value_or(ElementType::u8);
        name(buffer, tensor, type);
        const TensorSpec spec{type, {buffer.bytes() / size_of(type)}};
        if (!parameter.read_only || spec.size() == 0 || spec.size() > longest_table) {
            declare(tensor, spec, parameter.read_only ? "0" : "");
            return;
        }
        std::vector<std::byte> contents(buffer.bytes());
        buffer.device().queue().read(buffer, contents);
        declare(tensor, spec, spelled(type, contents.data(), spec.size(), true));
    }

    std::string op_;
    std::string folder_;
    std::string device_;
    std::vector<std::string> taken_;
    std::map<const Buffer*, Named<ElementType>> names_;
    std::map<std::string, std::string> placeholders_;                    ///< By the parameter's name.
    std::map<std::pair<std::string, std::string>, std::string> defined_; ///< By file and name.
    std::map<std::string, std::string> files_;
    std::vector<Named<std::string>> tensors_;
    std::string steps_;
    std::size_t launches_ = 0;
};

std::vector<std::string> names_in(const Experiment& experiment) {
    std::vector<std::string> names = experiment.tensor_names();
    std::ranges::copy(experiment.value_names(), std::back_inserter(names));
    return names;
}

/// Adds the outputs of the op steps up to `last`, and gives that one's call.
OpCall bind_up_to(const Stage& stage, std::size_t last, TensorSet& tensors) {
    OpCall call;
    for (const Step& step : std::span(stage.experiment().steps).first(last + 1)) {
        if (const StepKeys keys = stage.place(step).keys; keys.op) {
            call = bind_step(stage, keys, find_op(keys.op->value), tensors);
        }
    }
    return call;
}

} // namespace

KernelCopy copy_kernels(const JobContext& context, std::size_t step, const std::string& folder) {
    const Stage stage(context, false);
    const Experiment& experiment = stage.experiment();
    if (step >= experiment.steps.size() || !stage.place(experiment.steps[step]).keys.op) {
        refuse(fmt::format("step {} is no op", step + 1));
    }
    const PlacedStep placed = stage.place(experiment.steps[step]);
    const Op& op = find_op(placed.keys.op->value);
    TensorSet tensors(stage);
    const OpCall call = bind_up_to(stage, step, tensors);

    // The CPU runs portable kernels through OpenCL.
    const bool stays = std::ranges::count(frameworks_for(Language::portable), placed.hardware.framework) > 0;
    const Backend backend = stage.open(stays ? placed.hardware : context.reporter.find("opencl"));
    announce_planning(context.reporter, op);
    const bool adopted = stored_choices(backend.hardware(), op, call).adopted != nullptr;
    OpPlan plan(backend, op, call, adopted ? adopted_implementation : portable_implementation,
                {stays ? stage.instance().knobs(placed.keys) : Knobs{}});

    const std::string device = !stays ? "opencl" : placed.keys.device ? placed.keys.device->value : "";
    Scribe scribe(op.info.name, folder, device, names_in(experiment));
    std::map<std::string, Buffer> buffers;
    const auto buffer_of = [&](const std::string& name) {
        if (!buffers.contains(name)) {
            const TensorSpec& spec = tensors.slot(name).recipe.spec;
            scribe.name(buffers.emplace(name, backend.device().allocate(spec.bytes())).first->second, name, spec.type);
            if (std::ranges::count(experiment.tensors, name, &Named<TensorDeclaration>::name) == 0) {
                scribe.declare(name, spec);
            }
        }
        return &buffers.at(name);
    };
    std::vector<const Buffer*> inputs(call.inputs.size());
    std::vector<const Buffer*> outputs(call.outputs.size());
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        inputs[index] = call.has(index) ? buffer_of(placed.keys.inputs->value[index]) : nullptr;
    }
    for (std::size_t index = 0; index < outputs.size(); ++index) {
        outputs[index] = call.wants(index) ? buffer_of(placed.keys.outputs->value[index]) : nullptr;
        for (std::size_t input = 0; input < inputs.size(); ++input) {
            if (outputs[index] != nullptr && outputs[index] == inputs[input] &&
                op.info.outputs[index].may_alias != input) {
                refuse(fmt::format("they cannot write {} over {}", op.info.outputs[index].name,
                                   op.info.inputs[input].name));
            }
        }
    }
    {
        const LaunchWatch watch([&](const Kernel& kernel, const Geometry& geometry,
                                    std::span<const Argument> arguments) { scribe.add(kernel, geometry, arguments); });
        plan.enqueue(backend.queue(), inputs, outputs);
    }

    scribe.credit(op.work(call));
    KernelCopy copy = scribe.replacing(context.bundle.text, step, experiment.steps[step].line);
    // The op is gone from the steps, so the checks have to name it themselves.
    for (const Check& check : experiment.checks) {
        if (check.equals && stage.instance().expanded(check) != check.equals->value) {
            copy.text = set_value(copy.text, check.equals->path, toml_string(stage.instance().expanded(check)));
        }
    }
    return copy;
}

} // namespace lathe::worker
