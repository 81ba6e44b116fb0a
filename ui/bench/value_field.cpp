#include "value_field.hpp"

#include "../state/strings.hpp"
#include "../state/workspace.hpp"

#include <lathe/experiment/experiment_edit.hpp>

namespace lathe::ui {

QString idOf(const KeyPath& path) {
    QStringList keys;
    for (const auto& key : path) {
        keys << (key.index() == 0 ? toQt(std::get<0>(key)) : QString::number(std::get<1>(key)));
    }
    return keys.join('.');
}

std::string withoutBrackets(const std::string& list) {
    const bool plain = list.size() > 2 && list.front() == '[' && list.find(']') == list.size() - 1;
    return plain && list.find(" for ") == std::string::npos ? list.substr(1, list.size() - 2) : list;
}

std::string tomlList(const std::string& typed) {
    return toml_formula(typed.starts_with('[') ? typed : "[" + typed + "]");
}

std::string textOf(const std::optional<Formula>& formula) {
    return formula ? formula->value : std::string();
}

FormField valueField(Workspace& workspace, const std::string& caption, const std::string& value, const KeyPath& path,
                     const Encoder& encode, const QString& hint) {
    return {idOf(path), toQt(caption), toQt(value), hint, [&workspace, path, encode](const std::string& typed) {
                workspace.editExperiment([&](const std::string& text) {
                    const bool removes = typed.empty() && path.back().index() == 0;
                    return removes ? remove_value(text, path) : set_value(text, path, encode(typed));
                });
            }};
}

void receiveValues(FormField& field, Workspace& workspace, const std::string& tensor) {
    const auto& declared = workspace.experiment().tensors;
    if (std::any_of(declared.begin(), declared.end(), [&](const auto& each) { return each.name == tensor; })) {
        field.receive = [&workspace, tensor](const QMimeData& data) {
            if (const std::optional<TensorSource> source = TensorSource::of(data)) {
                emit workspace.valuesOffered(tensor, *source);
            }
        };
    }
}

} // namespace lathe::ui
