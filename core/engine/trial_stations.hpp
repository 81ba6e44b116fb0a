// The inside of a TrialPool.
#pragma once

#include "dispatcher.hpp"
#include "trial_pool.hpp"
#include "worker_slot.hpp"

namespace lathe {

/// A short limit for compiling is meant for slow candidates, and must not cost the tuning its driver.
inline constexpr double trial_start_seconds = 60;

struct TrialPool::Lane {
    Lane(Station& owner, const EngineOptions& options, HostTurns& turns) : station(owner), seat(turns), slot(options) {}

    Station& station;
    HostTurns::Seat seat;
    WorkerSlot slot;
};

/// One device, or one Slurm job.
struct TrialPool::Station {
    EngineOptions options;
    std::string selector;
    std::string name; ///< For the notes.
    Lane* first = nullptr;
    std::size_t width = 1;
    std::size_t lanes = 0;    ///< That take tasks.
    std::size_t measured = 0; ///< Configurations.
    bool pausable = false;    ///< Whether its workers are processes of this machine.
    /// Held while the first worker is in use. Stations that share cores and cannot be paused share it too.
    std::shared_ptr<std::mutex> device = std::make_shared<std::mutex>();
    std::atomic<bool> ready{false}; ///< Whether its first worker was there, and on a like device, when last heard.
    std::atomic<bool> warmed{false};
};

struct TrialPool::Shared {
    Shared(const std::stop_token& stop, const std::function<void(const std::string&)>& on_news)
        : dispatcher(stop, [this, on_news](const std::string& news) {
              losses.push_back(news);
              on_news(news);
          }) {}
    ~Shared();
    Shared(const Shared&) = delete;
    Shared& operator=(const Shared&) = delete;

    /// Ends the workers of every station but one. That takes a while for each, so all are ended at once.
    void dismiss_all_but(const Station* kept);

    HostTurns turns;
    std::list<Station> stations;
    std::list<Lane> lanes;
    std::deque<Outcome> outcomes;
    std::vector<std::string> losses;
    std::mutex mutex;            ///< Guards the next two, and the stations' names.
    std::vector<Lane*> serving;  ///< By the dispatcher's numbers.
    std::optional<Survey> model; ///< What every station has to be like.
    Dispatcher dispatcher;
};

} // namespace lathe
