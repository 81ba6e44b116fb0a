#include "catalog.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/suggestion.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace lathe::lessons {
namespace fs = std::filesystem;

fs::path shipped_directory() {
    return fs::weakly_canonical(shared_directory() / "lessons");
}

bool is_lesson(const fs::path& folder) {
    std::error_code unreadable;
    return fs::exists(folder / lesson_file, unreadable);
}

std::vector<fs::path> lessons_at(const fs::path& path) {
    const fs::path folder = path.filename() == lesson_file ? fs::absolute(path).parent_path() : path;
    if (is_lesson(folder)) {
        return {folder};
    }
    std::vector<fs::path> found;
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
        if (is_lesson(entry.path())) {
            found.push_back(entry.path());
        }
    }
    // So that 10-scan follows 9-sums.
    std::ranges::sort(found, [](const fs::path& a, const fs::path& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
    return found;
}

std::vector<fs::path> find_lessons(const std::string& name_or_path) {
    if (std::vector<fs::path> found = lessons_at(name_or_path); !found.empty()) {
        return found;
    }
    std::vector<std::string> names;
    for (const fs::path& folder : lessons_at(shipped_directory())) {
        names.push_back(lesson_name(folder));
        if (name_or_path == names.back() || name_or_path == std::to_string(names.size()) ||
            name_or_path == folder.filename()) {
            return {folder};
        }
    }
    if (std::error_code unreadable; fs::exists(name_or_path, unreadable)) {
        throw Error(ErrorCategory::input,
                    fmt::format("{} is no lesson: a lesson is a folder with a {}", name_or_path, lesson_file));
    }
    throw Error(ErrorCategory::input,
                fmt::format("there is no lesson '{}'{}", name_or_path, suggestion(name_or_path, names)));
}

Lesson find_lesson(const std::string& name_or_path) {
    const std::vector<fs::path> found = find_lessons(name_or_path);
    if (found.size() > 1) {
        throw Error(ErrorCategory::input, fmt::format("{} holds {} lessons; name one, such as {}", name_or_path,
                                                      found.size(), found.front().string()));
    }
    return read_lesson(found.front());
}

} // namespace lathe::lessons
