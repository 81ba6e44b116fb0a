#include "step_rows.hpp"

#include "../devices/support_table.hpp"
#include "../state/steps.hpp"
#include "../state/strings.hpp"
#include "../state/workspace.hpp"
#include "value_field.hpp"

#include <lathe/base/units.hpp>
#include <lathe/compute/device_host.hpp>
#include <lathe/engine/op_tuning.hpp>
#include <lathe/experiment/experiment_edit.hpp>
#include <lathe/experiment/step_edit.hpp>

namespace lathe::ui {
namespace {

using Kind = FormField::Kind;
using Operands = Placed<std::vector<std::string>>;

std::string tomlArgument(const std::string& typed) {
    return typed.starts_with('{') ? typed : toml_formula(typed);
}

/// A menu for a key of the file. Its first option stands for the key's absence.
FormField optionalMenu(FormField field, QStringList options) {
    field.value = field.value.isEmpty() ? options.front() : field.value;
    field.change = [change = field.change, absent = options.front().toStdString()](const std::string& chosen) {
        change(chosen == absent ? "" : chosen);
    };
    options << field.value;
    options.removeDuplicates();
    field.options = options;
    field.kind = Kind::menu;
    field.stretch = 0;
    return field;
}

class StepMaker {
public:
    StepMaker(Workspace& workspace, Steps& steps, std::size_t step, std::vector<FormRow>& rows)
        : workspace_(workspace), steps_(steps), step_(step), count_(workspace.experiment().steps.size()),
          keys_(workspace.keysOf(step)), rows_(rows) {
        const auto& compiled = workspace.compiled();
        compiled_ = compiled && compiled->steps.size() == count_ ? compiled->steps[step] : StepResult();
    }

    void make() {
        if (count_ > 1) {
            addLine();
        }
        if (count_ > 1 && steps_.selected() != step_) {
            return;
        }
        if (keys_.op) {
            addOp();
        } else if (keys_.args) {
            addKernel();
        }
    }

private:
    [[nodiscard]] QString section(const QString& alone) const { return count_ > 1 ? Tr::tr("STEPS") : alone; }
    [[nodiscard]] QString id(const char* key) const { return idOf({"step", step_, key}); }

    [[nodiscard]] FormField button(const char* key, const QString& text, const QString& icon, const QString& tip,
                                   const std::function<void(Steps&, std::size_t)>& act) const {
        return formButton(id(key), text, icon, tip, [&steps = steps_, step = step_, act] { act(steps, step); });
    }

    /// Ends the first row of an only step.
    void offerAnother(FormRow& row) const {
        if (count_ == 1 && keys_.device) {
            row.fields.push_back(deviceMenu());
        }
        if (count_ == 1) {
            row.fields.push_back(formButton("Add a step", {}, "plus", Tr::tr("Add a step after this one"),
                                            [&steps = steps_] { emit steps.choiceWanted(); }));
        }
    }

    [[nodiscard]] QString call() const {
        if (keys_.op) {
            return toQt(keys_.op->value) + "(" + toQtList(keys_.inputs->value).join(", ") + ") → " +
                   toQtList(keys_.outputs->value).join(", ");
        }
        const std::vector<std::string> known = workspace_.experiment().tensor_names();
        std::vector<std::string> tensors;
        for (const ArgumentSpec& argument : keys_.args ? keys_.args->value : std::vector<ArgumentSpec>()) {
            if (std::find(known.begin(), known.end(), argument.formula.value) != known.end()) {
                tensors.push_back(argument.formula.value);
            }
        }
        const std::string name = keys_.kernel ? keys_.kernel->value : compiled_.source.empty() ? "" : compiled_.name;
        return toQt(name.empty() ? textOf(keys_.source) : name) + "(" + toQtList(tensors).join(", ") + ")";
    }

    /// What the run on show says of this step, while it is the present experiment's.
    [[nodiscard]] StepResult ran() const {
        const SharedRecord& shown = workspace_.shown();
        const bool current = shown && !workspace_.stale() && shown->run.steps.size() == count_ &&
                             shown->run.experiment_text == workspace_.document().experimentFile().text;
        return current ? shown->run.steps[step_] : StepResult();
    }

