// The threads behind staging.hpp. They sleep between transfers, since starting them would take a tenth of a large one.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace lathe::detail {

class Copiers {
public:
    /// One transfer, whose pieces the threads work through in order, as far as they are allowed. There is one at a
    /// time.
    class Job {
    public:
        /// `copy` gets the start and the length of a block, which lies within one piece.
        Job(Copiers& copiers, std::size_t total, std::size_t piece_bytes,
            std::function<void(std::size_t, std::size_t)> copy);
        Job(const Job&) = delete;
        Job(Job&&) = delete;
        Job& operator=(const Job&) = delete;
        Job& operator=(Job&&) = delete;
        /// Waits for the blocks that are under way, and drops the rest.
        ~Job();

        [[nodiscard]] std::size_t pieces() const { return copied_.size(); }
        /// So many from the start.
        void allow(std::size_t pieces);
        void wait_for(std::size_t piece);

    private:
        friend class Copiers;

        [[nodiscard]] bool is_copied(std::size_t piece) const;
        void copy_block(std::unique_lock<std::mutex>& lock);

        Copiers& copiers_;
        std::size_t total_;
        std::size_t piece_bytes_;
        std::function<void(std::size_t, std::size_t)> copy_;
        std::size_t allowed_ = 0; ///< Bytes, like the next two.
        std::size_t taken_ = 0;
        std::vector<std::size_t> copied_; ///< Of each piece.
        std::size_t under_way_ = 0;       ///< Blocks.
    };

    Copiers();

private:
    void work(const std::stop_token& stop);

    std::mutex mutex_;
    std::condition_variable_any more_allowed_;
    std::condition_variable progress_;
    Job* job_ = nullptr;
    std::vector<std::jthread> threads_;
};

} // namespace lathe::detail
