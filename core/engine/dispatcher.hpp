// Hands jobs to workers as they become free, and hands out again the job of one that is lost.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <string>
#include <thread>

namespace lathe {

class WorkerLost;

/// Each lane is a thread that drives one worker. Everything but tell() and token() is for the owner's thread.
class Dispatcher {
public:
    /// A job that has lost this many workers is taken to be the cause.
    static constexpr int most_attempts = 3;

    /// Runs on the owner's thread, inside wait().
    using Reply = std::function<void()>;
    struct Job {
        /// Runs on a lane's thread, and lets a blameless WorkerLost through.
        std::function<Reply(std::size_t lane)> work;
        std::function<void(const WorkerLost&)> give_up; ///< Runs like a Reply.
    };
    /// Runs on the lane's thread before its first job and after each loss, so that a worker which is still in a queue
    /// holds no job. An Error from it retires the lane.
    using Prepare = std::function<void(bool after_loss)>;

    /// `on_news` runs like a Reply, with a sentence on each loss.
    Dispatcher(const std::stop_token& stop, std::function<void(const std::string&)> on_news);
    ~Dispatcher();
    Dispatcher(const Dispatcher&) = delete;
    Dispatcher& operator=(const Dispatcher&) = delete;

    /// Lanes are numbered from 0.
    void add_lane(Prepare prepare);
    void submit(Job job);
    /// Runs replies until `done` holds, or gives false after a stop. Throws what a job threw, or what retired the
    /// last lane.
    bool wait(const std::function<bool()>& done);
    /// Stops the lanes, and waits for them.
    void close();

    void tell(Reply reply);
    /// For the lanes' requests.
    [[nodiscard]] std::stop_token token() const { return stop_.get_token(); }

private:
    struct Entry {
        Job job;
        int losses = 0;
    };

    void serve(std::size_t lane, const Prepare& prepare);
    void make_ready(const Prepare& prepare, bool after_loss);
    bool attempt(std::size_t lane, Entry entry, int& drops);
    void put_back(Entry entry);

    std::function<void(const std::string&)> on_news_;
    std::stop_source stop_;
    std::stop_callback<std::function<void()>> on_stop_;
    std::size_t retired_ = 0;
    std::mutex mutex_; ///< Guards the two queues.
    std::condition_variable_any changed_;
    std::deque<Entry> jobs_;
    std::deque<Reply> replies_;
    std::list<std::jthread> lanes_;
};

} // namespace lathe
