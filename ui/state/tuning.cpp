#include "tuning.hpp"

#include "strings.hpp"
#include "workspace.hpp"

#include <lathe/base/units.hpp>
#include <lathe/compute/device_host.hpp>
#include <lathe/experiment/bindings.hpp>
#include <lathe/experiment/tuning_files.hpp>
#include <lathe/formats/gzip_file.hpp>

namespace lathe::ui {
namespace {

enum TuningTopic { counting, analysing, opening, loading, searching };

bool isSameProblem(const TuningRequest& a, const TuningRequest& b) {
    return a.project.path == b.project.path && a.project.text == b.project.text &&
           a.project.unsaved == b.project.unsaved && a.choices == b.choices;
}

Tuning::Space surveyed(const TuningRequest& request, const Hardware& device, const std::stop_token& stop) {
    Tuning::Space space;
    try {
        space.offers = offered_parameters(request.project, device.framework, request.choices.variant);
        space.size = count_space(request.project, request.choices, device, {.stop = stop});
    } catch (const ExperimentError& error) {
        space.problem = toSentence(error.diagnostic().message);
    } catch (const Error& error) {
        space.problem = toSentence(error.what());
    }
    return space;
}

} // namespace

Tuning::Tuning(Workspace& workspace) : workspace_(workspace), findings_(std::make_shared<Findings>()) {
    followPause_.setSingleShot(true);
    followPause_.setInterval(30);
    connect(&followPause_, &QTimer::timeout, this, &Tuning::follow);
    publishPause_.setSingleShot(true);
    publishPause_.setInterval(500);
    connect(&publishPause_, &QTimer::timeout, this, &Tuning::publish);

    connect(&workspace.document(), &Document::opened, this, &Tuning::onOpened);
    connect(&workspace.document(), &Document::edited, this, &Tuning::onExperimentChanged);
    connect(&workspace, &Workspace::setupChanged, this, &Tuning::onExperimentChanged);
    connect(&workspace, &Workspace::aboutToRun, this, &Tuning::stop);
    connect(&workspace, &Workspace::aboutToRun, this, [this] { emit workspace_.noticed({"applied"}); });
    connect(&workspace.runner(), &Runner::aboutToMeasure, this, &Tuning::stop);
    const auto report = [this](const QString& cause) { emit workspace_.noticed({"tuning", cause}); };
    connect(&desk_, &Lane::failed, this, report);
    connect(&tuner_, &Lane::failed, this, [this, report](const QString& cause) {
        finishing_ = false;
        setRunning(false);
        report(cause);
    });
}

Tuning::~Tuning() {
    stop_.request_stop();
    desk_.cancel(counting);
    tuner_.cancel(loading);
}

void Tuning::setWatched(bool watched) {
    watched_ = watched;
    followPause_.start();
}

void Tuning::setSettings(const Settings& settings) {
    settings_ = settings;
    emit setupChanged();
}

std::vector<std::string> Tuning::twins() const {
    const std::optional<Hardware> chosen = workspace_.device();
    std::vector<std::string> ids;
    for (const Hardware& device : workspace_.runner().hardware().devices) {
        if (chosen && device.id() != chosen->id() && alike(device, *chosen)) {
            ids.push_back(device.id());
        }
    }
    return ids;
}

bool Tuning::idle() const {
    return desk_.idle() && tuner_.idle() && !followPause_.isActive() && !publishPause_.isActive() && !running_;
}

TuningRequest Tuning::request() const {
    TuningRequest made{workspace_.document().manuscript().project(), workspace_.resolvedChoices()};
    // Bench's choices are all of parameters, which a search would hold at those values.
    made.choices.values.clear();
    made.timeouts.launch = std::chrono::duration<double>(workspace_.timeout());
    made.search = settings_.search;
    made.budget_seconds = settings_.seconds;
    made.store = History::directory();
    return made;
}

void Tuning::onOpened() {
    stop();
    tuner_.cancel(loading);
    setRunning(false);
    space_ = {};
    settings_ = imported_.value_or(Settings());
    if (std::exchange(imported_, std::nullopt)) {
        emit wanted();
    }
    closeRecording();
}

void Tuning::onExperimentChanged() {
    if (running_ && !pending_ && !recording_ && !isSameProblem(request(), followed_.value())) {
        stop();
    }
    followPause_.start();
}

void Tuning::follow() {
    if (!workspace_.document().isOpen() || !workspace_.runner().hardwareComplete() || recording_) {
        return;
    }
    if (pending_) {
        // A compile under way may yet fit the experiment, and would share the device.
        if (workspace_.idle()) {
            begin(*std::exchange(pending_, std::nullopt));
        } else {
            followPause_.start();
        }
        return;
    }
    const TuningRequest now = request();
    if (!watched_ || running_ || (followed_ && isSameProblem(now, *followed_))) {
        return;
    }
    survey(now);
    tuner_.cancel(loading);
    tuner_.postLatest(loading, [this, now](const auto& stop) -> Lane::Reply {
        TuningResult stored;
        try {
            stored = stored_tuning(now, stop);
        } catch (const Error&) {
            // The count says what is wrong with the space, and starting says the rest.
        }
        return [this, found = Findings::of(std::move(stored))] { show(found); };
    });
}

void Tuning::survey(const TuningRequest& now) {
    followed_ = now;
    desk_.cancel(counting);
    desk_.postLatest(counting, [this, now, device = workspace_.device().value_or(Hardware())](const auto& stop) {
        return Lane::Reply([this, found = surveyed(now, device, stop)] {
            space_ = found;
            emit setupChanged();
        });
    });
}

void Tuning::start(bool fresh) {
    emit workspace_.typingWanted();
    emit workspace_.noticed({"tuning"});
    emit workspace_.noticed({"applied"});
    emit wanted();
    if (running_ || !workspace_.document().isOpen()) {
        return;
    }
    progress_ = {};
    if (recording_) {
        tuner_.postLatest(searching, [this, whole = recording_, search = settings_.search](const auto&) -> Lane::Reply {
            return [this, found = Findings::of(replay(whole->result, search))] {
                show(found);
                setRunning(false);
            };
        });
    } else {
        if (workspace_.runner().running()) {
            workspace_.stop();
        }
        emit workspace_.aboutToTime();
        pending_ = fresh;
        followPause_.start();
    }
    setRunning(true);
}

void Tuning::begin(bool fresh) {
    TuningRequest now = request();
    if (!followed_ || !isSameProblem(now, *followed_)) {
        survey(now);
    }
    now.fresh = fresh;
    now.spread.others = settings_.spread ? twins() : std::vector<std::string>();
    if (std::exchange(finishing_, false)) {
        now.search.budget = 1;
        now.budget_seconds = 0;
    }
    stop_ = {};
    tuner_.cancel(loading);
    tuner_.postLatest(searching, [this, now, following = control()](const auto&) -> Lane::Reply {
        return [this, found = Findings::of(tune(now, following))] {
            show(found);
            if (finishing_) {
                pending_ = false;
            }
            setRunning(finishing_);

            followPause_.start();
        };
    });
}

TuningControl Tuning::control() {
    const auto onProgress = [this](const TuningProgress& progress) {
        tuner_.tell([this, progress] {
            progress_ = progress;
            if (!publishPause_.isActive()) {
                publishPause_.start();
            }
        });
    };
    const auto onResult = [this, sent = std::optional<std::size_t>()](const TuningResult& result) mutable {
        const auto grow = [this](auto change) {
            tuner_.tell([this, change] {
                change();
                if (!publishPause_.isActive()) {
                    publishPause_.start();
                }
            });
        };
        // Sending every row each time would cost the square of their number.
        if (const auto before = std::exchange(sent, result.rows.size()); before && *before + 1 == result.rows.size()) {
            grow([this, row = result.rows.back(), best = result.best, base = result.default_row] {
                growing_.rows.push_back(row);
                growing_.best = best;
                growing_.default_row = base;
                growing_.confirmed = false;
            });
        } else {
            grow([this, result] { growing_ = result; });
        }
    };
    growing_ = {};
    const auto onNews = [this](const std::string& news) {
        tuner_.tell([this, news] { emit workspace_.noticed({"tuning", toQt(news), false}); });
    };
    return {stop_.get_token(), onProgress, onResult, onNews};
}

void Tuning::publish() {
    emit progressed();
    if (!desk_.idle()) {
        publishPause_.start();
    } else if (!growing_.parameters.empty() &&
               (growing_.rows.size() != findings_->result.rows.size() || growing_.best != findings_->result.best)) {
        desk_.postLatest(analysing, [this, rows = growing_](const auto&) -> Lane::Reply {
            return [this, found = Findings::of(rows)] { show(found); };
        });
    }
}

void Tuning::finish() {
    finishing_ = true;
    stop_.request_stop();
    start();
}

void Tuning::stop() {
    finishing_ = false;
    stop_.request_stop();
    if (std::exchange(pending_, std::nullopt)) {
        setRunning(false);
    }
}

void Tuning::show(const SharedFindings& findings) {
    findings_ = findings;
    emit findingsChanged();
}

void Tuning::setRunning(bool running) {
    running_ = running;
    publishPause_.stop();
    desk_.forget(analysing);
    emit setupChanged();
    emit progressed();
}

bool Tuning::fitsExperiment() const {
    const auto& known = workspace_.experiment().params;
    return std::all_of(findings_->dimensions.begin(), findings_->dimensions.end(), [&](const auto& dimension) {
        return std::any_of(known.begin(), known.end(),
                           [&](const auto& parameter) { return toQt(parameter.name) == dimension.name; });
    });
}

void Tuning::runRow(std::size_t row) {
    if (!fitsExperiment()) {
        emit workspace_.noticed(
            {"tuning", Tr::tr("To run a row, open the experiment that has these parameters first."), false});
        return;
    }
    // A copy, since each choice may replace the findings.
    const SharedFindings found = findings_;
    for (const Findings::Dimension& dimension : found->dimensions) {
        const tuning::Parameter& parameter = found->result.parameters[dimension.parameter];
        workspace_.chooseValue(parameter.name,
                               plain_text(parameter.values[found->result.rows.at(row).point[dimension.parameter]]));
    }
    workspace_.run();
}

void Tuning::applyRow(std::size_t row) {
    const auto speedup = findings_->speedupOf(row);
    const TuningResult& result = findings_->result;
    const Project project = workspace_.document().manuscript().project();
    const QString values = toQt(result.describe(result.rows.at(row).point));
    const QString news =
        speedup && !recording_ && row != result.default_row
            ? Tr::tr("%2 is now the default, at %1× the speed of the old one.").arg(toQt(format_number(*speedup)))
            : Tr::tr("%1 is now the default.");
    // It evaluates the lists of values, which may read tensor files.
    desk_.post([this, project, values, news, found = findings_, row,
                device = workspace_.device().value_or(Hardware())](const auto&) -> Lane::Reply {
        return [this, project, values, news,
                applied =
                    apply_configuration(project, found->result.parameters, found->result.rows[row].point, device)] {
            const auto replace = [this](const std::string& from, const std::string& to) {
                return workspace_.editExperiment([&](const std::string& text) {
                    if (text != from) {
                        throw Error(ErrorCategory::input,
                                    Tr::tr("the experiment has changed since, so it was left as it is").toStdString());
                    }
                    return to;
                });
            };
            if (!replace(project.text, applied)) {
                return;
            }
            for (const auto& chosen : std::map(workspace_.choices().values)) {
                workspace_.chooseValue(chosen.first, {});
            }
            emit workspace_.noticed(
                {"applied", news.arg(values), false, {{Tr::tr("Undo"), [replace, applied, old = project.text] {
                                                           replace(applied, old);
                                                       }}}});
        };
    });
}

bool Tuning::mayOpen(const std::filesystem::path& path) {
    return QStringList{".json", ".gz"}.contains(toQt(path.extension().string()), Qt::CaseInsensitive);
}

void Tuning::openFile(const std::filesystem::path& path) {
    emit workspace_.noticed({"tuning", Tr::tr("Reading %1…").arg(toQt(path.filename().string())), false});
    desk_.postLatest(opening, [this, path](const auto&) -> Lane::Reply {
        if (tuning_file_kind(path) == TuningFileKind::problem) {
            const T1Problem problem = read_t1(std::filesystem::absolute(path));
            return [this, made = Manuscript::imported(problem.project),
                    settings = Settings{problem.search, problem.budget_seconds}] {
                imported_ = settings;
                workspace_.document().openImported(made);
            };
        }
        return [this, name = toQt(path.filename().string()), found = Findings::of(read_recording(path))] {
            stop();
            tuner_.forget(searching);
            tuner_.cancel(loading);
            recording_ = found;
            recordingName_ = name;
            show(found);
            setRunning(false);
            emit workspace_.noticed({"tuning"});
            emit wanted();
        };
    });
}

void Tuning::closeRecording() {
    tuner_.forget(searching);
    recording_.reset();
    followed_.reset();
    show(std::make_shared<Findings>());
    setRunning(false);
    followPause_.start();
}

void Tuning::save(const std::filesystem::path& file, const std::function<std::string()>& contents) {
    desk_.post([this, file, contents](const auto&) -> Lane::Reply {
        write_plain_or_gzipped(file, contents());
        return [this, file] {
            emit workspace_.noticed({"tuning", Tr::tr("Written to %1.").arg(toQt(file.string())), false});
        };
    });
}

} // namespace lathe::ui
