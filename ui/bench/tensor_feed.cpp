#include "tensor_feed.hpp"

#include "../look/icons.hpp"
#include "../state/strings.hpp"
#include "../state/tensor_inputs.hpp"
#include "../state/workspace.hpp"
#include "../tensors/plane_model.hpp"
#include "../tensors/tensor_view.hpp"
#include "../tensors/tensor_window.hpp"

namespace lathe::ui {
namespace {

const Evidence* findTensor(const std::vector<Evidence>& tensors, const std::string& name) {
    const auto found =
        std::find_if(tensors.begin(), tensors.end(), [&](const Evidence& each) { return each.name == name; });
    return found == tensors.end() ? nullptr : &*found;
}

void compare(Evidence& tensor, const Record& rival) {
    const Evidence* other = findTensor(rival.tensors, tensor.name);
    const bool matches = other != nullptr && other->value && other->spec.shape == tensor.spec.shape;
    // What counts as equal is what the tensor's own check allows, if it has one.
    tensor.needsTolerance = matches && !tensor.reference;
    tensor.reference = matches ? other->value : std::nullopt;
    tensor.rivalPoison = matches ? other->poison : std::nullopt;
    tensor.rival = Tr::tr("Run %1").arg(rival.run.number).toStdString();
}

/// Marks the inputs that the next run would start with too, so that they can be edited.
void joinInputs(std::vector<Evidence>& tensors, const std::vector<Evidence>& inputs, bool stale) {
    for (const Evidence& input : inputs) {
        const auto ran =
            std::find_if(tensors.begin(), tensors.end(), [&](const Evidence& each) { return each.name == input.name; });
        if (ran == tensors.end() || !input.value) {
            continue;
        }
        if (ran->written && input.spec.size() <= PlaneModel::mostEditable) {
            Evidence start = input;
            start.atStart = true;
            tensors.insert(ran, start);
        } else if (!ran->written && ran->spec == input.spec && ran->blob == input.blob) {
            ran->initial = true;
        } else if (!ran->written && stale) {
            *ran = input;
        }
    }
}

} // namespace

TensorFeed::TensorFeed(Workspace& workspace, TensorView& view) : QObject(&view), workspace_(workspace), view_(view) {
    connect(&workspace.document(), &Document::opened, this, [this] {
        rival_.reset();
        view_.reset();
    });
    connect(&workspace, &Workspace::shownChanged, this, &TensorFeed::showTensors);
    connect(&workspace, &Workspace::previewChanged, this, &TensorFeed::showTensors);
    connect(&workspace, &Workspace::staleChanged, this,
            [this] { view_.setDimmed(workspace_.stale() && workspace_.shown()); });
    connect(&workspace, &Workspace::typingWanted, &view, &TensorView::commitTyping);
    connect(&workspace, &Workspace::valuesOffered, this, &TensorFeed::offer);
    connect(&workspace.history(), &History::changed, this, &TensorFeed::listRivals);
    connect(&workspace.history(), &History::rivalLoaded, this, [this](const SharedRecord& record) {
        rival_ = record;
        showTensors();
    });
    connect(&view, &TensorView::rivalChosen, &workspace.history(), &History::loadRival);
    connect(&view, &TensorView::noticed, &workspace, &Workspace::noticed);
    connect(&view, &TensorView::edited, this,
            [this](const std::string& name, const HostTensor& values) { setInputValues(workspace_, name, values); });
}

void TensorFeed::showTensors() {
    // A run that produced nothing shows the inputs, rather than another run's output under its verdict.
    const SharedRecord& record = workspace_.shown();
    std::vector<Evidence> tensors = workspace_.outline().tensors;
    if (record && !record->tensors.empty()) {
        tensors = record->tensors;
        for (Evidence& tensor : tensors) {
            if (rival_ && rival_->run.id != record->run.id) {
                compare(tensor, *rival_);
            }
        }
        joinInputs(tensors, workspace_.outline().tensors, workspace_.stale());
    }
    view_.setTensors(std::move(tensors));
    listRivals();
}

void TensorFeed::listRivals() {
    const SharedRecord& record = workspace_.shown();
    const bool ran = record && !record->tensors.empty();
    const bool comparing = ran && rival_ && rival_->run.id != record->run.id;
    std::vector<TensorView::Rival> rivals{{0, comparing ? Tr::tr("No other run") : Tr::tr("Compare with…")}};
    for (const RunSummary& run : workspace_.history().runs()) {
        const bool launched = run.passed() || run.status == Status::wrong;
        if (ran && launched && run.id != record->run.id) {
            const QString variant = run.variant.empty() ? "" : " · " + toQt(run.variant);
            rivals.push_back({run.id,
                              Tr::tr("Run %1").arg(run.number) + " · " + frameworkName(run.device_id) + variant +
                                  " · " + toQt(label(run.status)),
                              deviceIcon(run.device_id)});
        }
    }
    view_.setRivals(std::move(rivals), comparing ? rival_->run.id : 0);
}

void TensorFeed::offer(const std::string& tensor, const TensorSource& source) {
    auto* window = new TensorWindow(view_.window());
    window->setAttribute(Qt::WA_DeleteOnClose);
    connect(&workspace_.document(), &Document::opened, window, &QObject::deleteLater);
    connect(window, &TensorWindow::chosen, this, [this, tensor](const TensorSource& settled, const HostTensor& values) {
        if (settled.file.empty()) {
            setInputValues(workspace_, tensor, values);
        } else {
            setInputFile(workspace_, tensor, settled, values.spec());
        }
        view_.choose(tensor);
    });
    window->chooseFor(tensor, specOfInput(workspace_, tensor), source);
}

} // namespace lathe::ui
