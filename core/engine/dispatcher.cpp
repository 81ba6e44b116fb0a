#include "dispatcher.hpp"

#include "worker_link.hpp"

#include <fmt/core.h>

namespace lathe {
namespace {

/// A lane whose connection drops this often in a row would only use up the attempts of other jobs.
constexpr int most_drops = 2 * Dispatcher::most_attempts;
constexpr std::chrono::seconds pause_before_reconnecting(2);

} // namespace

Dispatcher::Dispatcher(const std::stop_token& stop, std::function<void(const std::string&)> on_news)
    : on_news_(std::move(on_news)), on_stop_(stop, [this] { stop_.request_stop(); }) {}

Dispatcher::~Dispatcher() {
    close();
}

void Dispatcher::close() {
    stop_.request_stop();
    lanes_.clear();
}

void Dispatcher::add_lane(Prepare prepare) {
    lanes_.emplace_back([this, lane = lanes_.size(), prepare = std::move(prepare)] {
        try {
            serve(lane, prepare);
        } catch (const std::exception& error) {
            const auto* own = dynamic_cast<const Error*>(&error);
            const bool machines_fault = own != nullptr && (own->category() == ErrorCategory::framework ||
                                                           own->category() == ErrorCategory::device);
            if (!stop_.stop_requested()) {
                tell([this, machines_fault, thrown = std::current_exception(), cause = std::string(error.what())] {
                    if (!machines_fault || ++retired_ == lanes_.size()) {
                        std::rethrow_exception(thrown);
                    }
                    on_news_(fmt::format("A worker is left out: {}.", cause));
                });
            }
        }
    });
}

void Dispatcher::submit(Job job) {
    const std::scoped_lock lock(mutex_);
    jobs_.push_back({std::move(job)});
    changed_.notify_all();
}

void Dispatcher::put_back(Entry entry) {
    const std::scoped_lock lock(mutex_);
    jobs_.push_front(std::move(entry));
    changed_.notify_all();
}

void Dispatcher::tell(Reply reply) {
    const std::scoped_lock lock(mutex_);
    replies_.push_back(std::move(reply));
    changed_.notify_all();
}

bool Dispatcher::wait(const std::function<bool()>& done) {
    while (!done()) {
        std::unique_lock lock(mutex_);
        if (!changed_.wait(lock, token(), [&] { return !replies_.empty(); })) {
            return false;
        }
        const Reply reply = std::move(replies_.front());
        replies_.pop_front();
        lock.unlock();
        reply();
    }
    return true;
}

void Dispatcher::serve(std::size_t lane, const Prepare& prepare) {
    make_ready(prepare, false);
    for (int drops = 0; !stop_.stop_requested();) {
        std::unique_lock lock(mutex_);
        if (!changed_.wait(lock, token(), [&] { return !jobs_.empty(); })) {
            return;
        }
        Entry entry = std::move(jobs_.front());
        jobs_.pop_front();
        lock.unlock();
        if (!attempt(lane, std::move(entry), drops)) {
            make_ready(prepare, true);
        }
    }
}

void Dispatcher::make_ready(const Prepare& prepare, bool after_loss) {
    for (int tries = 1;; ++tries) {
        try {
            prepare(after_loss);
            return;
        } catch (const WorkerLost& lost) {
            if (!lost.blameless() || tries == most_attempts) {
                throw Error(ErrorCategory::framework, lost.what());
            }
        } catch (const Error&) {
            // A network that has just dropped a connection may need a moment.
            if (!after_loss || tries == most_attempts) {
                throw;
            }
            std::unique_lock lock(mutex_);
            changed_.wait_for(lock, token(), pause_before_reconnecting, [] { return false; });
        }
    }
}

bool Dispatcher::attempt(std::size_t lane, Entry entry, int& drops) {
    try {
        tell(entry.job.work(lane));
        drops = 0;
        return true;
    } catch (const WorkerLost& lost) {
        if (++entry.losses < most_attempts) {
            tell([this, lost] {
                on_news_(fmt::format("A worker was lost, and its job was handed out again: {}.", lost.what()));
            });
            put_back(std::move(entry));
        } else {
            const WorkerLost last(lost.status(), fmt::format("it lost {} workers: {}", most_attempts, lost.what()),
                                  lost.last(), lost.cause());
            tell([give_up = entry.job.give_up, last] { give_up(last); });
        }
        if (lost.cause() == WorkerLost::Cause::disconnected && ++drops == most_drops) {
            throw Error(ErrorCategory::framework, lost.what());
        }
        return false;
    } catch (const Error&) {
        put_back(std::move(entry));
        throw;
    }
}

} // namespace lathe
