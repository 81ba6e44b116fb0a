#include "inspections.hpp"

#include "../state/strings.hpp"
#include "../state/workspace.hpp"

#include <lathe/compute/device_host.hpp>
#include <lathe/engine/inspecting.hpp>

namespace lathe::ui {
namespace {

constexpr int inspecting = 0;

bool finished(const Inspection& inspection) {
    return inspection.run.status == Status::unchecked || inspection.run.status == Status::wrong;
}

} // namespace

Inspections::Inspections(Workspace& workspace, QObject* parent) : Activity(parent), workspace_(workspace) {
    connect(&lane_, &Lane::failed, this, [this](const QString& cause) {
        setDoing({});
        emit workspace_.noticed({"inspector", Tr::tr("The inspector could not go on. %1").arg(cause)});
    });
    const Document* document = &workspace.document();
    connect(document, &Document::opened, this, &Inspections::forget);
    connect(document, &Document::edited, this, [this, document](const std::string& file) {
        // The inspector makes the same guess as the compile that has just rewritten it.
        if (!document->isGuessed() || file != document->experimentFile().name) {
            outdate();
        }
    });
    connect(&workspace, &Workspace::setupChanged, this, [this] {
        const Choices& now = workspace_.choices();
        if (request_ && (now.variant != request_->choices.variant || now.values != request_->choices.values)) {
            outdate();
        }
    });
    // It would share the cores with a kernel that is being timed.
    connect(&workspace, &Workspace::aboutToRun, this, &Inspections::stop);
    connect(&workspace, &Workspace::aboutToTime, this, &Inspections::stop);
}

Inspections::~Inspections() {
    lane_.cancel(inspecting);
}

void Inspections::start() {
    if (!workspace_.document().isOpen()) {
        return;
    }
    emit workspace_.typingWanted();
    emit workspace_.noticed({"inspector"});
    forget();
    Choices choices = workspace_.resolvedChoices();
    choices.device = without_host(choices.device); // It takes no GPU, so it stays on this machine.
    request_ =
        std::make_shared<RunRequest>(RunRequest{workspace_.document().manuscript().project(),
                                                choices,
                                                {.launch = std::chrono::duration<double>(workspace_.timeout())}});
    look({.group = {0}}, [this](Inspection& inspection) { take(inspection); });
    emit started();
}

void Inspections::stop() {
    lane_.cancel(inspecting);
    setDoing({});
}

void Inspections::chooseLaunch(std::size_t index) {
    if (index < launches_.size() && std::exchange(chosen_, index) != index) {
        stop();
        emit changed();
        emit traced();
        emit watched();
    }
}

void Inspections::traceBlock(std::uint64_t group) {
    lookAgain({.group = {group}}, [this](LaunchInspection& again) {
        launches_[chosen_].trace = std::move(again.trace);
        emit traced();
    });
}

void Inspections::watch(const ElementName& element) {
    lookAgain({.group = {trace() == nullptr ? 0 : trace()->group}, .element = element},
              [this, memory = toQt(element.memory)](LaunchInspection& again) {
                  launches_[chosen_].history = std::move(again.history);
                  emit watched();
                  if (!launch()->history) {
                      emit refused(Tr::tr("This kernel has no tensor or shared array '%1'.").arg(memory));
                  }
              });
}

const LaunchInspection* Inspections::launch() const {
    return chosen_ < launches_.size() ? &launches_[chosen_] : nullptr;
}

const BlockTrace* Inspections::trace() const {
    return launch() != nullptr && launch()->trace ? &*launch()->trace : nullptr;
}

void Inspections::look(const InspectionFocus& focus, const std::function<void(Inspection&)>& done) {
    lane_.cancel(inspecting);
    lane_.post(inspecting, [this, request = request_, focus, done](const std::stop_token& stop) -> Lane::Reply {
        return [this, done, found = std::make_shared<Inspection>(inspect(*request, {stop}, {}, focus))] {
            done(*found);
            setDoing({});
        };
    });
    setDoing(Tr::tr("Inspecting…"));
}

void Inspections::lookAgain(InspectionFocus focus, const std::function<void(LaunchInspection&)>& done) {
    if (launch() == nullptr) {
        return;
    }
    focus.launch = chosen_;
    focus.exclusive = true;
    look(focus, [this, done](Inspection& inspection) {
        if (finished(inspection) && !inspection.launches.empty()) {
            done(inspection.launches.back());
        } else {
            emit refused(toSentence(inspection.run.message));
        }
    });
}

void Inspections::take(Inspection& inspection) {
    launches_ = std::move(inspection.launches);
    std::vector<Diagnostic> diagnostics;
    if (!finished(inspection)) {
        failure_ = toQt(label(inspection.run.status)) + ". " + toSentence(inspection.run.message);
        diagnostics = inspection.run.diagnostics;
    }
    for (const LaunchInspection& inspected : launches_) {
        for (const Finding& finding : inspected.findings) {
            diagnostics.push_back(
                {finding.place.file, finding.place.line, 0, severity_of(finding.kind), finding.message});
        }
    }
    const auto faulty = std::find_if(launches_.begin(), launches_.end(), [](const LaunchInspection& inspected) {
        return !inspected.findings.empty() && severity_of(inspected.findings.front().kind) == Severity::error;
    });
    chosen_ = faulty == launches_.end() ? 0 : static_cast<std::size_t>(faulty - launches_.begin());
    if (!stale_) {
        workspace_.setInspectorDiagnostics(std::move(diagnostics));
    }
    emit changed();
    emit traced();
}

void Inspections::forget() {
    stop();
    request_.reset();
    launches_.clear();
    chosen_ = 0;
    failure_.clear();
    stale_ = false;
    workspace_.setInspectorDiagnostics({});
    emit changed();
    emit traced();
    emit watched();
}

void Inspections::outdate() {
    if (request_ && !std::exchange(stale_, true)) {
        workspace_.setInspectorDiagnostics({});
        emit changed();
    }
}

void Inspections::setDoing(const QString& text) {
    if (std::exchange(doing_, text) != text) {
        emit progressed();
    }
}

} // namespace lathe::ui
