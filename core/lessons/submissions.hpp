// Grades a class: a folder with a file or a folder for each student.
#pragma once

#include "grading.hpp"

namespace lathe::lessons {

/// In one student's folder: how deep to look, at how many entries, and how many sources are graded.
inline constexpr int max_submission_depth = 6;
inline constexpr std::size_t max_submission_entries = 10'000;
inline constexpr std::size_t max_attempts = 4;

struct Submission {
    std::string student; ///< The folder's name, or the file's without its extension.
    std::vector<std::filesystem::path> files;
    std::string lack; ///< Why there is no file.
};

/// By the students' names. Hidden entries and `ignored` are left out, and links are not followed. A file is a class of
/// one. Throws an input Error when the folder cannot be read or is empty.
[[nodiscard]] std::vector<Submission> find_submissions(const std::filesystem::path& path,
                                                       const std::filesystem::path& ignored = {});

struct Marking {
    std::string student;
    std::filesystem::path file; ///< Empty when nothing was handed in.
    std::optional<Language> language;
    Grade grade;
    bool unavailable = false; ///< Whether the grader's machine was at fault, and not the student.
    std::string note;         ///< The first missed goal's message, and what else a teacher should know.

    /// "passed", "failed", "compile_error", "crashed", "timeout", "invalid", "missing" or "not_graded".
    [[nodiscard]] std::string result() const;
};

/// Of several sources, those that hold the lesson's kernel are graded, and the best counts. Never throws.
[[nodiscard]] Marking mark(const Lesson& lesson, const Submission& submission,
                           std::chrono::duration<double> launch_limit);
/// In the submissions' order. `on_marked` is called for each as it ends, on one thread at a time.
[[nodiscard]] std::vector<Marking> mark_all(const Lesson& lesson, const std::vector<Submission>& submissions,
                                            std::chrono::duration<double> launch_limit, std::size_t jobs,
                                            const std::function<void(const Marking&)>& on_marked = {});

/// A row for each student, and a column of 1 or 0 for each goal.
[[nodiscard]] std::string to_csv(const Lesson& lesson, const std::vector<Marking>& markings);

} // namespace lathe::lessons
