// How far the user has come in each lesson. Any number of processes may read and change it at once.
#pragma once

#include "lesson.hpp"

namespace lathe::lessons {

inline constexpr int progress_format = 1;

struct Score {
    std::size_t met = 0;
    std::size_t goals = 0;

    [[nodiscard]] bool passed() const { return goals > 0 && met == goals; }
};

struct LessonProgress {
    std::map<Language, Score> best; ///< For each language that was checked.
    std::size_t hints = 0;          ///< How many were asked for.
    std::string trouble;            ///< Why the stored progress could not be read; empty when it could.

    /// In any language.
    [[nodiscard]] bool passed() const;
    /// Keeps the better score, unless the lesson's goals have changed since.
    void record(Language language, Score score);
    /// "CUDA done, OpenCL 1 of 3". Empty before the first check.
    [[nodiscard]] std::string in_words() const;
};

/// Holds a folder for each lesson, with the user's progress and work.
[[nodiscard]] std::filesystem::path homes_directory();
/// That of the lesson in `folder`. Lathe's own lessons keep theirs wherever Lathe is installed.
[[nodiscard]] std::filesystem::path home_of(const std::filesystem::path& folder);

/// Never throws: a file that is damaged or newer gives no progress, and LessonProgress::trouble.
[[nodiscard]] LessonProgress read_progress(const std::filesystem::path& folder);
/// Gives the result. A damaged file is set aside; a newer one is left untouched, with a storage Error.
LessonProgress change_progress(const std::filesystem::path& folder, const std::function<void(LessonProgress&)>& change);

} // namespace lathe::lessons
