// A student's source with the lesson's experiment around it: in memory to be graded, and on the disk to be worked on.
#pragma once

#include "lesson.hpp"

#include <lathe/experiment/project.hpp>

namespace lathe::lessons {

/// The lesson's own experiment, with `source` in the starter's place. Every file is in Project::unsaved, and its
/// folder does not exist, so the source reaches none of the lesson's other files.
[[nodiscard]] Project project_for(const Lesson& lesson, Language language, const std::string& source);

/// The values of the lesson's settings. Throws an ExperimentError for one that is absent or not allowed.
[[nodiscard]] std::map<std::string, std::string> settings_in(const Lesson& lesson, std::string_view source);
/// The source with another value in a setting's #define.
[[nodiscard]] std::string with_setting(std::string source, const std::string& name, const std::string& value);

/// Writes the starter, the experiment and its files into `directory`, and gives the experiment's path. Files that are
/// there already stay as they are.
std::filesystem::path copy_starter(const Lesson& lesson, Language language, const std::filesystem::path& directory);

/// One of the copies that Lathe keeps for the user.
struct Work {
    std::filesystem::path lesson; ///< Its folder.
    Language language = Language::cuda;
    bool solution = false; ///< Whether it is a copy of the solution, and not the student's own.
};

/// Makes the copy if it is not there yet, and gives its experiment's path.
[[nodiscard]] std::filesystem::path open_work(const Work& work);
/// The same for the first of these lessons that is not passed, in the language that was open last.
[[nodiscard]] std::filesystem::path open_work(const std::vector<std::filesystem::path>& folders);
/// The reverse. Nothing for any other path, or when the lesson is gone.
[[nodiscard]] std::optional<Work> work_at(const std::filesystem::path& experiment);
/// The folders of the teachers' lessons that were opened and are still there.
[[nodiscard]] std::vector<std::filesystem::path> opened_lessons();

} // namespace lathe::lessons
