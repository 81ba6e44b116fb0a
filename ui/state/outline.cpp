#include "outline.hpp"

#include <lathe/experiment/bindings.hpp>
#include <lathe/formats/tensor_file.hpp>

#include <algorithm>

namespace lathe::ui {
namespace {

constexpr std::size_t mostPreviewBytes = std::size_t{64} << 20U;
/// A parameter with more values is typed rather than picked.
constexpr std::size_t mostOptions = 256;

void findFrameworks(Outline& outline, const Experiment& experiment, const Bundle& bundle, const Choices& choices,
                    const HardwareList& hardware) {
    std::vector<std::string> installed;
    for (const Hardware& device : hardware.devices) {
        if (std::find(installed.begin(), installed.end(), device.framework) == installed.end()) {
            installed.push_back(device.framework);
        }
    }
    outline.runnable = runnable_frameworks(experiment, bundle, choices.variant, installed);
    for (const std::string& framework : outline.runnable) {
        // By the default variant, so that choosing another does not change the device that they are compared on.
        const auto sourceOn = [&](std::string_view name) {
            const auto source = experiment.steps.front().effective(name, "").source;
            return source ? source->value : std::string();
        };
        if (!experiment.steps.empty() && sourceOn(framework) == sourceOn("")) {
            outline.preferred.push_back(framework);
        }
    }
}

void listOptions(Outline& outline, const Bindings& bindings) {
    for (const auto& parameter : bindings.experiment().params) {
        const std::vector<expr::Value> values = bindings.find(parameter.name + ".values").value().elements();
        for (std::size_t index = 0; values.size() <= mostOptions && index < values.size(); ++index) {
            outline.options[parameter.name].push_back(plain_text(values[index]));
        }
    }
}

void noteReading(Outline& outline, const Bindings& bindings, const FileUse& use) {
    TensorAddress address{use.path, use.name};
    ReadOptions options = address.take_options(use.options);
    // A conversion that the experiment asks for is no news, and a raw file has nothing else to tell.
    const TensorFormat* format = find_tensor_format(use.path);
    if (format == nullptr || format->kind == TensorFormat::Kind::raw) {
        return;
    }
    options.type.reset();
    const TensorFile file(bindings.file_contents(use), use.path, options);
    if (const std::string& note = file.entries()[file.find(address.name)].note; !note.empty()) {
        outline.notes.push_back({bindings.experiment().file, use.line, 0, Severity::note, use.path + ": " + note});
    }
}

} // namespace

Outline makeOutline(const Project& project, const Choices& choices, const HardwareList& hardware, bool withValues) {
    Outline outline;
    try {
        const Experiment experiment = project.parse();
        const Bundle bundle = project.bundle(withValues);
        outline.sources = bundle.sources;
        findFrameworks(outline, experiment, bundle, choices, hardware);
        if (!withValues) {
            return outline;
        }
        const std::optional<Hardware> device = pickDevice(hardware, choices.device, outline);
        // Restrictions may name the device's limits, and are judged when there is a device to run on.
        Experiment unrestricted = experiment;
        unrestricted.restrictions.clear();
        const Hardware target = device.value_or(Hardware());
        const Bindings bindings(experiment, bundle, choices, target, {});
        listOptions(outline, bindings);
        const Instance instance(unrestricted, bundle, choices, target);
        for (const TensorRecipe& recipe : instance.tensors()) {
            Evidence& tensor = outline.tensors.emplace_back(Evidence{recipe.name, recipe.spec});
            if (recipe.make && recipe.spec.bytes() <= mostPreviewBytes) {
                tensor.value = recipe.make();
                tensor.blob = content_id(tensor.value->bytes().view());
                tensor.initial = true;
            }
            if (const TensorDeclaration* declared = bindings.declaration(recipe.name);
                declared != nullptr && declared->file) {
                noteReading(outline, bindings, bindings.file_use(*declared));
            }
        }
    } catch (const ExperimentError& error) {
        outline.problem = error.diagnostic();
    } catch (const Error& error) {
        outline.problem = Diagnostic{.file = project.experiment_path().filename(), .message = error.what()};
    }
    return outline;
}

std::optional<Hardware> pickDevice(const HardwareList& hardware, const std::string& selector, const Outline& outline) {
    const auto& frameworks = outline.preferred.empty() ? outline.runnable : outline.preferred;
    try {
        return choose_hardware(hardware, selector, selector.empty() ? frameworks : std::vector<std::string>());
    } catch (const Error&) {
        return std::nullopt;
    }
}

} // namespace lathe::ui
