// Turns the times of another clock into the host's.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

namespace lathe {

/// How far the host's clock is ahead of another at about one moment. Each observation narrows it down.
class ClockReading {
public:
    /// The other clock showed `first_ns` no earlier than `host_before_ns`, and `last_ns` no later than `host_after_ns`.
    void observe(std::int64_t host_before_ns, std::int64_t first_ns, std::int64_t last_ns, std::int64_t host_after_ns);
    /// The same, unless that contradicts what was observed so far.
    void refine(std::int64_t host_before_ns, std::int64_t shown_ns, std::int64_t host_after_ns);

    /// These need an observation.
    [[nodiscard]] std::int64_t offset_ns() const { return least_ + (most_ - least_) / 2; }
    [[nodiscard]] std::int64_t taken_at_ns() const { return taken_at_; } ///< On the other clock.

private:
    std::int64_t least_ = std::numeric_limits<std::int64_t>::min();
    std::int64_t most_ = std::numeric_limits<std::int64_t>::max();
    std::int64_t taken_at_ = 0;
};

/// For times that someone else has already put on the host's clock: whether they keep cause before effect.
class ClockCheck {
public:
    /// Work seems to have started at `start_ns`, and was asked for no earlier than `called_ns`.
    void started_after(std::int64_t start_ns, std::int64_t called_ns) {
        least_ = std::max(least_, called_ns - start_ns);
    }
    /// Work seems to have ended at `end_ns`, and a wait for it returned at `returned_ns`.
    void ended_before(std::int64_t end_ns, std::int64_t returned_ns) { most_ = std::min(most_, returned_ns - end_ns); }

    /// What to add to such times. 0 unless the observations rule that out.
    [[nodiscard]] std::int64_t correction_ns() const;

private:
    static constexpr std::int64_t unbounded = std::numeric_limits<std::int64_t>::max();

    std::int64_t least_ = -unbounded;
    std::int64_t most_ = unbounded;
};

/// Follows the drift between two readings. Clocks count from 1970 or so, where a double no longer holds nanoseconds, so
/// only differences are ever rounded.
[[nodiscard]] std::int64_t to_host_ns(std::int64_t other_ns, const ClockReading& first, const ClockReading& last);

} // namespace lathe