    [[nodiscard]] FormField deviceMenu() const {
        // All the steps of a run are on one machine.
        std::vector<Hardware> devices = workspace_.runner().hardware().devices;
        std::erase_if(devices,
                      [&](const Hardware& device) { return host_of(device) != host_of(workspace_.choices().device); });
        QStringList options{Tr::tr("same device")};
        for (const Hardware& device : devices) {
            // A framework's name finds its device on another machine too.
            const bool only = 1 == std::count_if(devices.begin(), devices.end(), [&](const Hardware& other) {
                                  return other.framework == device.framework;
                              });
            options << toQt(only ? device.framework : without_host(device.id()));
        }
        FormField menu =
            optionalMenu(valueField(workspace_, {}, textOf(keys_.device),
                                    keys_.device ? keys_.device->path : KeyPath{"step", step_, "device"}, toml_string),
                         options);
        menu.tip =
            Tr::tr("Where this step runs: on the toolbar's device, or on one of its own. Tensors move by themselves.");
        return menu;
    }

    void addLine() {
        const bool open = steps_.selected() == step_;
        FormField line = button(
            "line", call(), open ? "down" : "right", call() + '\n' + Tr::tr("Show this step's fields and its output"),
            [open](Steps& steps, std::size_t step) { steps.select(open ? std::nullopt : std::optional(step)); });
        line.kind = Kind::line;
        line.caption = QString::number(step_ + 1);
        line.stretch = 1;
        const Timing time = ran().time;
        FormField earlier = button("earlier", {}, "earlier", Tr::tr("Move it up"),
                                   [](Steps& steps, std::size_t step) { steps.moveDown(step - 1); });
        FormField later = button("later", {}, "later", Tr::tr("Move it down"), &Steps::moveDown);
        earlier.enabled = step_ > 0;
        later.enabled = step_ + 1 < count_;
        rows_.push_back({Tr::tr("STEPS"),
                         {line,
                          {.id = id("time"),
                           .value = time.samples > 0 ? toQt(format_time(time.median)) : "",
                           .stretch = 0,
                           .kind = Kind::remark},
                          deviceMenu(),
                          earlier,
                          later,
                          button("remove", {}, "close", Tr::tr("Remove it"), &Steps::remove)}});
    }

    /// The table that names the op: the step's, or an override's.
    [[nodiscard]] KeyPath opTable() const { return {keys_.op->path.begin(), keys_.op->path.end() - 1}; }

    void addOp() {
        workspace_.runner().listOps();
        const OpInfo* op = workspace_.runner().op(keys_.op->value);
        FormRow first{section(Tr::tr("OP")),
                      {{.id = id("op"), .value = op != nullptr ? toQt(op->formula) : call(), .kind = Kind::note}}};
        if (op != nullptr) {
            first.fields.front().tip = toQt(op->formula + "\n" + op->summary);
            first.fields.push_back(implementationMenu());
            first.fields.push_back(button("copy", Tr::tr("Edit a copy"), "edit",
                                          Tr::tr("Put the kernels behind this op in its place, and open their source"),
                                          &Steps::editCopy));
        }
        offerAnother(first);
        rows_.push_back(first);
        if (op == nullptr) {
            return;
        }
        std::vector<FormField> fields;
        for (std::size_t index = 0; index < op->inputs.size(); ++index) {
            if (!op->inputs[index].setting || index < keys_.inputs->value.size()) {
                fields.push_back(inputMenu(op->inputs[index], index));
            }
        }
        addFields(Tr::tr("INPUTS"), std::exchange(fields, {}));
        for (std::size_t index = 0; index < op->outputs.size(); ++index) {
            fields.push_back(outputField(op->outputs[index], index));
        }
        addFields(Tr::tr("OUTPUTS"), std::exchange(fields, {}));
        for (const AttributeInfo& attribute : op->attributes) {
            fields.push_back(attributeField(attribute));
        }
        addFields(Tr::tr("ATTRIBUTES"), fields);
    }

    void addFields(const QString& heading, const std::vector<FormField>& fields) {
        const bool wordy =
            std::any_of(fields.begin(), fields.end(), [](const FormField& field) { return field.caption.size() > 9; });
        addWrapped(rows_, section(heading), fields, wordy ? 2 : 3);
    }

    [[nodiscard]] FormField implementationMenu() const {
        const auto device = keys_.device
                                ? pickDevice(workspace_.runner().hardware(),
                                             on_host(host_of(workspace_.choices().device), keys_.device->value), {})
                                : workspace_.device();
        const Support support = supportOf(*workspace_.runner().catalog(), keys_.op->value, device ? device->id() : "");
        const std::string used = keys_.implementation ? "" : ran().implementation;
        FormField menu = optionalMenu(
            valueField(workspace_, {}, textOf(keys_.implementation),
                       keys_.implementation ? keys_.implementation->path : opTable() / "implementation", toml_string),
            QStringList{used.empty() ? Tr::tr("automatic") : Tr::tr("automatic: %1").arg(toQt(used))} +
                support.implementations);
        menu.id = id("implementation");
        menu.tip = Tr::tr("The implementation.") + '\n' + support.detail;
        return menu;
    }

