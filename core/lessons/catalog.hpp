// Finds lessons: Lathe's own, and those in a teacher's folder.
#pragma once

#include "lesson.hpp"

namespace lathe::lessons {

[[nodiscard]] std::filesystem::path shipped_directory();

[[nodiscard]] bool is_lesson(const std::filesystem::path& folder);
/// The lessons that a path stands for, in the order of their folders' names: a lesson's folder, its lesson.toml, or a
/// folder of lessons. Empty for any other path.
[[nodiscard]] std::vector<std::filesystem::path> lessons_at(const std::filesystem::path& path);
/// The same, but also for the name or the number of one of Lathe's own. Throws an input Error instead of giving none.
[[nodiscard]] std::vector<std::filesystem::path> find_lessons(const std::string& name_or_path);
/// Throws an input Error unless that is one lesson.
[[nodiscard]] Lesson find_lesson(const std::string& name_or_path);

} // namespace lathe::lessons
