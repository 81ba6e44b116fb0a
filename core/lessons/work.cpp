#include "work.hpp"

#include "catalog.hpp"
#include "progress.hpp"

#include <lathe/base/files.hpp>
#include <lathe/experiment/experiment_edit.hpp>
#include <lathe/source/token.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace lathe::lessons {
namespace fs = std::filesystem;
namespace {

/// In a teacher's lesson's home, a link to its folder.
constexpr const char* origin_link = "lesson";
constexpr const char* solution_suffix = "-solution";

/// The value in the first #define of a name.
std::optional<Token> defined_value(std::string_view source, const std::string& name) {
    for (const Token& token : tokenize(source)) {
        const auto words = token.kind == TokenKind::directive ? directive_tokens(token) : std::vector<Token>();
        if (words.size() > 2 && words[0].is("define") && words[1].is(name)) {
            return Token{words[2].kind, text_between(words[2], words.back()), token.line};
        }
    }
    return std::nullopt;
}

fs::path write_project(const Project& project, const fs::path& directory, bool replace) {
    const auto put = [&](const fs::path& name, const std::string& contents) {
        if (std::error_code unreadable; replace || !fs::exists(directory / name, unreadable)) {
            write_file(directory / name, {contents});
        }
    };
    for (const auto& file : project.unsaved) {
        put(file.first, file.second);
    }
    put(project.path.filename(), project.text);
    return directory / project.path.filename();
}

void remember_origin(const fs::path& folder) {
    if (const fs::path whole = fs::weakly_canonical(folder); whole.parent_path() != shipped_directory()) {
        std::error_code present; // The home is named after the folder, so a link that is there already is right.
        fs::create_directories(home_of(whole), present);
        fs::create_directory_symlink(whole, home_of(whole) / origin_link, present);
    }
}

/// An empty file that exists while OpenCL is the language that was open last.
fs::path opencl_mark() {
    return homes_directory() / ".opencl";
}

} // namespace

Project project_for(const Lesson& lesson, Language language, const std::string& source) {
    const std::string name = lesson.source_name(language);
    // With the starter's text, so that the headers which it includes come along.
    Project own{lesson.folder / experiment_file, lesson.experiment, {{name, lesson.edition(language).starter}}};
    const Experiment experiment = own.parse();
    for (const Step& step : experiment.steps) {
        for (const Step* table : step.with_overrides()) {
            if (names_starter(table->keys)) {
                own.text = set_value(own.text, table->keys.source->path, toml_string(name));
            }
        }
    }
    Project project{lesson.folder / ".graded" / (lesson.name + std::string(experiment_suffix)),
                    set_value(own.text, {"title"}, toml_string(lesson.title))};
    const Bundle bundle = own.bundle();
    project.unsaved = bundle.sources;
    for (const auto& file : bundle.data) {
        project.unsaved[file.first] = file.second.text();
    }
    for (const auto& file : project.unsaved) {
        if (file.first.starts_with("../") || file.first.starts_with('/')) {
            throw Error(ErrorCategory::input,
                        fmt::format("{} uses {}, which is outside the lesson's folder", own.path.string(), file.first));
        }
    }
    project.unsaved[name] = source;
    return project;
}

std::map<std::string, std::string> settings_in(const Lesson& lesson, std::string_view source) {
    std::map<std::string, std::string> values;
    for (const Setting& setting : lesson.settings) {
        const std::optional<Token> value = defined_value(source, setting.name);
        if (!value || std::ranges::count(setting.values, value->text) == 0) {
            throw ExperimentError(
                lesson.name, value ? value->line : 0,
                fmt::format("the file must #define {} as one of {}", setting.name, fmt::join(setting.values, ", ")));
        }
        values[setting.name] = value->text;
    }
    return values;
}

std::string with_setting(std::string source, const std::string& name, const std::string& value) {
    if (const std::optional<Token> old = defined_value(source, name)) {
        source.replace(static_cast<std::size_t>(old->text.data() - source.data()), old->text.size(), value);
    }
    return source;
}

fs::path copy_starter(const Lesson& lesson, Language language, const fs::path& directory) {
    return write_project(project_for(lesson, language, lesson.edition(language).starter), directory, false);
}

fs::path open_work(const Work& work) {
    const Lesson lesson = read_lesson(work.lesson);
    const Edition& edition = lesson.edition(work.language);
    const fs::path directory = home_of(lesson.folder) / key_of(work.language);
    remember_origin(lesson.folder);
    if (work.language == Language::opencl) {
        write_file(opencl_mark(), {}, Durability::cache);
    } else {
        std::error_code absent;
        fs::remove(opencl_mark(), absent);
    }
    if (!work.solution) {
        return copy_starter(lesson, work.language, directory);
    }
    if (edition.solution.empty()) {
        throw Error(ErrorCategory::input, "this lesson comes without its solution");
    }
    return write_project(project_for(lesson, work.language, edition.solution), directory.string() + solution_suffix,
                         true);
}

fs::path open_work(const std::vector<fs::path>& folders) {
    std::ranges::for_each(folders, remember_origin);
    const auto open = std::ranges::find_if(folders, [](const fs::path& one) { return !read_progress(one).passed(); });
    const Lesson lesson = read_lesson(open == folders.end() ? folders.at(0) : *open);
    std::error_code unreadable;
    const Edition& edition = fs::exists(opencl_mark(), unreadable) ? lesson.editions.back() : lesson.editions.front();
    return open_work(Work{lesson.folder, edition.language});
}

std::optional<Work> work_at(const fs::path& experiment) {
    const fs::path home = experiment.parent_path().parent_path();
    if (home.parent_path().lexically_normal() != homes_directory().lexically_normal()) {
        return std::nullopt;
    }
    std::vector<fs::path> folders = lessons_at(shipped_directory());
    std::error_code absent;
    if (const fs::path origin = fs::read_symlink(home / origin_link, absent); !absent && is_lesson(origin)) {
        folders = {origin};
    }
    const std::string copy = experiment.parent_path().filename();
    for (const fs::path& folder : folders) {
        for (const Language language : {Language::cuda, Language::opencl}) {
            if (home_of(folder).filename() == home.filename() && copy.starts_with(key_of(language))) {
                return Work{folder, language, copy.ends_with(solution_suffix)};
            }
        }
    }
    return std::nullopt;
}

std::vector<fs::path> opened_lessons() {
    std::vector<fs::path> folders;
    std::error_code absent;
    for (const fs::directory_entry& home : fs::directory_iterator(homes_directory(), absent)) {
        if (fs::path origin = fs::read_symlink(home.path() / origin_link, absent); !absent && is_lesson(origin)) {
            folders.push_back(std::move(origin));
        }
    }
    std::ranges::sort(folders,
                      [](const fs::path& a, const fs::path& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
    return folders;
}

} // namespace lathe::lessons
