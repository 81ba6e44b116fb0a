#include "traces.hpp"

#include "../state/strings.hpp"
#include "../state/workspace.hpp"

#include <lathe/experiment/tuning_files.hpp>
#include <lathe/formats/gzip_file.hpp>
#include <lathe/profiler/timeline_builder.hpp>
#include <lathe/profiler/trace_file.hpp>

#include <QElapsedTimer>

namespace lathe::ui {
namespace {

enum TraceTopic { sniffing, loading, arranging };

/// Null for a run that recorded nothing.
std::shared_ptr<const Timeline> timelineOf(const Run& run) {
    std::map<std::string, std::string> names;
    for (const StepResult& step : run.steps) {
        names[step.device] = step.hardware.name;
    }
    return run.trace.events.empty() ? nullptr : std::make_shared<const Timeline>(make_timeline(run.trace, names));
}

/// Other JSON would get the T1 reader's message, which puzzles someone who took the file for a trace. A large file
/// is not worth reading twice for that.
bool isForeign(const std::filesystem::path& path) {
    std::error_code unreadable;
    if (std::filesystem::file_size(path, unreadable) > 10'000'000 ||
        tuning_file_kind(path) != TuningFileKind::problem) {
        return false;
    }
    try {
        static_cast<void>(read_t1_space(path));
        return false;
    } catch (const Error& error) {
        return toQt(error.what()).contains("it is no T1 file");
    }
}

} // namespace

Traces::Traces(Workspace& workspace) : workspace_(workspace) {
    connect(&workspace, &Workspace::shownChanged, this, &Traces::follow);
    connect(&lane_, &Lane::failed, this, [this](const QString& cause) {
        setReading({});
        emit workspace_.noticed({"trace", cause});
    });
}

Traces::~Traces() {
    lane_.cancel(loading);
}

void Traces::offer(const std::filesystem::path& path, const std::function<void()>& otherwise) {
    stop();
    emit workspace_.noticed({"trace"});
    lane_.postLatest(sniffing, [this, path, otherwise](const auto&) -> Lane::Reply {
        if (is_trace_file(path)) {
            return [this, path] { open(path); };
        }
        if (isForeign(path)) {
            throw TraceFileError(Tr::tr("%1 is JSON, but neither a trace nor a tuning file: it has no \"traceEvents\", "
                                        "\"TuningParameters\", \"results\" or \"cache\"")
                                     .arg(toQt(path.filename().string()))
                                     .toStdString());
        }
        return otherwise;
    });
}

void Traces::open(const std::filesystem::path& path) {
    lane_.cancel(loading);
    emit workspace_.noticed({"trace"});
    setReading(path);
    emit wanted();
    lane_.postLatest(loading, [this, path](const std::stop_token& stopping) -> Lane::Reply {
        QElapsedTimer clock;
        clock.start();
        qint64 told = 0;
        const auto tell = [&](double fraction) {
            if (clock.elapsed() >= told + 100 && fraction > 0) {
                told = clock.elapsed();
                const double left = told < 1000 ? -1 : static_cast<double>(told) / 1000 * (1 - fraction) / fraction;
                lane_.tell([this, fraction, left] { emit progressed(fraction, left); });
            }
        };
        return [this, path, made = std::make_shared<const Timeline>(read_trace_file(path, {{}, stopping, tell}))] {
            lane_.forget(arranging);
            timeline_ = made;
            record_.reset();
            file_ = path;
            setReading({});
        };
    });
}

void Traces::closeFile() {
    stop();
    if (!file_.empty()) {
        file_.clear();
        timeline_.reset();
        emit changed();
        follow();
    }
}

void Traces::stop() {
    lane_.cancel(loading);
    if (!reading_.empty()) {
        setReading({});
    }
}

void Traces::profile() {
    closeFile();
    workspace_.profile();
    emit wanted();
}

void Traces::save(const std::filesystem::path& path) {
    if (!record_) {
        return;
    }
    lane_.post([this, path, record = record_](const auto&) -> Lane::Reply {
        write_plain_or_gzipped(path, to_chrome_trace(record->run.trace));
        return [this, path] {
            emit workspace_.noticed({"trace", Tr::tr("Written to %1.").arg(toQt(path.string())), false});
        };
    });
}

void Traces::setWatched(bool watched) {
    watched_ = watched;
    follow();
}

void Traces::follow() {
    lane_.forget(arranging);
    if (!watched_ || !file_.empty() || record_ == workspace_.shown()) {
        return;
    }
    lane_.postLatest(arranging, [this, record = workspace_.shown()](const auto&) -> Lane::Reply {
        return [this, record, made = record ? timelineOf(record->run) : nullptr] {
            timeline_ = made;
            record_ = record;
            emit changed();
        };
    });
}

void Traces::setReading(const std::filesystem::path& path) {
    reading_ = path;
    emit changed();
}

} // namespace lathe::ui
