// Judges one source against a lesson's goals. Nothing is timed.
#pragma once

#include "lesson.hpp"
#include "progress.hpp"

#include <lathe/engine/engine.hpp>

namespace lathe::lessons {

enum class Outcome : std::uint8_t {
    met,
    missed,
    waiting, ///< It counts only once earlier goals are met: a kernel that does nothing makes no bad access.
};

[[nodiscard]] std::string_view to_string(Outcome outcome);

struct GoalResult {
    Outcome outcome = Outcome::waiting;
    std::string message; ///< What was found. It starts in lower case and has no full stop.
    int line = 0;        ///< In the source; 0 when there is none to point at.
    std::optional<double> count;
};

struct Grade {
    /// `correct` when every goal is met and `wrong` when one is not, unless the source met a worse end. `invalid` is
    /// for one that was refused, or does not fit the experiment.
    Status status = Status::invalid;
    std::vector<GoalResult> goals; ///< One for each of the lesson's.

    [[nodiscard]] Score score() const;
    /// Null when there is none.
    [[nodiscard]] const GoalResult* first_missed() const;
};

/// Runs CUDA on the emulator and OpenCL on its best device, in workers of its own. Only the lesson's own experiment is
/// used. Throws a framework Error when this machine cannot judge the language, and an input Error for a faulty lesson.
[[nodiscard]] Grade grade(const Lesson& lesson, Language language, const std::string& source,
                          std::chrono::duration<double> launch_limit, const Control& control = {});

/// For a source that cannot be graded at all.
[[nodiscard]] Grade refusal(const Lesson& lesson, std::string message, int line = 0);

} // namespace lathe::lessons
