#include "steps.hpp"

#include "strings.hpp"
#include "workspace.hpp"

#include <lathe/compute/device_host.hpp>
#include <lathe/engine/engine.hpp>
#include <lathe/engine/op_tuning.hpp>
#include <lathe/experiment/experiment_edit.hpp>
#include <lathe/experiment/op_experiment.hpp>
#include <lathe/experiment/step_edit.hpp>

namespace lathe::ui {

Steps::Steps(Workspace& workspace) : workspace_(workspace) {
    connect(&workspace.document(), &Document::opened, this, [this] {
        waiting_ = {};
        lastSelected_ = 0;
        select(std::nullopt);
    });
    connect(&workspace, &Workspace::shownChanged, this, [this] {
        if (const auto add = workspace_.shown() ? std::exchange(waiting_, {}) : nullptr; add && feed().spec) {
            add(feed());
        }
    });
}

void Steps::select(std::optional<std::size_t> step) {
    lastSelected_ = selected_.value_or(lastSelected_);
    selected_ = step;
    emit selectionChanged();
    if (!step || *step >= workspace_.experiment().steps.size()) {
        return;
    }
    if (const std::string output = flow_of(workspace_.experiment(), *step).output; !output.empty()) {
        emit tensorWanted(output);
    }
    if (const auto source = workspace_.keysOf(*step).source) {
        emit sourceWanted(bundle_path(source->value));
    }
}

void Steps::openOp(const OpInfo& op) {
    workspace_.document().openUnsaved(Manuscript::fromText(op.name, op_experiment(op, example_use(op))));
}

void Steps::addOp(const OpInfo& op) {
    const auto given = std::count_if(op.example.shapes.begin(), op.example.shapes.end(),
                                     [](const std::string& shape) { return !shape.empty(); });
    withFeed(given > 1, [this, op](const Feed& input) {
        if (workspace_.editExperiment([&](const std::string& text) { return append_op_step(text, op, input); })) {
            selectLast();
        }
    });
}

void Steps::addKernel() {
    withFeed(true, [this](const Feed& input) {
        const auto device = workspace_.device();
        const bool cpp = !device || device->framework == "native";
        const std::string extension = cpp ? ".cpp" : ".cl";
        const std::string name = workspace_.document().freeName(
            "step" + std::to_string(workspace_.experiment().steps.size() + 1), extension);
        if (workspace_.editExperiment([&](const std::string& text) {
                if (!input.spec) {
                    throw Error(ErrorCategory::input,
                                Tr::tr("the last step has no tensor for a new kernel to read").toStdString());
                }
                StarterKernel made = append_kernel_step(text, name, cpp, input);
                workspace_.document().addSource(name + extension, std::move(made.source));
                return made.experiment;
            })) {
            selectLast();
        }
    });
}

void Steps::addKernelFile(const std::filesystem::path& file) {
    const std::string source = workspace_.document().manuscript().nameFor(file);
    if (editable() && workspace_.editExperiment([&](const std::string& text) {
            return append_table(text, "step", {{"source", toml_string(source)}});
        })) {
        selectLast();
    }
}

void Steps::remove(std::size_t step) {
    if (editable() && workspace_.editExperiment([&](const std::string& text) { return remove_step(text, step); })) {
        select(std::nullopt);
    }
}

void Steps::moveDown(std::size_t step) {
    if (editable() && workspace_.editExperiment([&](const std::string& text) { return swap_steps(text, step); })) {
        selected_ = selected_ == step ? step + 1 : selected_ == step + 1 ? step : selected_;
        emit selectionChanged();
    }
}

void Steps::editCopy(std::size_t step) {
    if (!editable()) {
        return;
    }
    emit workspace_.noticed({"worker"});
    // The CPU runs portable kernels through OpenCL. An only step goes there by the toolbar, and so stays free to move.
    const auto chosen = workspace_.device();
    const auto opencl =
        pickDevice(workspace_.runner().hardware(), on_host(host_of(workspace_.choices().device), "opencl"), {});
    if (workspace_.experiment().steps.size() == 1 && chosen && chosen->framework == "native" && opencl) {
        workspace_.chooseDevice(opencl->id());
    }
    const Project before = workspace_.document().manuscript().project();
    workspace_.runner().copyKernels(
        {before, workspace_.resolvedChoices()}, step, [this, before, step](const Project& copy) {
            if (workspace_.editExperiment([&](const std::string& text) {
                    if (text != before.text) {
                        throw Error(ErrorCategory::input,
                                    Tr::tr("the experiment changed while the copy was made: try again").toStdString());
                    }
                    for (const auto& file : copy.unsaved) {
                        if (!before.unsaved.contains(file.first)) {
                            workspace_.document().addSource(file.first, file.second);
                        }
                    }
                    return copy.text;
                })) {
                select(step);
                emit workspace_.noticed(
                    {"edit",
                     Tr::tr("The op's kernels now stand in its place, with launches that fit the present shapes."),
                     false});
            }
        });
}

void Steps::adoptCopy(std::size_t step) {
    if (!editable()) {
        return;
    }
    const std::string chosen = workspace_.resolvedChoices().device;
    const StepKeys keys = workspace_.keysOf(step);
    const std::string device = keys.device ? on_host(host_of(chosen), keys.device->value) : chosen;
    const Project project = workspace_.document().manuscript().project();
    workspace_.runner().occupy(
        Tr::tr("Checking the kernels…"),
        [this, project, device, step](const Control& control, const Runner::Tell& /*tell*/) {
            const std::optional<CopiedKernels> copy = copied_kernels(project, step);
            if (!copy) {
                throw Error(ErrorCategory::input, Tr::tr("no step holds a copy of an op's kernels").toStdString());
            }
            const AdoptionResult result = adopt_kernels(device, copy->op, copy->files, control);
            const CaseResult& last = result.cases.back();
            const QString text =
                result.adopted
                    ? Tr::tr("%1 on %2 now runs on these kernels. Op tuning, in the Devices mode, takes that back.")
                          .arg(toQt(copy->op), toQt(result.device))
                    : Tr::tr("The kernels were not adopted. %1 failed: %2").arg(toQt(last.name), toQt(last.message));
            return [this, text, alert = !result.adopted] {
                emit workspace_.noticed({"edit"});
                emit workspace_.noticed({"occupation", text, alert});
            };
        });
}

void Steps::withFeed(bool needsShape, const std::function<void(const Feed&)>& add) {
    if (!editable()) {
        return;
    }
    if (const Feed input = feed(); input.spec || input.tensor.empty() || !needsShape) {
        add(input);
    } else {
        emit workspace_.noticed(
            {"edit",
             Tr::tr("The new step has to fit %1, whose shape a run will tell.").arg(toQt(input.tensor)),
             false,
             {{Tr::tr("Run, then add it"), [this, add] {
                   waiting_ = add;
                   workspace_.run();
               }}}});
    }
}

Feed Steps::feed() const {
    const Experiment& experiment = workspace_.experiment();
    Feed result{flow_of(experiment, experiment.steps.size() - 1).output};
    const auto lookIn = [&](const std::vector<Evidence>& tensors) {
        for (const Evidence& tensor : tensors) {
            result.spec = tensor.name == result.tensor ? tensor.spec : result.spec;
        }
    };
    lookIn(workspace_.outline().tensors);
    if (const SharedRecord& shown = workspace_.shown();
        shown && shown->run.experiment_text == workspace_.document().experimentFile().text) {
        lookIn(shown->tensors);
    }
    return result;
}

bool Steps::editable() {
    if (!workspace_.parsed()) {
        emit workspace_.noticed(
            {"edit", Tr::tr("Mend the mistake in the experiment's text before changing its steps.")});
    }
    return workspace_.parsed();
}

void Steps::selectLast() {
    select(workspace_.experiment().steps.size() - 1);
}

} // namespace lathe::ui