    [[nodiscard]] FormField inputMenu(const Operand& input, std::size_t index) const {
        static const QString none = Tr::tr("(none)");
        static const QString fresh = Tr::tr("(a new tensor)");
        const Operands list = *keys_.inputs;
        const std::string name = index < list.value.size() ? list.value[index] : "-";
        FormField menu{idOf(list.path / index), toQt(input.name), name == "-" ? none : toQt(name)};
        menu.options << toQtList(workspace_.experiment().tensor_names());
        menu.options += input.optional || name == "-" ? QStringList{none, fresh} : QStringList{fresh};
        menu.kind = Kind::menu;
        menu.tip = toQt(input.help);
        receiveValues(menu, workspace_, name);
        menu.change = [&workspace = workspace_, list, index, input](const std::string& chosen) {
            workspace.editExperiment([&](const std::string& text) {
                if (toQt(chosen) != fresh) {
                    return set_operand(text, list, index, toQt(chosen) == none ? "-" : chosen);
                }
                const std::string made = free_name(workspace.experiment(), input.name);
                const ElementType type = input.type.value_or(ElementType::f32);
                const std::string declaration = "{ type = " + toml_string(to_string(type)) + ", shape = [1], fill = " +
                                                toml_string(is_floating(type) ? "normal" : "ones") + " }";
                return set_operand(set_value(text, {"tensors", made}, declaration), list, index, made);
            });
        };
        return menu;
    }

    [[nodiscard]] FormField outputField(const Operand& output, std::size_t index) const {
        const Operands list = *keys_.outputs;
        const std::string name = index < list.value.size() ? list.value[index] : "-";
        return {.id = idOf(list.path / index),
                .caption = toQt(output.name) + " →",
                .value = name == "-" ? "" : toQt(name),
                .hint = Tr::tr("not computed"),
                .change =
                    [&workspace = workspace_, step = step_, list, index](const std::string& typed) {
                        workspace.editExperiment([&](const std::string& text) {
                            return rename_output(text, step, list, index, typed.empty() ? "-" : typed);
                        });
                    },
                .tip = toQt(output.help)};
    }

    [[nodiscard]] FormField attributeField(const AttributeInfo& info) const {
        std::string given;
        for (const auto& attribute : keys_.attributes ? keys_.attributes->value : std::vector<Named<Formula>>()) {
            given = attribute.name == info.name ? attribute.value.value : given;
        }
        const KeyPath path = (keys_.attributes ? keys_.attributes->path : opTable() / "attributes") / info.name;
        const auto* word = std::get_if<std::string>(&info.default_value);
        const bool words = std::holds_alternative<std::vector<std::string>>(info.default_value);
        const bool list = words || std::holds_alternative<std::vector<std::int64_t>>(info.default_value);
        const auto shown = [&](const std::string& value) {
            const QString text = toQt(list ? withoutBrackets(value) : value);
            return (word != nullptr || words ? QString(text).remove('"').remove('\'') : text).toStdString();
        };
        const auto wordList = [](const std::string& typed) {
            std::vector<std::string> entries;
            for (const QString& entry : toQt(typed).split(',', Qt::SkipEmptyParts)) {
                entries.push_back(toml_string(entry.trimmed().toStdString()));
            }
            return toml_string(toml_array(entries));
        };
        const QString byDefault = toQt(shown(to_string(info.default_value)));
        FormField field = valueField(workspace_, info.name, shown(given), path,
                                     word != nullptr ? Encoder(toml_string)
                                     : words         ? Encoder(wordList)
                                     : list          ? Encoder(tomlList)
                                                     : Encoder(toml_formula),
                                     byDefault == "[]" ? Tr::tr("default") : byDefault);
        field.tip =
            toQt(info.help) +
            (list && !info.choices.empty() ? '\n' + Tr::tr("Each of: %1").arg(toQtList(info.choices).join(", ")) : "");
        if (!list && !info.choices.empty()) {
            field = optionalMenu(field, QStringList{byDefault} + toQtList(info.choices));
            field.stretch = 1;
        }
        return field;
    }

