#include "progress.hpp"

#include "catalog.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/file_lock.hpp>
#include <lathe/experiment/toml_field.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lathe::lessons {
namespace fs = std::filesystem;
namespace {

constexpr const char* progress_file = "progress.toml";

std::size_t number(const TomlField& table, std::string_view key) {
    const std::optional<TomlField> field = table.find(key);
    if (!field) {
        table.fail(fmt::format("'{}' is missing", key));
    }
    return static_cast<std::size_t>(field->natural_number());
}

/// Throws a storage Error for a newer file, and an input Error for a damaged one.
LessonProgress parse(const std::string& file) {
    LessonProgress progress;
    if (std::error_code unreadable; !fs::exists(file, unreadable)) {
        return progress;
    }
    const TomlDocument document = parse_toml(read_text(file), file);
    const TomlField root(document.root, file);
    if (number(root, "format") > progress_format) {
        throw Error(ErrorCategory::storage, file + " is from a newer Lathe, and was left as it is");
    }
    progress.hints = number(root, "hints");
    for (const Language language : {Language::cuda, Language::opencl}) {
        if (const std::optional<TomlField> score = root.find(key_of(language))) {
            progress.best[language] = {number(*score, "met"), number(*score, "goals")};
        }
    }
    return progress;
}

std::string serialize(const LessonProgress& progress) {
    std::string text = fmt::format("format = {}\nhints = {}\n", progress_format, progress.hints);
    for (const auto& [language, score] : progress.best) {
        text += fmt::format("{} = {{ met = {}, goals = {} }}\n", key_of(language), score.met, score.goals);
    }
    return text;
}

} // namespace

bool LessonProgress::passed() const {
    return std::ranges::any_of(best, [](const auto& entry) { return entry.second.passed(); });
}

void LessonProgress::record(Language language, Score score) {
    if (Score& kept = best[language]; score.goals != kept.goals || score.met > kept.met) {
        kept = score;
    }
}

std::string LessonProgress::in_words() const {
    std::string text;
    for (const Language language : {Language::cuda, Language::opencl}) {
        if (const auto found = best.find(language); found != best.end()) {
            const Score& score = found->second;
            text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name_of(language),
                                score.passed() ? "done" : fmt::format("{} of {}", score.met, score.goals));
        }
    }
    return text;
}

fs::path homes_directory() {
    return data_directory() / "lessons";
}

fs::path home_of(const fs::path& folder) {
    const fs::path whole = fs::weakly_canonical(folder);
    const bool shipped = whole.parent_path() == shipped_directory();
    return homes_directory() / (lesson_name(whole) + (shipped ? "" : "-" + content_id(whole.string()).substr(0, 8)));
}

LessonProgress read_progress(const fs::path& folder) {
    try {
        return parse(home_of(folder) / progress_file);
    } catch (const Error& error) {
        return {.trouble = error.within("the progress in this lesson cannot be read").what()};
    }
}

LessonProgress change_progress(const fs::path& folder, const std::function<void(LessonProgress&)>& change) {
    const fs::path home = home_of(folder);
    const fs::path file = home / progress_file;
    const Descriptor lock = lock_file(home / "lock");
    LessonProgress progress;
    try {
        progress = parse(file);
    } catch (const Error& error) {
        if (error.category() == ErrorCategory::storage) {
            throw;
        }
        std::error_code ignored; // Whatever stands in the way stops the write too, which says so.
        fs::rename(file, file.string() + ".damaged", ignored);
        progress.trouble =
            fmt::format("the progress in this lesson was damaged, and is set aside as {}.damaged", file.string());
    }
    change(progress);
    write_file(file, {serialize(progress)});
    return progress;
}

} // namespace lathe::lessons
