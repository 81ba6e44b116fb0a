#include "workspace.hpp"

#include "strings.hpp"

#include <lathe/engine/engine.hpp>
#include <lathe/experiment/experiment_edit.hpp>
#include <lathe/experiment/guess.hpp>

namespace lathe::ui {
namespace {

constexpr int outlining = 0;

template <typename Range, typename Value>
bool holds(const Range& range, const Value& value) {
    return std::find(range.begin(), range.end(), value) != range.end();
}

} // namespace

Workspace::Workspace() {
    typingPause_.setSingleShot(true);
    typingPause_.setInterval(500);
    connect(&typingPause_, &QTimer::timeout, this, [this] { request(Pending::compile); });

    connect(&document_, &Document::opened, this, &Workspace::onOpened);
    connect(&document_, &Document::edited, this, &Workspace::onEdited);
    connect(&document_, &Document::moved, this, [this](const auto& from, const auto& to) {
        // An example keeps its own history: the copy starts one.
        if (Manuscript{from}.savesInPlace() || Manuscript{from}.untitled()) {
            history_.move(from, to);
        } else {
            history_.follow(to);
        }
        parse();
        refreshOutline();
    });
    connect(&runner_, &Runner::hardwareChanged, this, &Workspace::refreshOutline);
    connect(&history_, &History::loaded, this, [this](const SharedRecord& record) { show(record, false); });

    connect(&document_, &Document::noticed, this, &Workspace::noticed);
    connect(&runner_, &Runner::noticed, this, &Workspace::noticed);
    connect(&runner_, &Runner::aboutToMeasure, this, &Workspace::aboutToTime);
    connect(&history_, &History::failed, this, [this](const QString& cause) {
        emit noticed({"store", Tr::tr("Runs are not being kept. %1").arg(cause)});
    });
    connect(&outliner_, &Lane::failed, this, [this](const QString& cause) {
        emit noticed({"outline", cause});
        outlineCurrent_ = true;
        startPending();
    });
    runner_.listDevices();
}

QString Workspace::title() const {
    if (!document_.isOpen()) {
        return {};
    }
    if (document_.manuscript().untitled() && experiment_.title.empty()) {
        return Tr::tr("Untitled");
    }
    const QString file = toQt(document_.manuscript().path.filename().string());
    return experiment_.title.empty() ? QString(file).remove(toQt(experiment_suffix)) : toQt(experiment_.title);
}

bool Workspace::editExperiment(const std::function<std::string(const std::string&)>& change) {
    try {
        const TextFile file = document_.experimentFile();
        document_.setText(file.name, change(file.text));
        emit noticed({"edit"});
        request(Pending::compile);
        return true;
    } catch (const Error& error) {
        emit noticed({"edit", toSentence(error.what())});
        return false;
    }
}

void Workspace::writeFirst(const std::function<void()>& write) {
    // Everything waits for the outline, and that comes after this.
    outliner_.post([write](const auto&) {
        write();
        return Lane::Reply();
    });
}

std::optional<Hardware> Workspace::device() const {
    return pickDevice(runner_.hardware(), choices_.device, outline_);
}

StepKeys Workspace::keysOf(std::size_t step) const {
    const auto chosen = runner_.hardwareComplete() ? device() : std::nullopt;
    return experiment_.steps.at(step).effective(chosen ? chosen->framework : "", choices_.variant);
}

std::string Workspace::activeSource() const {
    for (std::size_t step = 0; step < experiment_.steps.size(); ++step) {
        if (const auto source = keysOf(step).source) {
            return bundle_path(source->value);
        }
    }
    return {};
}

void Workspace::chooseDevice(const std::string& id) {
    choices_.device = id;
    previewCurrent_ = false;
    onChoice();
}

void Workspace::chooseVariant(const std::string& name) {
    choices_.variant = name == default_variant ? "" : name;
    onChoice();
}

void Workspace::chooseValue(const std::string& name, const std::string& expression) {
    if (expression.empty()) {
        choices_.values.erase(name);
    } else {
        choices_.values[name] = expression;
    }
    previewCurrent_ = false;
    onChoice();
}

void Workspace::chooseKernel(std::size_t step, const std::string& name) {
    const auto kernel = keysOf(step).kernel;
    const auto change = [&](const std::string& text) {
        return set_value(text, kernel ? kernel->path : KeyPath{"step", step, "kernel"}, toml_string(name));
    };
    if (document_.isGuessed()) {
        document_.setGuess(change(document_.experimentFile().text));
        request(Pending::compile);
    } else {
        editExperiment(change);
    }
}

void Workspace::wantAssembly(bool wanted, const std::string& architecture) {
    assembly_ = wanted;
    architecture_ = wanted ? architecture : "";
    if (wanted) {
        compiledRevision_ = 0;
        compile();
    }
}

void Workspace::compile() {
    touched_ = true;
    request(Pending::compile);
}

void Workspace::stop() {
    const bool wasRunning = runner_.running();
    pending_ = Pending::nothing;
    typingPause_.stop();
    runner_.stop();
    if (wasRunning) {
        show(std::make_shared<Record>(Record{{.status = Status::stopped, .device = device()}}), false);
    }
}

std::vector<Diagnostic> Workspace::diagnostics() const {
    std::vector<Diagnostic> all = diagnostics_;
    if (outline_.problem && !holds(all, *outline_.problem)) {
        all.insert(all.begin(), *outline_.problem);
    }
    all.insert(all.end(), outline_.notes.begin(), outline_.notes.end());
    std::copy_if(inspectorDiagnostics_.begin(), inspectorDiagnostics_.end(), std::back_inserter(all),
                 [this](const Diagnostic& found) { return !holds(diagnostics_, found); });
    return all;
}

void Workspace::setInspectorDiagnostics(std::vector<Diagnostic> found) {
    inspectorDiagnostics_ = std::move(found);
    emit diagnosticsChanged();
}

bool Workspace::idle() const {
    return document_.isOpen() && document_.idle() && runner_.idle() && history_.idle() && outliner_.idle() &&
           !typingPause_.isActive() && pending_ == Pending::nothing;
}

void Workspace::onOpened() {
    runner_.stop();
    ++revision_;
    experiment_ = {};
    outline_ = {};
    choices_ = {};
    fitter_.reset();
    compiled_.reset();
    diagnostics_.clear();
    architecture_.clear();
    touched_ = previewCurrent_ = false;
    pending_ = Pending::nothing;
    history_.follow(document_.manuscript().path);
    parse();
    show(nullptr, false);
    emit compiledChanged();
    emit diagnosticsChanged();
    request(Pending::compile);
}

void Workspace::onEdited(const std::string& name) {
    ++revision_;
    touched_ = true;
    outlineCurrent_ = false;
    outliner_.forget(outlining);
    if (name == document_.experimentFile().name) {
        previewCurrent_ = false;
        parse();
    }
    setStale(true);
    typingPause_.start();
}

void Workspace::onChoice() {
    ++revision_;
    setStale(true);
    emit setupChanged();
    request(Pending::compile);
}

void Workspace::parse() {
    parsed_ = false;
    try {
        experiment_ = parse_experiment(document_.experimentFile().text, document_.experimentFile().name);
    } catch (const Error&) {
        // Half-typed text: the outline reports it after the pause.
        return;
    }
    parsed_ = true;
    if (!holds(experiment_.variants(), choices_.variant)) {
        choices_.variant.clear();
    }
    std::erase_if(choices_.values, [this](const auto& value) {
        return std::none_of(experiment_.params.begin(), experiment_.params.end(),
                            [&](const auto& parameter) { return parameter.name == value.first; });
    });
    emit setupChanged();
}

void Workspace::nameUntitledSource() {
    const Manuscript& manuscript = document_.manuscript();
    if (!manuscript.untitled() || manuscript.files.size() < 2 || experiment_.steps.empty()) {
        return;
    }
    const auto source = experiment_.steps.front().keys.source;
    const TextFile kernel = manuscript.files[1];
    if (!source || source->value != kernel.name || !kernel.name.starts_with("kernel.") || kernel.text.empty()) {
        return;
    }
    const Language language = guess_language(kernel.text);
    const std::string name = std::filesystem::path(kernel.name)
                                 .replace_extension(language == Language::cuda          ? ".cu"
                                                    : language == Language::cpp         ? ".cpp"
                                                    : language == Language::cuda_binary ? ".ptx"
                                                                                        : ".cl");
    if (name != kernel.name) {
        try {
            const std::string text = document_.isGuessed()
                                         ? bare_experiment(name)
                                         : set_value(document_.experimentFile().text, source->path, toml_string(name));
            choices_.device.clear();
            document_.rename(kernel.name, name);
            document_.setGuess(text);
        } catch (const Error&) {
            // The experiment is half-typed; the name follows once it parses again.
        }
    }
}

void Workspace::request(Pending what) {
    if (!document_.isOpen()) {
        return;
    }
    if (what >= Pending::run) {
        touched_ = true;
        emit typingWanted();
        emit aboutToRun();
        setStale(true);
    }
    nameUntitledSource();
    typingPause_.stop();
    pending_ = std::max(pending_, what);
    if (what >= Pending::run && outlineCurrent_) {
        startPending();
    } else {
        refreshOutline();
    }
}

void Workspace::refreshOutline() {
    if (!document_.isOpen()) {
        return;
    }
    outlineCurrent_ = false;
    const bool withValues = !previewCurrent_ && pending_ < Pending::run;
    outliner_.postLatest(outlining,
                         [this, withValues, project = document_.manuscript().project(), chosen = choices_,
                          hardware = runner_.hardware()](const auto&) -> Lane::Reply {
                             return [this, withValues, made = makeOutline(project, chosen, hardware, withValues)] {
                                 Outline old = std::exchange(outline_, made);
                                 if (!withValues) {
                                     outline_.tensors = std::move(old.tensors);
                                     outline_.options = std::move(old.options);
                                     outline_.notes = std::move(old.notes);
                                 }
                                 outlineCurrent_ = true;
                                 if (made.sources) {
                                     document_.setSources(*made.sources);
                                 }
                                 emit setupChanged();
                                 emit diagnosticsChanged();
                                 if (withValues) {
                                     previewCurrent_ = !made.problem;
                                     emit previewChanged();
                                 }
                                 startPending();
                             };
                         });
}

void Workspace::startPending() {
    if (!outlineCurrent_ || !runner_.hardwareComplete()) {
        return;
    }
    const Pending what = std::exchange(pending_, Pending::nothing);
    if (what == Pending::compile) {
        startCompile();
    } else if (what != Pending::nothing) {
        startRun(what, true);
    }
}

Choices Workspace::resolvedChoices() const {
    Choices resolved = choices_;
    // With nowhere to run, the engine's own refusal says best what is missing.
    if (const auto chosen = device(); chosen && (!outline_.runnable.empty() || !choices_.device.empty())) {
        resolved.device = chosen->id();
    }
    return resolved;
}

void Workspace::startCompile() {
    const Project project = document_.manuscript().project();
    const auto kernel = project.unsaved.find(activeSource());
    const bool blank = kernel != project.unsaved.end() && kernel->second.empty();
    // Building C++ loads it, which runs its static initialisers: merely opening a file must not do that.
    const bool mayExecute = std::any_of(project.unsaved.begin(), project.unsaved.end(),
                                        [](const auto& file) { return language_of(file.first) == Language::cpp; }) &&
                            (experiment_.steps.size() != 1 || language_of(activeSource()) == Language::cpp);
    if (blank || (mayExecute && !touched_)) {
        diagnostics_.clear();
        emit diagnosticsChanged();
        return;
    }
    runner_.compile({project, resolvedChoices(), {}, architecture_, assembly_},
                    [this, revision = revision_](const Run& result) {
                        if (revision != revision_) {
                            return;
                        }
                        compiled_ = std::make_shared<Run>(result);
                        compiledRevision_ = revision;
                        // A run of the same text knows more: its arguments and its launch were judged too.
                        if (ranRevision_ != revision || !result.diagnostics.empty()) {
                            diagnostics_ = result.diagnostics;
                        }
                        const bool touched = touched_;
                        if (fitTo(result)) {
                            request(Pending::compile);
                        }
                        touched_ = touched;
                        emit compiledChanged();
                        emit diagnosticsChanged();
                    });
}

void Workspace::startRun(Pending what, bool mayRetry) {
    const bool everywhere = what == Pending::runOnAll;
    const bool profiled = what == Pending::profile;
    // Asking twice for the same run would only cost the worker that is doing it.
    if (std::exchange(ranRevision_, revision_) == revision_ && runner_.running() && what == Pending::run) {
        return;
    }
    const Choices chosen = resolvedChoices();
    std::vector<Choices> all;
    for (const Hardware& hardware : runner_.hardware().devices) {
        if (everywhere && hardware.id() != chosen.device && holds(outline_.runnable, hardware.framework)) {
            all.push_back({hardware.id(), chosen.variant, chosen.values});
        }
    }
    // Last, so that the run left on show is the chosen device's.
    all.push_back(chosen);
    runner_.run(document_.manuscript().project(), all, timeoutSeconds_, {.timeline = profiled, .counters = profiled},
                [this, revision = revision_, retry = mayRetry && !everywhere](const SharedRecord& record) {
                    onRan(record, revision, retry);
                });
}

void Workspace::onRan(const SharedRecord& record, std::uint64_t revision, bool mayRetry) {
    const Run& result = record->run;
    const bool current = revision == revision_;
    history_.refresh();
    if (current && !runner_.running()) {
        // Run was pressed before the compile that would have fitted the arguments to a changed signature.
        if (result.status == Status::invalid && mayRetry && fitTo(result)) {
            startRun(result.profiling.timeline ? Pending::profile : Pending::run, false);
            return;
        }
        if (document_.isGuessed() && !result.experiment_text.empty()) {
            document_.setGuess(result.experiment_text);
        }
        if (result.status != Status::invalid) {
            static_cast<void>(fitTo(result));
        }
        // A run tells less than a compile: no assembly, and nothing of the source's other kernels.
        if (compiledRevision_ != revision_) {
            typingPause_.start();
        }
    }
    if (current) {
        ranRevision_ = revision_;
        diagnostics_ = result.diagnostics;
        emit diagnosticsChanged();
    }
    show(record, !current);
    if (!previewCurrent_) {
        refreshOutline();
    }
}

bool Workspace::fitTo(const Run& result) {
    const Project project = document_.manuscript().project();
    try {
        const std::string text = fitter_.fit(project, result, document_.isGuessed());
        document_.setGuess(text);
        return text != project.text;
    } catch (const ExperimentError&) {
        // The outline shows it among the problems.
    } catch (const Error& error) {
        emit noticed({"edit", toSentence(error.what())});
    }
    return false;
}

void Workspace::show(SharedRecord record, bool isStale) {
    shown_ = std::move(record);
    stale_ = isStale;
    emit shownChanged();
    emit staleChanged();
}

void Workspace::setStale(bool isStale) {
    if (std::exchange(stale_, isStale) != isStale) {
        emit staleChanged();
    }
}

} // namespace lathe::ui