    void addKernel() {
        FormField kernel{id("kernel"), {}, toQt(keys_.kernel ? keys_.kernel->value : compiled_.name)};
        for (const KernelInfo& info : compiled_.all_kernels) {
            kernel.options << toQt(info.name);
        }
        if (!kernel.options.contains(kernel.value)) {
            kernel.options << kernel.value;
        }
        kernel.kind = kernel.options.size() > 1 ? Kind::menu : Kind::note;
        kernel.stretch = 0;
        kernel.change = [&workspace = workspace_, step = step_](const std::string& name) {
            workspace.chooseKernel(step, name);
        };

        FormRow launch{section(Tr::tr("KERNEL")), {kernel}};
        if (!keys_.source || language_of(keys_.source->value) != Language::cpp) {
            const auto geometry = [&](const std::string& key, const std::optional<Formula>& formula,
                                      const QString& hint) {
                launch.fields.push_back(valueField(workspace_, key, withoutBrackets(textOf(formula)),
                                                   formula ? formula->path : KeyPath{"step", step_, key}, tomlList,
                                                   hint));
            };
            geometry(keys_.groups ? "groups" : "global", keys_.groups ? keys_.groups : keys_.global,
                     Tr::tr("work-items"));
            geometry("local", keys_.local, Tr::tr("automatic"));
            if (keys_.shared_bytes) {
                launch.fields.push_back(valueField(workspace_, "shared", keys_.shared_bytes->value,
                                                   keys_.shared_bytes->path, toml_formula));
            }
        }
        if (keys_.source && is_copied_kernel(workspace_.document().experimentFile().text, keys_.source->value)) {
            launch.fields.push_back(button("adopt", Tr::tr("Adopt"), "adopt",
                                           Tr::tr("Check these kernels on all of the op's test cases, and if they "
                                                  "pass, run the op with them on this device"),
                                           &Steps::adoptCopy));
        }
        offerAnother(launch);
        rows_.push_back(launch);
        addArguments(*keys_.args, compiled_.kernel);
    }

    void addArguments(const Placed<std::vector<ArgumentSpec>>& arguments, const std::optional<KernelInfo>& kernel) {
        std::vector<FormField> fields;
        for (std::size_t index = 0; index < arguments.value.size(); ++index) {
            const ArgumentSpec& argument = arguments.value[index];
            const Parameter parameter =
                kernel && index < kernel->parameters.size() ? kernel->parameters[index] : Parameter();
            const bool plain = argument.kind == ArgumentSpec::Kind::expression;
            fields.push_back(valueField(
                workspace_, parameter.name.empty() ? "#" + std::to_string(index + 1) : parameter.name,
                plain ? argument.formula.value : toml_argument(argument), arguments.path / index, tomlArgument));
            fields.back().tip = toQt(parameter.type_name);
            fields.back().stretch = plain ? 1 : 3;
            receiveValues(fields.back(), workspace_, plain ? argument.formula.value : "");
        }
        addWrapped(rows_, section(Tr::tr("ARGS")), fields, 4);
    }

    Workspace& workspace_;
    Steps& steps_;
    std::size_t step_;
    std::size_t count_;
    StepKeys keys_;
    StepResult compiled_;
    std::vector<FormRow>& rows_;
};

} // namespace

std::vector<FormRow> stepRowsOf(Workspace& workspace, Steps& steps) {
    std::vector<FormRow> rows;
    const std::size_t count = workspace.experiment().steps.size();
    // A long pipeline is shown a page at a time: the one with the selected step.
    constexpr std::size_t pageLength = 20;
    const std::size_t begin =
        std::min(steps.selected().value_or(steps.lastSelected()), std::max<std::size_t>(count, 1) - 1) / pageLength *
        pageLength;
    const std::size_t end = std::min(count, begin + pageLength);
    const auto turnTo = [&](std::size_t step, const QString& text, const QString& icon) {
        rows.push_back(
            {Tr::tr("STEPS"), {formButton(icon + " steps", text, icon, {}, [&steps, step] { steps.select(step); })}});
    };
    if (begin > 0) {
        turnTo(begin - 1, Tr::tr("%1 earlier").arg(begin), "earlier");
    }
    for (std::size_t step = begin; step < end; ++step) {
        const std::size_t first = rows.size();
        StepMaker(workspace, steps, step, rows).make();
        for (std::size_t row = first; row < rows.size(); ++row) {
            rows[row].grouped = count > 1 && steps.selected() == step;
        }
    }
    if (end < count) {
        turnTo(end, Tr::tr("%1 later").arg(count - end), "later");
    }
    if (count > 1) {
        rows.push_back(
            {Tr::tr("STEPS"),
             {formButton("Add a step", Tr::tr("Add a step"), "plus", Tr::tr("An op, or a kernel of your own"),
                         [&steps] { emit steps.choiceWanted(); })}});
    }
    return rows;
}

} // namespace lathe::ui
