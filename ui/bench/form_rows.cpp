#include "form_rows.hpp"

#include "../state/strings.hpp"
#include "../state/workspace.hpp"
#include "step_rows.hpp"
#include "value_field.hpp"

#include <lathe/experiment/experiment_edit.hpp>
#include <lathe/formats/tensor_file.hpp>

namespace lathe::ui {
namespace {

using Kind = FormField::Kind;

class RowMaker {
public:
    explicit RowMaker(Workspace& workspace) : workspace_(&workspace), experiment_(workspace.experiment()) {}

    std::vector<FormRow> make(const std::vector<FormRow>& steps) {
        // A kernel is read in the editor, but ops and pipelines are read here, so they come first.
        const bool stepsFirst = experiment_.steps.size() != 1 || workspace_->keysOf(0).op;
        if (!stepsFirst && !steps.empty() && workspace_->document().isGuessed()) {
            rows_.push_back({Tr::tr("GUESSED"),
                             {{.id = "guessed",
                               .value = Tr::tr("From the kernel's signature and body. Correct whatever is off."),
                               .kind = Kind::remark}}});
        }
        addTensors();
        addSizes();
        addParameters();
        rows_.insert(stepsFirst ? rows_.begin() : rows_.end(), steps.begin(), steps.end());
        addChecks();
        return std::move(rows_);
    }

private:
    void addTensors() {
        for (const auto& tensor : experiment_.tensors) {
            const KeyPath path{"tensors", tensor.name};
            const TensorDeclaration& declared = tensor.value;
            FormField type = valueField(*workspace_, tensor.name, textOf(declared.type), path / "type", toml_string);
            type.kind = Kind::menu;
            type.stretch = 0;
            for (const ElementType element : all_element_types()) {
                type.options << toQt(to_string(element));
            }
            FormField shape = valueField(*workspace_, "", withoutBrackets(textOf(declared.shape)), path / "shape",
                                         tomlList, Tr::tr("shape"));
            for (const Evidence& made : workspace_->outline().tensors) {
                if (made.name == tensor.name) {
                    type.value = declared.type ? type.value : toQt(to_string(made.spec.type));
                    shape.hint = toQt(withoutBrackets(to_string(made.spec.shape)));
                    shape.tip = toQt(to_string(made.spec));
                }
            }
            if (!type.options.contains(type.value)) {
                type.options << type.value;
            }
            FormField start{idOf(path / "fill"),
                            {},
                            toQt(textOf(declared.file ? declared.file : declared.fill)),
                            Tr::tr("unwritten")};

            start.tip =
                Tr::tr("uniform(a, b), normal(mean, sd), randint(a, b), zeros, ones, arange, identity, or a file. "
                       "Leave it empty for an output. Drop a file here, or paste cells from a spreadsheet.");
            start.change = [workspace = workspace_, path](const std::string& typed) {
                workspace->editExperiment([&](const std::string& text) {
                    const bool file = is_tensor_file(typed);
                    const KeyPath key = path / (file ? "file" : "fill");
                    const std::string changed = remove_value(
                        typed.empty() ? remove_value(text, key)
                                      : set_value(text, key, file ? toml_string(typed) : toml_formula(typed)),
                        path / (file ? "fill" : "file"));
                    return file ? changed : remove_value(changed, path / "read");
                });
            };
            rows_.push_back({Tr::tr("TENSORS"), {type, shape, start}});
            for (FormField& field : rows_.back().fields) {
                receiveValues(field, *workspace_, tensor.name);
            }
        }
    }

    void addSizes() {
        std::vector<FormField> fields;
        fields.reserve(experiment_.sizes.size());
        for (const auto& size : experiment_.sizes) {
            fields.push_back(valueField(*workspace_, size.name, size.value.value, size.value.path, toml_formula));
        }
        addWrapped(rows_, Tr::tr("SIZES"), fields, 3);
    }

