// Gives one worker at a time the host to itself, by pausing the others and their compilers. Specific to POSIX.
#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <vector>

namespace lathe {

class HostTurns {
public:
    using Clock = std::chrono::steady_clock;

    /// One worker's place. One thread at a time may use it, and a turn ends on the thread that took it.
    class Seat {
    public:
        explicit Seat(HostTurns& turns);
        ~Seat();
        Seat(const Seat&) = delete;
        Seat& operator=(const Seat&) = delete;

        /// The worker's process group; 0 when there is none.
        void follow(int group);
        /// Waits for the other turns. Does nothing during its own.
        void take_turn();
        void end_turn();
        [[nodiscard]] bool has_turn() const { return turn_.owns_lock(); }
        /// By a clock that stands still while the worker is paused.
        [[nodiscard]] Clock::time_point now() const;

    private:
        void pause();
        void resume();

        HostTurns& turns_;
        std::unique_lock<std::mutex> turn_;
        int group_ = 0;
        std::optional<Clock::time_point> paused_at_;
        Clock::duration paused_for_{};
    };

private:
    std::mutex turn_;
    std::mutex state_; ///< Guards what follows, and each seat's group and clock.
    std::vector<Seat*> seats_;
    bool taken_ = false;
};

} // namespace lathe
