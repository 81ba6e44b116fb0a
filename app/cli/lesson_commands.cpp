// lathe lessons, for a student and for a lesson's author, and lathe grade, for a teacher.
#include "json_output.hpp"
#include "syntax.hpp"
#include "text_output.hpp"

#include <lathe/base/files.hpp>
#include <lathe/base/units.hpp>
#include <lathe/lessons/catalog.hpp>
#include <lathe/lessons/submissions.hpp>
#include <lathe/lessons/work.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <thread>

namespace lathe::cli {
namespace {

namespace fs = std::filesystem;
using namespace lessons;

struct LessonOptions {
    std::string language;
    std::string copy_directory;
    std::string checked_file;
    std::uint64_t hints = 0;
    bool solution = false;
    bool verify = false;
};

struct GradeOptions {
    std::string submissions;
    std::string out;
    std::uint64_t jobs = 0;
};

Json json_of(const Lesson& lesson, const Marking& marking) {
    const Language language = marking.language.value_or(lesson.editions.front().language);
    Json goals = Json::array();
    for (std::size_t index = 0; index < lesson.goals.size(); ++index) {
        const GoalResult& goal = marking.grade.goals[index];
        goals.push_back({{"title", in_language(lesson.goals[index].title, language)},
                         {"outcome", to_string(goal.outcome)},
                         {"message", goal.message},
                         {"line", goal.line},
                         {"count", goal.count ? Json(*goal.count) : Json()}});
    }
    return {{"student", marking.student},
            {"result", marking.result()},
            {"goals_met", marking.grade.score().met},
            {"language", marking.language ? Json(key_of(language)) : Json()},
            {"file", marking.file.string()},
            {"note", marking.note},
            {"goals", std::move(goals)}};
}

void print_goals(const Lesson& lesson, const Marking& marking) {
    for (std::size_t index = 0; index < lesson.goals.size(); ++index) {
        const GoalResult& result = marking.grade.goals[index];
        const Goal& goal = lesson.goals[index];
        fmt::print("{:<8} {}\n", to_string(result.outcome), in_language(goal.title, *marking.language));
        if (!result.message.empty()) {
            const std::string place = result.line > 0 ? fmt::format("{}:{}: ", marking.file.string(), result.line) : "";
            fmt::print("         {}\n", printable(place + result.message));
        }
        if (result.outcome == Outcome::missed && !goal.advice.empty() && marking.grade.status == Status::wrong) {
            fmt::print("         {}\n", in_language(goal.advice, *marking.language));
        }
    }
    const Score score = marking.grade.score();
    fmt::print("\n{}: {} of {} met\n", score.passed() ? "Passed" : "Not yet", score.met,
               format_count(score.goals, "goal"));
}

void print_trouble(const LessonProgress& progress) {
    if (!progress.trouble.empty()) {
        fmt::print(stderr, "lathe: {}\n", progress.trouble);
    }
}

int list(const std::vector<fs::path>& folders, const Options& options) {
    Json entries = Json::array();
    std::vector<std::vector<std::string>> rows{{"", "NAME", "TITLE", "PROGRESS"}};
    for (const fs::path& folder : folders) {
        const Lesson lesson = read_lesson(folder);
        const LessonProgress progress = read_progress(folder);
        print_trouble(progress);
        Json scores = Json::object();
        for (const Edition& edition : lesson.editions) {
            const auto score = progress.best.find(edition.language);
            scores[key_of(edition.language)] = score == progress.best.end() ? 0 : score->second.met;
        }
        entries.push_back({{"name", lesson.name},
                           {"title", lesson.title},
                           {"summary", lesson.summary},
                           {"folder", lesson.folder.string()},
                           {"goals", lesson.goals.size()},
                           {"goals_met", std::move(scores)},
                           {"passed", progress.passed()}});
        rows.push_back({std::to_string(rows.size()), lesson.name, lesson.title, progress.in_words()});
    }
    if (options.json) {
        print_object({{"lessons", std::move(entries)}});
        return 0;
    }
    print_table(rows);
    fmt::print("\n'lathe lessons {}' shows one, and with --copy DIR gives its starter.\n",
               options.subject.empty() ? "NAME" : "FOLDER");
    return 0;
}

int show(const Lesson& lesson, Language language, const Options& options, const LessonOptions& own) {
    const std::string& solution = lesson.edition(language).solution;
    if (own.solution && solution.empty()) {
        throw Error(ErrorCategory::input, "this lesson comes without its solution");
    }
    std::string text = fmt::format("# {}\n\n{}\n## Goals\n\n", lesson.title, lesson.text);
    for (const Goal& goal : lesson.goals) {
        text += fmt::format("- {}\n", goal.title);
    }
    if (own.hints > 0) {
        text = lesson.hints.empty() ? "This lesson has no hints.\n" : "";
        for (std::size_t index = 0; index < std::min<std::size_t>(own.hints, lesson.hints.size()); ++index) {
            text += fmt::format("Hint {} of {}: {}\n", index + 1, lesson.hints.size(), lesson.hints[index]);
        }
    }
    text = own.solution ? solution : in_language(text, language);
    if (options.json) {
        print_object({{"name", lesson.name}, {"language", key_of(language)}, {"text", text}});
    } else {
        fmt::print("{}", text);
    }
    return 0;
}

int copy(const Lesson& lesson, Language language, const Options& options, const fs::path& directory) {
    // A folder for each language, since both copies have an experiment of the same name.
    const fs::path source = directory / lesson.source_name(language);
    const fs::path other =
        directory / lesson.source_name(language == Language::cuda ? Language::opencl : Language::cuda);
    for (const fs::path& file : {source, other}) {
        if (std::error_code unreadable; fs::exists(file, unreadable)) {
            throw Error(ErrorCategory::input, file.string() + " exists already; copy into another folder");
        }
    }
    const fs::path experiment = copy_starter(lesson, language, directory);
    if (options.json) {
        print_object({{"source", source.string()}, {"experiment", experiment.string()}});
    } else {
        fmt::print("Edit {0}, and then:\n  lathe lessons {1} --check {0}\n  lathe inspect {2}{3}\n", source.string(),
                   options.subject, experiment.string(),
                   lesson.settings.empty() ? "" : fmt::format(" --set {}=VALUE", lesson.settings.front().name));
    }
    return 0;
}

int report_one(const Lesson& lesson, const Marking& marking, const Options& options) {
    if (marking.unavailable) {
        throw Error(ErrorCategory::framework, marking.note);
    }
    if (options.json) {
        print_object({{"lesson", lesson.name}, {"submissions", Json::array({json_of(lesson, marking)})}});
    } else {
        print_goals(lesson, marking);
    }
    return exit_status({.status = marking.grade.status});
}

int check(const Lesson& lesson, const Options& options, const fs::path& file) {
    static_cast<void>(read_text(file));
    const Marking marking = mark(lesson, find_submissions(file).front(), options.timeouts().launch);
    const int status = report_one(lesson, marking, options);
    try {
        print_trouble(change_progress(
            lesson.folder, [&](LessonProgress& all) { all.record(*marking.language, marking.grade.score()); }));
    } catch (const Error& error) {
        fmt::print(stderr, "lathe: this progress is not kept: {}\n", error.what());
    }
    return status;
}

int verify(const std::vector<fs::path>& folders, const Options& options, const LessonOptions& own) {
    Json entries = Json::array();
    bool sound = true;
    const auto try_one = [&](const Lesson& lesson, Language language, const std::string& source, bool should_pass) {
        const Grade result = grade(lesson, language, source, options.timeouts().launch);
        const bool as_meant = result.score().passed() == should_pass;
        const std::string file = (should_pass ? "solution" : "starter") + extension_of(language);
        const std::string why = result.first_missed() != nullptr ? result.first_missed()->message : "";
        sound = sound && as_meant;
        entries.push_back(
            {{"lesson", lesson.name}, {"file", file}, {"passed", result.score().passed()}, {"message", why}});
        if (!options.json) {
            fmt::print("{:<5} {}/{} {}\n", as_meant ? "ok" : "FAULT", lesson.name, file,
                       why.empty() ? "passes" : "fails: " + why);
            std::fflush(stdout);
        }
    };
    for (const fs::path& folder : folders) {
        const Lesson lesson = read_lesson(folder);
        for (const Edition& edition : lesson.editions) {
            if (own.language.empty() || parse_language(own.language) == edition.language) {
                try_one(lesson, edition.language, edition.starter, false);
                if (!edition.solution.empty()) {
                    try_one(lesson, edition.language, edition.solution, true);
                }
            }
        }
    }
    if (options.json) {
        print_object({{"sound", sound}, {"files", std::move(entries)}});
    }
    return sound ? 0 : 1;
}

int lessons_command(const Options& options, const LessonOptions& own) {
    const std::array asked{!own.copy_directory.empty(), !own.checked_file.empty(), own.hints > 0, own.solution,
                           own.verify};
    const auto tasks = std::ranges::count(asked, true);
    if (tasks > 1) {
        throw Error(ErrorCategory::input, "give only one of --copy, --check, --hints, --solution and --verify");
    }
    const auto folders = options.subject.empty() ? lessons_at(shipped_directory()) : find_lessons(options.subject);
    if (own.verify) {
        return verify(folders, options, own);
    }
    if (tasks == 0 && folders.size() != 1) {
        return list(folders, options);
    }
    if (options.subject.empty()) {
        throw Error(ErrorCategory::input, "name a lesson; 'lathe lessons' lists them");
    }
    const Lesson lesson = find_lesson(options.subject);
    const Language language = own.language.empty() ? lesson.editions.front().language : parse_language(own.language);
    return !own.checked_file.empty()     ? check(lesson, options, own.checked_file)
           : !own.copy_directory.empty() ? copy(lesson, language, options, own.copy_directory)
                                         : show(lesson, language, options, own);
}

int grade_command(const Options& options, const GradeOptions& own) {
    const Lesson lesson = find_lesson(options.subject);
    if (!own.out.empty() && language_of(own.out)) {
        throw Error(ErrorCategory::input, "--out names the CSV file to write, and " + own.out + " is a kernel");
    }
    const std::vector<Submission> submissions = find_submissions(own.submissions, own.out);
    const bool alone = fs::is_regular_file(own.submissions);
    const std::size_t jobs = own.jobs > 0 ? own.jobs : std::clamp(std::thread::hardware_concurrency() / 2, 1U, 8U);
    std::size_t done = 0;
    const auto tell = [&](const Marking& marking) {
        if (!alone && !options.json) {
            fmt::print(stderr, "[{}/{}] {}\n", ++done, submissions.size(), printable(marking.student));
        }
    };
    const auto markings = mark_all(lesson, submissions, options.timeouts().launch, jobs, tell);
    const auto write = [&] {
        if (!own.out.empty()) {
            write_file(own.out, {to_csv(lesson, markings)});
        }
    };
    if (alone) {
        return write_and_print(options, write, [&] { return report_one(lesson, markings.front(), options); });
    }
    Json entries = Json::array();
    std::vector<std::vector<std::string>> rows{{"STUDENT", "RESULT", "GOALS", "NOTE"}};
    for (const Marking& marking : markings) {
        entries.push_back(json_of(lesson, marking));
        rows.push_back({printable(marking.student), marking.result(),
                        fmt::format("{} of {}", marking.grade.score().met, lesson.goals.size()),
                        printable(marking.note)});
    }
    return write_and_print(options, write, [&] {
        if (options.json) {
            print_object({{"lesson", lesson.name}, {"submissions", entries}});
        } else {
            print_table(rows);
            fmt::print("\n{} of {} passed\n",
                       std::ranges::count_if(markings, [](const Marking& one) { return one.grade.score().passed(); }),
                       markings.size());
        }
        return std::ranges::any_of(markings, &Marking::unavailable) ? 3 : 0;
    });
}

} // namespace

Command declare_lessons(Syntax& syntax) {
    const auto own = std::make_shared<LessonOptions>();
    syntax.subject("LESSON", "A lesson's name, number or folder, or a folder of lessons", Syntax::Need::optional);
    syntax.option("--language", own->language, "L", "cuda, the default, or opencl");
    syntax.option("--copy", own->copy_directory, "DIR", "Write the starter and its experiment there");
    syntax.option("--check", own->checked_file, "FILE", "Judge your file by the goals, and keep your progress");
    syntax.option("--hints", own->hints, "N", "Show the first N hints");
    syntax.flag("--solution", own->solution, "Print the solution");
    syntax.flag("--verify", own->verify, "Make sure that each starter fails and each solution passes");
    syntax.timeout();
    return [own](const Options& options) { return lessons_command(options, *own); };
}

Command declare_grade(Syntax& syntax) {
    const auto own = std::make_shared<GradeOptions>();
    syntax.subject("LESSON", "A lesson's name, number or folder");
    syntax.argument("SUBMISSIONS", own->submissions, "A folder with a file or a folder for each student, or one file");
    syntax.option("--out", own->out, "FILE", "Write the grades as CSV");
    syntax.option("--jobs", own->jobs, "N", "How many to grade at once; by default one for every two cores");
    syntax.timeout();
    return [own](const Options& options) { return grade_command(options, *own); };
}

} // namespace lathe::cli
