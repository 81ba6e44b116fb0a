#include "tensor_inputs.hpp"

#include "strings.hpp"
#include "workspace.hpp"

#include <lathe/experiment/experiment_edit.hpp>
#include <lathe/formats/tensor_file.hpp>

namespace lathe::ui {
namespace {

template <typename Value>
const Value* findNamed(const std::vector<Named<Value>>& list, const std::string& name) {
    const auto found = std::find_if(list.begin(), list.end(), [&](const auto& entry) { return entry.name == name; });
    return found == list.end() ? nullptr : &found->value;
}

/// The text with the sizes set that make a declared shape hold `given`. Nothing unless each dimension that differs is
/// a size's bare name.
std::optional<std::string> withSizes(std::string text, const Experiment& experiment, const std::string& declared,
                                     const Shape& present, Shape given) {
    const QString list = toQt(declared).simplified();
    const QStringList terms = list.mid(1, list.size() - 2).split(',');
    given = present.size() == 1 ? Shape{element_count(given)} : given;
    if (!list.startsWith('[') || given.size() != present.size() || terms.size() != std::ssize(given)) {
        return std::nullopt;
    }
    std::map<QString, std::size_t> lengths;
    for (std::size_t axis = 0; axis < given.size(); ++axis) {
        const QString term = terms[static_cast<qsizetype>(axis)].trimmed();
        const Formula* size = findNamed(experiment.sizes, term.toStdString());
        if (lengths.emplace(term, given[axis]).first->second != given[axis] ||
            (size == nullptr && given[axis] != present[axis])) {
            return std::nullopt;
        }
        if (given[axis] != present[axis]) {
            text = set_value(text, size->path, std::to_string(given[axis]));
        }
    }
    return text;
}

std::string tomlSettings(const TensorSource& source) {
    QStringList keys;
    for (const auto& setting : source.settings) {
        keys << toQt(toml_key(setting.first) + " = " + toml_string(setting.second));
    }
    return "{ " + keys.join(", ").toStdString() + " }";
}

std::string tomlShape(const Shape& shape) {
    return toml_formula(to_string(shape));
}

void setFile(Workspace& workspace, const std::string& tensor, const std::string& address, const TensorSource& source,
             const TensorSpec& spec) {
    if (!workspace.parsed()) {
        emit workspace.noticed(
            {"edit", Tr::tr("Nothing was changed: mend the mistake in the experiment's text first.")});
        return;
    }
    const Experiment experiment = workspace.experiment();
    const TensorDeclaration* declared = findNamed(experiment.tensors, tensor);
    const std::optional<TensorSpec> present = specOfInput(workspace, tensor);
    QString consequence;
    const auto change = [&](std::string text) {
        if (declared == nullptr) {
            throw Error(
                ErrorCategory::input,
                Tr::tr("%1 is computed by a step, so it cannot be given values").arg(toQt(tensor)).toStdString());
        }
        const auto key = [&](const char* name) { return KeyPath{"tensors", tensor, name}; };
        text = remove_value(remove_value(set_value(text, key("file"), toml_string(address)), key("fill")), key("read"));
        text = source.settings.empty() ? text : set_value(text, key("read"), tomlSettings(source));
        // The kernel expects the type that the tensor has. But a raw file's type says what its bytes are.
        const ElementType type = present && !source.raw() ? present->type : spec.type;
        if (declared->type ? present && type != present->type : source.raw() || type != spec.type) {
            text = set_value(text, key("type"), toml_string(to_string(type)));
        }
        if (declared->shape && present) {
            const bool flat = std::min(spec.shape.size(), present->shape.size()) <= 1;
            if (spec.shape == present->shape || (flat && spec.size() == present->size())) {
                return text;
            }
            if (auto resized = withSizes(text, experiment, declared->shape->value, present->shape, spec.shape)) {
                consequence = ' ' + Tr::tr("The sizes in its shape were set to match.");
                return *resized;
            }
            consequence = ' ' + Tr::tr("Its shape was %1: check that the sizes and the launch still fit.")
                                    .arg(toQt(to_string(present->shape)));
        }
        return source.raw() ? set_value(text, key("shape"), tomlShape(spec.shape)) : remove_value(text, key("shape"));
    };
    if (workspace.editExperiment(change) && !consequence.isEmpty()) {
        emit workspace.noticed(
            {"edit", Tr::tr("%1 now has the shape %2.").arg(toQt(tensor), toQt(to_string(spec.shape))) + consequence,
             false});
    }
}

} // namespace

std::optional<TensorSpec> specOfInput(const Workspace& workspace, const std::string& tensor) {
    for (const Evidence& known : workspace.outline().tensors) {
        if (known.name == tensor) {
            return known.spec;
        }
    }
    return std::nullopt;
}

void setInputValues(Workspace& workspace, const std::string& tensor, const HostTensor& values) {
    // Named by content, so that it never replaces values that another experiment, or Undo, still needs. NumPy has no
    // bf16.
    const std::string id = content_id(to_string(values.spec()) + content_id(values.bytes().view()));
    const std::filesystem::path file =
        referencesDirectory() /
        ("input-" + id.substr(0, 10) + (values.type() == ElementType::bf16 ? ".safetensors" : ".npy"));
    workspace.writeFirst([file, values] { write_tensor(file, values); });
    setFile(workspace, tensor, file, {}, values.spec());
}

void setInputFile(Workspace& workspace, const std::string& tensor, const TensorSource& source, const TensorSpec& spec) {
    const Manuscript& manuscript = workspace.document().manuscript();
    const std::string file = manuscript.savesInPlace() ? manuscript.nameFor(source.file) : source.file;
    setFile(workspace, tensor, source.name.empty() ? file : file + ':' + source.name, source, spec);
}

} // namespace lathe::ui
