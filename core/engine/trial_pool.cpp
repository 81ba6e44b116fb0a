#include "trial_pool.hpp"

#include "trial_stations.hpp"

#include <lathe/compute/device_host.hpp>
#include <lathe/experiment/run_json.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace lathe {

TrialPool::TrialPool(const TuningRequest& request, const Bundle& bundle, const Choices& choices,
                     const std::stop_token& stop, std::function<void(const std::string&)> on_news)
    : timeouts_(request.timeouts), job_(make_job(bundle, choices, files_)), on_slurm_(request.spread.slurm_jobs > 0),
      stop_(stop), on_news_(std::move(on_news)),
      shared_(std::make_unique<Shared>(stop, [this](const std::string& news) { announce(news); })) {
    job_.unrestricted = true;
    on_slurm_ ? open_slurm_jobs(request.spread) : open_devices(request);
}

TrialPool::~TrialPool() {
    // The lanes use shared_, so they end before it does.
    shared_->dispatcher.close();
}

std::size_t TrialPool::station_count() const {
    return shared_->stations.size();
}

void TrialPool::announce(const std::string& news) const {
    if (on_news_) {
        on_news_(news);
    }
}

Control TrialPool::lane_control() const {
    return {shared_->dispatcher.token(), [this](const Progress& progress) {
                if (is_queue_news(progress.text)) {
                    shared_->dispatcher.tell([this, news = progress.text + "."] { announce(news); });
                }
            }};
}

void TrialPool::add_lane(Station& station) {
    // On a GPU that has builders, the first worker is used by all their lanes in turn.
    const bool first = station.lanes++ == 0 && (on_slurm_ || survey_.uses_host || station.width == 1);
    Lane& lane = first ? *station.first : shared_->lanes.emplace_back(station, station.options, shared_->turns);
    if (station.pausable && survey_.uses_host && width_ > 1) {
        lane.slot.sit_at(lane.seat);
    }
    {
        const std::scoped_lock lock(shared_->mutex);
        shared_->serving.push_back(&lane);
    }
    shared_->dispatcher.add_lane([this, &station, &lane](bool after_loss) {
        if (after_loss || on_slurm_) {
            const std::scoped_lock device(*station.device);
            admit(station, on_slurm_ || survey_.uses_host ? lane : *station.first, lane_control());
            shared_->dispatcher.tell([] {});
        }
    });
}

void TrialPool::submit(Task task) {
    // Lanes are added as they are needed, so a small tuning starts few workers.
    if (++open_ > shared_->serving.size() && shared_->serving.size() < width_) {
        add_lane(*std::ranges::min_element(shared_->stations, {}, [](const Station& station) {
            return std::pair(station.lanes >= station.width, station.lanes);
        }));
    }
    const auto give_up = [this, point = task.point](const WorkerLost& lost) {
        shared_->outcomes.push_back({point, {lost_run(lost, {})}});
    };
    const auto work = [this, task = std::move(task)](std::size_t number) -> Dispatcher::Reply {
        std::unique_lock lock(shared_->mutex);
        Lane& lane = *shared_->serving[number];
        lock.unlock();
        Outcome outcome{task.point};
        try {
            outcome.result = perform(lane, task);
        } catch (...) {
            lane.seat.end_turn();
            throw;
        }
        lane.seat.end_turn();
        return [this, &station = lane.station, outcome = std::move(outcome)] {
            station.measured += outcome.result.run.status == Status::stopped ? 0 : 1;
            shared_->outcomes.push_back(outcome);
        };
    };
    shared_->dispatcher.submit({work, give_up});
}

TrialPool::Outcome TrialPool::next() {
    --open_;
    if (!shared_->dispatcher.wait([&] { return !shared_->outcomes.empty(); })) {
        return {{}, {{.status = Status::stopped}}};
    }
    Outcome outcome = std::move(shared_->outcomes.front());
    shared_->outcomes.pop_front();
    return outcome;
}

TrialResult TrialPool::perform(Lane& lane, const Task& task) {
    Station& station = lane.station;
    const Control control = lane_control();
    const bool takes_turns = survey_.uses_host && station.pausable;
    TrialOrder order{.baseline = task.baseline};
    double compile_ms = 0;
    // The very first goes straight to the device, which has the inputs and the reference to prepare.
    if (!survey_.uses_host && station.width > 1 && station.warmed.exchange(true)) {
        TrialResult built = ask(lane, "build", &task.choices, order, control);
        if (built.run.status != Status::compiled && built.run.status != Status::invalid) {
            return built;
        }
        compile_ms = built.run.compile_ms;
    }
    std::unique_lock device(*station.device, std::defer_lock);
    if (!takes_turns) {
        device.lock();
    }
    Lane& runner = survey_.uses_host ? lane : *station.first;
    TrialResult result = ask(runner, "trial", &task.choices, order, control);
    if (result.run.passed()) {
        if (takes_turns) {
            lane.seat.take_turn();
        }
        order.best_ms = best_ms_;
        compile_ms += result.run.compile_ms;
        result = ask(runner, "sample", nullptr, order, control);
        result.run.compile_ms = 0;
    }
    result.run.compile_ms += compile_ms;
    return result;
}

