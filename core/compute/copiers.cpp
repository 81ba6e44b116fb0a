#include "copiers.hpp"

#include <algorithm>

namespace lathe::detail {

Copiers::Copiers() {
    constexpr unsigned most_threads = 16;
    // One core is the caller's, which a driver keeps busy while it waits.
    const unsigned count = std::clamp(std::thread::hardware_concurrency(), 2U, most_threads + 1) - 1;
    while (threads_.size() < count) {
        threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
    }
}

void Copiers::work(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (more_allowed_.wait(lock, stop, [&] { return job_ != nullptr && job_->taken_ < job_->allowed_; })) {
        job_->copy_block(lock);
    }
}

Copiers::Job::Job(Copiers& copiers, std::size_t total, std::size_t piece_bytes,
                  std::function<void(std::size_t, std::size_t)> copy)
    : copiers_(copiers), total_(total), piece_bytes_(piece_bytes), copy_(std::move(copy)),
      copied_((total + piece_bytes - 1) / piece_bytes) {
    const std::scoped_lock lock(copiers_.mutex_);
    copiers_.job_ = this;
}

Copiers::Job::~Job() {
    std::unique_lock lock(copiers_.mutex_);
    copiers_.job_ = nullptr;
    copiers_.progress_.wait(lock, [&] { return under_way_ == 0; });
}

void Copiers::Job::allow(std::size_t pieces) {
    {
        const std::scoped_lock lock(copiers_.mutex_);
        allowed_ = std::min(pieces * piece_bytes_, total_);
    }
    copiers_.more_allowed_.notify_all();
}

void Copiers::Job::wait_for(std::size_t piece) {
    std::unique_lock lock(copiers_.mutex_);
    copiers_.progress_.wait(lock, [&] { return is_copied(piece); });
}

bool Copiers::Job::is_copied(std::size_t piece) const {
    return copied_[piece] == std::min(piece_bytes_, total_ - piece * piece_bytes_);
}

void Copiers::Job::copy_block(std::unique_lock<std::mutex>& lock) {
    constexpr std::size_t block_bytes = std::size_t{512} << 10U;
    const std::size_t start = taken_;
    const std::size_t bytes = std::min({block_bytes, piece_bytes_ - start % piece_bytes_, total_ - start});
    taken_ += bytes;
    ++under_way_;
    lock.unlock();
    copy_(start, bytes);
    lock.lock();
    copied_[start / piece_bytes_] += bytes;
    if (--under_way_ == 0 || is_copied(start / piece_bytes_)) {
        copiers_.progress_.notify_one();
    }
}

} // namespace lathe::detail
