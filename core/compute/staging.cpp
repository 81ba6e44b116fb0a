#include "staging.hpp"

#include <algorithm>
#include <condition_variable>
#include <cstring>
#include <functional>
#include <thread>

namespace lathe::detail {
namespace {

/// Threads that work through the blocks of a transfer's pieces in order, as far as they are allowed.
class Copiers {
public:
    /// `allowed` counts pieces. `copy` gets the start and the length of a block, which lies within one piece.
    Copiers(std::size_t total, std::size_t piece_bytes, std::size_t allowed,
            std::function<void(std::size_t, std::size_t)> copy)
        : total_(total), piece_bytes_(piece_bytes), copy_(std::move(copy)),
          allowed_(std::min(allowed * piece_bytes, total)), copied_((total + piece_bytes - 1) / piece_bytes) {
        // One core is the caller's, which a driver keeps busy while it waits.
        const unsigned count = std::clamp(std::thread::hardware_concurrency(), 2U, most_threads + 1) - 1;
        while (threads_.size() < count) {
            threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
        }
    }

    [[nodiscard]] std::size_t pieces() const { return copied_.size(); }

    void allow(std::size_t pieces) {
        const std::scoped_lock lock(mutex_);
        allowed_ = std::min(pieces * piece_bytes_, total_);
        more_allowed_.notify_all();
    }

    void wait_for(std::size_t piece) {
        std::unique_lock lock(mutex_);
        piece_copied_.wait(lock, [&] { return is_copied(piece); });
    }

private:
    static constexpr unsigned most_threads = 16;
    static constexpr std::size_t block_bytes = std::size_t{512} << 10U;

    [[nodiscard]] bool is_copied(std::size_t piece) const {
        return copied_[piece] == std::min(piece_bytes_, total_ - piece * piece_bytes_);
    }

    void work(const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        while (taken_ < total_ && more_allowed_.wait(lock, stop, [&] { return taken_ < allowed_; })) {
            const std::size_t start = taken_;
            const std::size_t bytes = std::min({block_bytes, piece_bytes_ - start % piece_bytes_, total_ - start});
            taken_ += bytes;
            lock.unlock();
            copy_(start, bytes);
            lock.lock();
            copied_[start / piece_bytes_] += bytes;
            if (is_copied(start / piece_bytes_)) {
                piece_copied_.notify_one();
            }
        }
    }

    std::size_t total_;
    std::size_t piece_bytes_;
    std::function<void(std::size_t, std::size_t)> copy_;
    std::mutex mutex_;
    std::condition_variable_any more_allowed_;
    std::condition_variable piece_copied_;
    std::size_t allowed_; ///< Bytes, like the next two.
    std::size_t taken_ = 0;
    std::vector<std::size_t> copied_; ///< Of each piece.
    std::vector<std::jthread> threads_;
};

} // namespace

Staging::Staging(driver::Device& device, std::size_t piece_bytes)
    : piece_bytes_(piece_bytes), pinned_(device.allocate_pinned(slots * piece_bytes_)) {}

std::span<std::byte> Staging::passage(std::size_t start, std::size_t total) const {
    return {pinned_.get() + start % (slots * piece_bytes_),
            std::min(piece_bytes_ - start % piece_bytes_, total - start)};
}

void Staging::write(driver::Queue& queue, driver::Memory& to, std::size_t offset, std::span<const std::byte> from) {
    const std::scoped_lock lock(mutex_);
    Copiers copiers(from.size(), piece_bytes_, slots, [&](std::size_t start, std::size_t bytes) {
        std::memcpy(passage(start, from.size()).data(), &from[start], bytes);
    });
    std::shared_ptr<driver::Event> sent;
    for (std::size_t piece = 0; piece < copiers.pieces(); ++piece) {
        const std::shared_ptr<driver::Event> before = sent;
        copiers.wait_for(piece);
        queue.write(to, offset + piece * piece_bytes_, passage(piece * piece_bytes_, from.size()), {.signal = &sent});
        if (before) {
            before->wait();
            copiers.allow(piece + slots);
        }
    }
    sent->wait();
}

void Staging::read(driver::Queue& queue, const driver::Memory& from, std::size_t offset, std::span<std::byte> to) {
    const std::scoped_lock lock(mutex_);
    Copiers copiers(to.size(), piece_bytes_, 0, [&](std::size_t start, std::size_t bytes) {
        std::memcpy(&to[start], passage(start, to.size()).data(), bytes);
    });
    std::shared_ptr<driver::Event> received;
    for (std::size_t piece = 0; piece < copiers.pieces(); ++piece) {
        const std::shared_ptr<driver::Event> before = received;
        if (piece >= slots) {
            copiers.wait_for(piece - slots);
        }
        queue.read(from, offset + piece * piece_bytes_, passage(piece * piece_bytes_, to.size()),
                   {.signal = &received});
        if (before) {
            before->wait();
            copiers.allow(piece);
        }
    }
    received->wait();
    copiers.allow(copiers.pieces());
    for (std::size_t piece = 0; piece < copiers.pieces(); ++piece) {
        copiers.wait_for(piece);
    }
}

} // namespace lathe::detail