    void addParameters() {
        constexpr int mostChips = 7;
        for (const auto& parameter : experiment_.params) {
            FormField choice{idOf({"choices", parameter.name}), toQt(parameter.name)};
            if (const auto known = workspace_->outline().options.find(parameter.name);
                known != workspace_->outline().options.end()) {
                choice.options << toQtList(known->second);
            }
            const auto chosen = workspace_->choices().values.find(parameter.name);
            const QString byDefault = choice.options.value(0);
            choice.value = chosen == workspace_->choices().values.end() ? byDefault : toQt(chosen->second);
            if (!choice.options.empty() && !choice.options.contains(choice.value)) {
                choice.options << choice.value;
            }
            choice.kind = choice.options.empty()              ? Kind::text
                          : choice.options.size() > mostChips ? Kind::slider
                                                              : Kind::chips;
            choice.stretch = choice.kind == Kind::chips ? 0 : 1;
            choice.tip = Tr::tr("Runs with this value, and leaves the file as it is.");
            choice.hint = Tr::tr("default");
            choice.change = [workspace = workspace_, name = parameter.name, byDefault](const std::string& value) {
                workspace->chooseValue(name, toQt(value) == byDefault ? "" : value);
                workspace->run();
            };
            FormField values = valueField(*workspace_, "", withoutBrackets(parameter.value.values.value),
                                          parameter.value.values.path, tomlList);
            values.tip = Tr::tr("The values to choose from. The first is the default.");
            rows_.push_back({Tr::tr("PARAMS"), {choice, values}});
        }
    }

    void addChecks() {
        for (const Check& check : experiment_.checks) {
            const std::string caption = check.tensor.value + " =";
            FormField against{.id = idOf(check.tensor.path),
                              .caption = toQt(caption),
                              .value = Tr::tr("the reference kernel's output"),
                              .kind = Kind::note};
            if (check.equals || check.file) {
                const Formula& formula = check.equals ? *check.equals : *check.file;
                const KeyPath table(formula.path.begin(), formula.path.end() - 1);
                against = valueField(*workspace_, caption, formula.value, formula.path, toml_string);
                against.change = [workspace = workspace_, table](const std::string& typed) {
                    workspace->editExperiment([&](const std::string& text) {
                        const bool file = is_tensor_file(typed);
                        const std::string kept =
                            file ? text : remove_value(remove_value(text, table / "read"), table / "type");
                        return typed.empty() ? remove_value(text, table)
                                             : remove_value(set_value(kept, table / (file ? "file" : "equals"),
                                                                      toml_string(typed)),
                                                            table / (file ? "equals" : "file"));
                    });
                };
            }
            rows_.push_back({Tr::tr("CHECKS"), {against}});
        }
        for (const auto& tensor : experiment_.tensors) {
            if (experiment_.checks.empty() && isOutput(tensor)) {
                rows_.push_back({Tr::tr("CHECKS"),
                                 {{idOf({"check", tensor.name}),
                                   toQt(tensor.name + " ="),
                                   {},
                                   Tr::tr("no check yet: type an expression such as 2 * x + 1"),
                                   [workspace = workspace_, name = tensor.name](const std::string& typed) {
                                       workspace->editExperiment([&](const std::string& text) {
                                           return append_table(
                                               text, "check",
                                               {{"tensor", toml_string(name)},
                                                {is_tensor_file(typed) ? "file" : "equals", toml_string(typed)}});
                                       });
                                   }}}});
            }
        }
    }

    [[nodiscard]] bool isOutput(const Named<TensorDeclaration>& tensor) const {
        const SharedRecord& shown = workspace_->shown();
        return (!tensor.value.fill && !tensor.value.file) ||
               (shown && std::any_of(shown->tensors.begin(), shown->tensors.end(),
                                     [&](const Evidence& ran) { return ran.name == tensor.name && ran.written; }));
    }

    Workspace* workspace_;
    const Experiment& experiment_;
    std::vector<FormRow> rows_;
};

} // namespace

std::vector<FormRow> formRowsOf(Workspace& workspace, Steps& steps) {
    return RowMaker(workspace).make(stepRowsOf(workspace, steps));
}

} // namespace lathe::ui
