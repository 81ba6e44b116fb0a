#include "benchmarks.hpp"

#include "../state/strings.hpp"
#include "../state/workspace.hpp"

#include <lathe/benchmark/plan.hpp>
#include <lathe/benchmark/result_file.hpp>
#include <lathe/benchmark/store.hpp>
#include <lathe/benchmark/wording.hpp>
#include <lathe/engine/benchmarking.hpp>

namespace lathe::ui {
namespace {

enum Topic { listing, showing, comparing, counting };

Sweep withSuite(Sweep sweep, const std::string& name) {
    for (const BenchmarkSuite& suite : built_in_suites()) {
        if (suite.name == name) {
            sweep.title = name;
            sweep.projects = open_suite(suite.folder);
        }
    }
    return sweep;
}

} // namespace

Benchmarks::Benchmarks(Workspace& workspace, QObject* parent) : Activity(parent), workspace_(workspace) {
    connect(&desk_, &Lane::failed, this, [this](const QString& cause) {
        emit workspace_.noticed({"benchmark", cause});
        emit changed();
    });
    connect(&measuring_, &Lane::failed, this, [this](const QString& cause) {
        if (!stop_.stop_requested()) {
            emit workspace_.noticed({"benchmark", Tr::tr("The benchmark could not go on. %1").arg(cause)});
        }
        setRunning(false);
    });
    // A device times one thing at a time.
    connect(&workspace, &Workspace::aboutToRun, this, &Benchmarks::stop);
    connect(&workspace.runner(), &Runner::aboutToMeasure, this, &Benchmarks::stop);
}

Benchmarks::~Benchmarks() {
    stop_.request_stop();
}

void Benchmarks::start(const Sweep& sweep, const std::string& suite, bool spread) {
    spread_ = spread;
    measure(
        [sweep, suite, hardware = workspace_.runner().hardware()](CaseMeasurer& measurer, const std::stop_token& stop) {
            Sweep whole = withSuite(sweep, suite);
            for (Project& project : whole.projects) {
                project = measurer.fitted(project, {.device = whole.devices.at(0)}, {stop});
            }
            return plan_benchmark(whole, hardware);
        },
        {});
}

void Benchmarks::resume() {
    if (!result_) {
        return;
    }
    measure(
        [earlier = *result_, hardware = workspace_.runner().hardware()](CaseMeasurer&, const std::stop_token&) {
            BenchmarkResult plan = plan_again(earlier, hardware);
            lathe::resume(plan, earlier);
            return plan;
        },
        path_);
}

void Benchmarks::measure(const Planner& plan, const std::filesystem::path& target) {
    if (running_) {
        return;
    }
    stop_ = {};
    desk_.forget(showing);
    workspace_.stop();
    emit workspace_.aboutToTime();
    emit workspace_.noticed({"benchmark"});
    const Timeouts timeouts{.launch = std::chrono::duration<double>(workspace_.timeout())};
    measuring_.post(
        [this, plan, target, timeouts, spread = spread_, stop = stop_.get_token()](const auto&) -> Lane::Reply {
            CaseMeasurer measurer({}, timeouts, {.twins = spread});
            BenchmarkResult measured = plan(measurer, stop);
            measurer.describe_devices(measured, {stop});
            ResultFile file(target.empty() ? new_benchmark_path(measured.title) : target, measured);
            file.save();
            measuring_.tell([this, copy = std::make_shared<BenchmarkResult>(measured), place = file.path()] {
                result_ = copy;
                path_ = place;
                refresh();
                setRunning(true);
            });
            measurer.measure_all(measured, {stop}, [&](std::size_t index) {
                file.save(index);
                measuring_.tell([this, index, finished = measured.cases[index]] {
                    result_->cases.at(index) = finished;
                    setRunning(true);
                });
            });
            return [this] { setRunning(false); };
        });
    if (target.empty()) {
        result_.reset();
        path_.clear();
    }
    setRunning(true);
    emit started();
}

void Benchmarks::setRunning(bool now) {
    running_ = now;
    emit progressed();
    emit changed();
}

void Benchmarks::count(const Sweep& sweep, const std::string& suite) {
    desk_.postLatest(counting,
                     [this, sweep, suite, hardware = workspace_.runner().hardware()](const auto&) -> Lane::Reply {
                         try {
                             return [this, cases = plan_benchmark(withSuite(sweep, suite), hardware).cases.size()] {
                                 emit counted(cases, {});
                             };
                         } catch (const Error& error) {
                             return [this, cause = toSentence(error.what())] { emit counted(0, cause); };
                         }
                     });
}

void Benchmarks::refresh() {
    desk_.postLatest(listing, [this](const auto&) -> Lane::Reply {
        return [this, found = storedResults()] {
            stored_ = found;
            if (!result_ && !found.empty()) {
                show(found.front().path);
            }
            emit changed();
        };
    });
}

void Benchmarks::show(const std::filesystem::path& path) {
    if (running_) {
        return;
    }
    desk_.postLatest(showing, [this, path](const auto&) -> Lane::Reply {
        return [this, path, read = std::make_shared<BenchmarkResult>(read_benchmark(path))] {
            result_ = read;
            path_ = path;
            emit changed();
        };
    });
}

void Benchmarks::compareWith(const std::filesystem::path& path) {
    desk_.postLatest(comparing, [this, path](const auto&) -> Lane::Reply {
        return [this, path, read = path.empty() ? nullptr : std::make_shared<BenchmarkResult>(read_benchmark(path))] {
            baseline_ = read;
            baselinePath_ = path;
            emit changed();
        };
    });
}

QString Benchmarks::doing() const {
    if (!running_ || !result_) {
        return running_ ? Tr::tr("Benchmarking…") : "";
    }
    const std::size_t all = result_->cases.size();
    const std::string left = time_left(*result_);
    return Tr::tr("Case %1 of %2").arg(std::min(all, all - result_->pending() + 1)).arg(all) +
           (left.empty() ? "…" : ", " + toQt(left));
}

double Benchmarks::fraction() const {
    // Never unknown: a bar that only says "busy" redraws all the time, on a CPU that may be being timed.
    return result_ && !result_->cases.empty()
               ? 1 - static_cast<double>(result_->pending()) / static_cast<double>(result_->cases.size())
               : 0;
}

} // namespace lathe::ui
