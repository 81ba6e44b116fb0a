#include "lane.hpp"

#include "strings.hpp"

namespace lathe::ui {

Lane::Lane() : thread_([this] { work(); }) {
    connect(
        this, &Lane::replied, this, [](const Reply& reply) { reply(); }, Qt::QueuedConnection);
}

Lane::~Lane() {
    {
        const std::lock_guard lock(mutex_);
        closing_ = true;
    }
    wake_.notify_one();
    thread_.join();
}

void Lane::post(Job job) {
    enqueue(noTopic, std::move(job));
}

void Lane::postLatest(int topic, Job job) {
    forget(topic);
    enqueue(topic, std::move(job));
}

void Lane::forget(int topic) {
    forgottenUpTo_[topic] = posted_;
    const std::lock_guard lock(mutex_);
    unanswered_ -= std::erase_if(waiting_, [&](const Entry& entry) { return entry.topic == topic; });
}

void Lane::cancel(int topic) {
    forget(topic);
    const std::lock_guard lock(mutex_);
    if (current_.topic == topic) {
        current_.stop.request_stop();
    }
}

void Lane::tell(Reply reply) {
    deliver(std::move(reply), false);
}

void Lane::enqueue(int topic, Job job) {
    ++unanswered_;
    {
        const std::lock_guard lock(mutex_);
        waiting_.push_back({topic, ++posted_, std::move(job), {}});
    }
    wake_.notify_one();
}

void Lane::work() {
    std::unique_lock lock(mutex_);
    while (true) {
        wake_.wait(lock, [this] { return closing_ || !waiting_.empty(); });
        if (waiting_.empty()) {
            return;
        }
        current_ = std::move(waiting_.front());
        waiting_.pop_front();
        lock.unlock();
        Reply reply;
        try {
            reply = current_.job(current_.stop.get_token());
        } catch (const std::exception& error) {
            reply = [this, cause = toSentence(error.what())] { emit failed(cause); };
        }
        deliver(std::move(reply), true);
        lock.lock();
        current_ = {};
    }
}

void Lane::deliver(Reply reply, bool last) {
    emit replied(
        [this, last, topic = current_.topic, number = current_.number, reply = std::move(reply)] {
            unanswered_ -= last ? 1 : 0;
            if (reply && number > forgottenUpTo_[topic]) {
                reply();
            }
        },
        QPrivateSignal());
}

} // namespace lathe::ui
