// The workers of a tuning. Many configurations are compiled at once, and each device times one at a time.
//
// On a GPU, one worker owns the device and the others fill the program cache for it. On the CPU, where a driver
// generates code only at a launch, each worker compiles, runs and checks its own, and the others pause while it times.
// With several devices or Slurm jobs, each is a station with workers of its own, and all take from one queue.
#pragma once

#include "protocol.hpp"
#include "tuner.hpp"

#include <atomic>

namespace lathe {

class TrialPool {
public:
    struct Task {
        tuning::Point point;
        Choices choices;
        std::optional<Choices> baseline;
    };
    struct Outcome {
        tuning::Point point;
        TrialResult result;
    };

    /// Starts each device's first worker, or waits for the first Slurm job. Throws an Error for whatever would refuse
    /// every configuration, and for devices that are not alike. `on_news` runs on the calling thread.
    TrialPool(const TuningRequest& request, const Bundle& bundle, const Choices& choices, const std::stop_token& stop,
              std::function<void(const std::string&)> on_news = {});
    ~TrialPool();
    TrialPool(const TrialPool&) = delete;
    TrialPool& operator=(const TrialPool&) = delete;

    /// Of the first station.
    [[nodiscard]] const Survey& survey() const { return survey_; }
    /// What stored rows are filed under.
    [[nodiscard]] std::string identity() const;
    /// How many tasks are worth having open at once.
    [[nodiscard]] std::size_t width() const { return width_; }
    [[nodiscard]] std::size_t station_count() const;
    [[nodiscard]] std::size_t open_tasks() const { return open_; }

    void submit(Task task);
    /// Waits for an open task to end. Throws a framework Error when no worker is left, and none can be started.
    [[nodiscard]] Outcome next();
    /// Candidates that cannot beat this are cut short.
    void set_best(double time_ms) { best_ms_ = time_ms; }

    /// Picks the one station for a final, and lets the others go. No task may be open, or be submitted later.
    void begin_final();
    // These use its first worker, on the calling thread. After a WorkerLost from them, the final has to begin again.
    [[nodiscard]] TrialResult hold(const Choices& choices, const TrialOrder& order);
    [[nodiscard]] TrialResult sample(const TrialOrder& order);

    /// Sentences on who measured what, and on lost workers.
    [[nodiscard]] std::vector<std::string> notes() const;

private:
    struct Lane;
    struct Station;

    // In trial_stations.cpp.
    void open_devices(const TuningRequest& request);
    void open_slurm_jobs(const Spread& spread);
    Station& add_station(const EngineOptions& options, const std::string& device);
    void admit(Station& station, Lane& lane, const Control& control);
    void share_cores(std::size_t workers);

    void add_lane(Station& station);
    void announce(const std::string& news) const;
    [[nodiscard]] Control lane_control() const;
    TrialResult perform(Lane& lane, const Task& task);
    TrialResult ask(Lane& lane, const char* kind, const Choices* choices, const TrialOrder& order,
                    const Control& control);
    TrialResult ask_finalist(const char* kind, const Choices* choices, const TrialOrder& order);

    Timeouts timeouts_;
    std::map<std::string, Bytes> files_;
    Job job_;
    bool on_slurm_;
    std::stop_token stop_;
    std::function<void(const std::string&)> on_news_;
    Survey survey_;
    std::size_t width_ = 1;
    std::size_t open_ = 0;
    std::atomic<double> best_ms_{0};
    Station* final_ = nullptr;
    int final_losses_ = 0;

    struct Shared;
    std::unique_ptr<Shared> shared_;
};

} // namespace lathe