TrialResult TrialPool::ask(Lane& lane, const char* kind, const Choices* choices, const TrialOrder& order,
                           const Control& control) {
    const bool builds = std::string_view(kind) == "build";
    TrialOrder here = order;
    if (here.baseline) {
        here.baseline->device = without_host(lane.station.selector);
    }
    nlohmann::json header{{"kind", kind}, {"order", here}};
    if (choices != nullptr) {
        Job job = job_;
        job.choices = *choices;
        job.choices.device = lane.station.selector;
        job.target = builds && survey_.hardware.framework == "cuda" ? std::optional(survey_.hardware) : std::nullopt;
        header["job"] = job;
    }
    Exchange exchange{control, timeouts_, files_, {}, {}, trial_start_seconds};
    // A new worker would hold nothing to sample, and under Slurm it might be on another kind of device.
    WorkerLink* link = lane.slot.link();
    const bool needs_held = choices == nullptr || order.slot > 0;
    if ((on_slurm_ && !lane.slot.has_relay()) || (needs_held && (link == nullptr || !link->fit_for_work()))) {
        lane.slot.dismiss();
        throw WorkerLost(Status::crashed, "it ended between two requests", {}, WorkerLost::Cause::killed);
    }
    try {
        const nlohmann::json value = lane.slot.request(header, exchange).header.at("value");
        return builds ? TrialResult{value.get<Run>()} : value.get<TrialResult>();
    } catch (const WorkerLost& lost) {
        if (lost.blameless()) {
            throw;
        }
        return {lost_run(lost, exchange)};
    }
}

void TrialPool::begin_final() {
    shared_->dispatcher.close();
    if (final_ != nullptr) {
        final_->first->seat.end_turn();
    }
    std::vector<Station*> choices;
    for (Station& station : shared_->stations) {
        choices.push_back(&station);
    }
    std::ranges::stable_sort(choices, {}, [](const Station* station) { return !station->ready; });
    const Control control{stop_, [this](const Progress& progress) {
                              if (is_queue_news(progress.text)) {
                                  announce(progress.text + ".");
                              }
                          }};
    for (Station* station : choices) {
        try {
            if (!station->ready) {
                admit(*station, *station->first, control);
            }
            final_ = station;
            shared_->dismiss_all_but(station);
            return;
        } catch (const Error&) {
            if (station == choices.back()) {
                throw;
            }
        } catch (const WorkerLost& lost) {
            if (station == choices.back() || lost.status() == Status::stopped) {
                throw Error(ErrorCategory::framework, lost.what());
            }
        }
    }
}

TrialResult TrialPool::ask_finalist(const char* kind, const Choices* choices, const TrialOrder& order) {
    try {
        return ask(*final_->first, kind, choices, order, {stop_});
    } catch (const WorkerLost& lost) {
        final_->ready = false;
        if (++final_losses_ < Dispatcher::most_attempts) {
            announce(shared_->losses.emplace_back(
                fmt::format("A worker was lost, and the final was begun again: {}.", lost.what())));
            throw;
        }
        if (lost.cause() == WorkerLost::Cause::disconnected) {
            throw Error(ErrorCategory::framework, lost.what());
        }
        return {lost_run(lost, {})};
    }
}

TrialResult TrialPool::hold(const Choices& choices, const TrialOrder& order) {
    final_->first->seat.take_turn();
    return ask_finalist("trial", &choices, order);
}

TrialResult TrialPool::sample(const TrialOrder& order) {
    return ask_finalist("sample", nullptr, order);
}

std::vector<std::string> TrialPool::notes() const {
    constexpr std::size_t most_losses = 5;
    std::vector<std::string> notes = shared_->losses;
    if (notes.size() > most_losses) {
        const std::size_t more = notes.size() - most_losses;
        notes.resize(most_losses);
        notes.push_back(fmt::format("{} more workers were lost.", more));
    }
    const std::scoped_lock lock(shared_->mutex);
    std::vector<std::string> shares;
    for (const Station& station : shared_->stations) {
        if (station.measured > 0) {
            shares.push_back(fmt::format("{} on {}", station.measured, station.name));
        }
    }
    if (station_count() > 1 && !shares.empty()) {
        notes.push_back(fmt::format("Configurations measured: {}.{}", fmt::join(shares, ", "),
                                    final_ != nullptr ? " The final was on " + final_->name + " alone." : ""));
    }
    return notes;
}

} // namespace lathe
