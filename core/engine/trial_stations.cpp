// How a TrialPool finds its stations, and sees to it that they are alike.
#include "trial_stations.hpp"

#include "hosts.hpp"

#include <lathe/compute/device_host.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <set>

namespace lathe {
namespace {

std::size_t usual_width(const Survey& survey, bool remote) {
    constexpr std::uint64_t compiler_bytes = std::uint64_t{512} << 20U;
    if (survey.uses_host) {
        // Each worker has the tensors, their pristine copies and an f64 reference.
        const std::uint64_t room = survey.host_memory / 2 / (compiler_bytes + 6 * survey.tensor_bytes);
        return std::clamp<std::size_t>(std::min<std::size_t>(room, survey.cores), 1, 8);
    }
    // With OpenCL each worker needs a context on the card. sshd turns away logins past ten at once.
    const std::size_t most = survey.hardware.framework == "cuda" && !remote ? 32 : 8;
    return std::clamp<std::size_t>(std::min<std::size_t>(survey.host_memory / 2 / compiler_bytes, survey.cores), 2,
                                   most);
}

/// The same for two cards of one model, with the same driver and compiler.
std::string likeness(const Survey& survey) {
    std::string text = survey.identity;
    const std::string& uuid = survey.hardware.uuid;
    for (std::size_t at = 0; !uuid.empty() && (at = text.find(uuid, at)) != std::string::npos;) {
        text.erase(at, uuid.size());
    }
    return text;
}

std::string difference(const Hardware& own, const Hardware& model) {
    const auto both = [&](const std::string& one, const std::string& other) {
        return fmt::format("{} ({}) is not like {} ({})", own.id(), one, model.id(), other);
    };
    return own.name != model.name       ? both(own.name, model.name)
           : own.driver != model.driver ? both(own.driver, model.driver)
           : own.compute_units != model.compute_units
               ? both(fmt::format("{} units", own.compute_units), fmt::format("{} units", model.compute_units))
               : fmt::format("{} has another compiler than {}, or another device for a step", own.id(), model.id());
}

} // namespace

TrialPool::Shared::~Shared() {
    dispatcher.close();
    for (Lane& lane : lanes) {
        lane.seat.end_turn();
    }
    dismiss_all_but(nullptr);
}

void TrialPool::Shared::dismiss_all_but(const Station* kept) {
    std::list<std::jthread> endings;
    for (Lane& lane : lanes) {
        if (&lane.station != kept) {
            lane.station.ready = false;
            endings.emplace_back([&lane] { lane.slot.dismiss(); });
        }
    }
}

TrialPool::Station& TrialPool::add_station(const EngineOptions& options, const std::string& device) {
    Station& station = shared_->stations.emplace_back();
    station.options = options;
    station.selector = device;
    station.pausable = options.worker_command.empty() && host_of(device).empty();
    station.first = &shared_->lanes.emplace_back(station, options, shared_->turns);
    return station;
}

void TrialPool::admit(Station& station, Lane& lane, const Control& control) {
    station.ready = false;
    Job job = job_;
    job.choices.device = station.selector;
    Exchange exchange{control, timeouts_, files_, {}, {}, trial_start_seconds};
    const auto found = lane.slot.request({{"kind", "survey"}, {"job", job}}, exchange).header.at("value").get<Survey>();
    const std::scoped_lock lock(shared_->mutex);
    const Survey& model = shared_->model ? *shared_->model : shared_->model.emplace(found);
    if (likeness(found) != likeness(model)) {
        throw Error(ErrorCategory::device,
                    difference(found.hardware, model.hardware) + ", and times from unlike devices are never mixed");
    }
    station.name = found.hardware.id();
    station.ready = true;
}

void TrialPool::open_devices(const TuningRequest& request) {
    const Control control{stop_};
    const auto open = [&](Station& station) {
        try {
            admit(station, *station.first, control);
        } catch (const WorkerLost& lost) {
            throw Error(ErrorCategory::framework, lost.what());
        }
    };
    Station& first = add_station(request.engine, job_.choices.device);
    open(first);
    survey_ = shared_->model.value();

    std::vector<std::string> others = request.spread.others;
    if (request.spread.twins) {
        for (const Hardware& hardware : list_devices(first.first->slot, host_of(first.selector), control).devices) {
            if (alike(hardware, survey_.hardware) && hardware.id() != first.name &&
                std::ranges::count(others, hardware.id()) == 0) {
                others.push_back(hardware.id());
            }
        }
        if (others.empty()) {
            shared_->losses.push_back(fmt::format("No other device of its machine is like {}.", first.name));
        }
    }
    std::list<std::future<void>> openings;
    for (const std::string& other : others) {
        openings.push_back(std::async(std::launch::async, open, std::ref(add_station(request.engine, other))));
        if (openings.size() == 8) {
            openings.front().get();
            openings.pop_front();
        }
    }
    std::ranges::for_each(openings, [](std::future<void>& opening) { opening.get(); });
    std::set<std::string> names;
    for (const Station& station : shared_->stations) {
        if (!names.insert(station.name).second) {
            throw Error(
                ErrorCategory::input,
                fmt::format("{} would be used twice; name each device once, and leave 'device' out of the steps",
                            station.name));
        }
    }
    share_cores(request.workers);
}

void TrialPool::share_cores(std::size_t workers) {
    width_ = 0;
    for (Station& station : shared_->stations) {
        const auto is_neighbour = [&](const Station& other) {
            return host_of(other.selector) == host_of(station.selector);
        };
        const auto neighbours = static_cast<std::size_t>(std::ranges::count_if(shared_->stations, is_neighbour));
        const std::size_t of_machine = workers > 0 ? workers : usual_width(survey_, !station.pausable);
        station.width = std::max<std::size_t>(of_machine / std::max<std::size_t>(neighbours, 1), 1);
        if (survey_.uses_host && !station.pausable) {
            station.width = 1;
            station.device = std::ranges::find_if(shared_->stations, is_neighbour)->device;
        }
        width_ += station.width;
    }
}

void TrialPool::open_slurm_jobs(const Spread& spread) {
    width_ = spread.slurm_jobs;
    for (std::uint64_t job = 0; job < spread.slurm_jobs; ++job) {
        add_station({srun_command(spread)}, job_.choices.device);
    }
    for (Station& station : shared_->stations) {
        add_lane(station);
    }
    const bool started = shared_->dispatcher.wait([&] {
        const std::scoped_lock lock(shared_->mutex);
        return shared_->model.has_value();
    });
    if (!started) {
        throw Error(ErrorCategory::framework, "stopped");
    }
    survey_ = shared_->model.value();
}

std::string TrialPool::identity() const {
    // The next job may get another node and another card, and should still go on from these rows.
    return on_slurm_ ? "slurm\n" + likeness(survey_) : on_host(host_of(survey_.hardware), survey_.identity);
}

} // namespace lathe
