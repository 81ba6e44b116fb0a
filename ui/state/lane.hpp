// A thread that does jobs in order, so that the interface thread never waits for a worker or a disk.
#pragma once

#include <QObject>

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace lathe::ui {

/// Declare it after everything that its jobs use: destroying it waits for them, and drops their replies.
class Lane : public QObject {
    Q_OBJECT
public:
    /// Runs on the interface thread. May be empty.
    using Reply = std::function<void()>;
    /// Runs on the lane's thread. An exception becomes failed().
    using Job = std::function<Reply(const std::stop_token&)>;

    Lane();
    ~Lane() override;

    void post(Job job);
    /// Like post(), on a topic that can be forgotten.
    void post(int topic, Job job) { enqueue(topic, std::move(job)); }
    /// The newest job on a topic wins: older ones that still wait are dropped, and so is the reply of one under way.
    void postLatest(int topic, Job job);
    /// Drops a topic's jobs and replies. One under way runs to its end.
    void forget(int topic);
    /// The same, and asks one under way to stop.
    void cancel(int topic);
    /// For a job: sends a reply before it ends.
    void tell(Reply reply);
    /// Whether every job has ended and every reply has been delivered.
    [[nodiscard]] bool idle() const { return unanswered_ == 0; }

signals:
    void failed(const QString& cause);
    /// Carries a reply to the interface thread.
    void replied(const std::function<void()>& reply, QPrivateSignal);

private:
    static constexpr int noTopic = -1;

    struct Entry {
        int topic = noTopic;
        std::uint64_t number = 0;
        Job job;
        std::stop_source stop;
    };

    void enqueue(int topic, Job job);
    void work();
    void deliver(Reply reply, bool last);

    // Only the interface thread uses these three.
    std::uint64_t posted_ = 0;
    std::size_t unanswered_ = 0;
    std::map<int, std::uint64_t> forgottenUpTo_;

    std::mutex mutex_;
    std::condition_variable wake_;
    std::deque<Entry> waiting_;
    Entry current_;
    bool closing_ = false;
    std::thread thread_;
};

} // namespace lathe::ui
