#include "submissions.hpp"

#include <lathe/base/csv_text.hpp>
#include <lathe/base/text.hpp>
#include <lathe/source/token.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>

namespace lathe::lessons {
namespace fs = std::filesystem;
namespace {

std::string lower_extension(const fs::path& file) {
    return lower_case(file.extension().string());
}

/// Editors and upload forms add ".txt".
fs::path without_txt(const fs::path& file) {
    return lower_extension(file) == ".txt" && file.stem().has_extension() ? file.stem() : file.filename();
}

std::optional<Language> language_by_name(const fs::path& file) {
    const std::string extension = lower_extension(without_txt(file));
    return extension == ".cu"   ? std::optional(Language::cuda)
           : extension == ".cl" ? std::optional(Language::opencl)
                                : std::nullopt;
}

bool is_litter(const fs::path& path) {
    const std::string name = path.filename();
    return name.starts_with('.') || name == "__MACOSX" || name == "Thumbs.db" || name == "desktop.ini";
}

void offer(Submission& submission, const fs::directory_entry& entry) {
    const std::string name = entry.path().filename();
    const std::string extension = lower_extension(name);
    if (std::error_code unreadable; entry.is_symlink(unreadable)) {
        submission.lack = name + " is a link, which is not followed";
    } else if (language_by_name(name)) {
        submission.files.push_back(entry.path());
    } else if (extension == ".zip" || extension == ".gz" || extension == ".tar" || extension == ".rar" ||
               extension == ".7z" || extension == ".tgz") {
        submission.lack = name + " must be unpacked first";
    }
}

void search(Submission& submission, const fs::path& folder) {
    std::error_code error;
    std::size_t seen = 0;
    for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
        if (++seen > max_submission_entries) {
            submission.lack = fmt::format("only its first {} entries were searched", max_submission_entries);
            return;
        }
        std::error_code unreadable;
        if (is_litter(entry->path()) || entry.depth() + 1 >= max_submission_depth) {
            entry.disable_recursion_pending();
        }
        if (!is_litter(entry->path()) && !fs::is_directory(entry->symlink_status(unreadable))) {
            offer(submission, *entry);
        }
    }
    if (error) {
        submission.lack = "the folder cannot be read: " + error.message();
    }
}

struct Attempt {
    fs::path file;
    std::string text;
    std::string fault; ///< Why it could not be read.
};

bool is_same_code(std::string_view left, std::string_view right) {
    return !right.empty() && std::ranges::equal(tokenize(left), tokenize(right), {}, &Token::text, &Token::text);
}

bool is_starter(const Lesson& lesson, const Attempt& attempt) {
    return std::ranges::any_of(lesson.editions,
                               [&](const Edition& own) { return is_same_code(attempt.text, own.starter); });
}

/// A student's folder may hold the answers to other lessons too, and the starter beside the answer.
std::vector<Attempt> attempts_of(const Lesson& lesson, const Submission& submission) {
    std::string kernel;
    for (const Step& step : parse_experiment(lesson.experiment, {}).steps) {
        if (names_starter(step.keys) && step.keys.kernel) {
            kernel = step.keys.kernel->value.substr(0, step.keys.kernel->value.find('<'));
        }
    }
    std::vector<Attempt> best;
    int best_rank = 0;
    for (const fs::path& file : submission.files) {
        Attempt attempt{file};
        try {
            attempt.text = read_text(file);
        } catch (const Error& error) {
            attempt.fault = error.what();
        }
        const bool fits = kernel.empty() || std::ranges::count(tokenize(attempt.text), kernel, &Token::text) > 0;
        const int rank = !fits ? 0 : is_starter(lesson, attempt) ? 1 : 2;
        if (rank > best_rank) {
            best.clear();
            best_rank = rank;
        }
        if (rank == best_rank && best.size() < max_attempts) {
            best.push_back(std::move(attempt));
        }
    }
    return best;
}

void remark(Marking& marking, const std::string& text) {
    marking.note += marking.note.empty() ? text : "; " + text;
}

Marking mark_attempt(const Lesson& lesson, const Attempt& attempt, std::chrono::duration<double> launch_limit) {
    Marking marking{.file = attempt.file, .language = language_by_name(attempt.file)};
    const Edition* edition = lesson.find(*marking.language);
    try {
        marking.grade = !attempt.fault.empty() ? refusal(lesson, attempt.fault)
                        : edition == nullptr   ? refusal(lesson, "the lesson is not in " + name_of(*marking.language))
                        : tokenize(attempt.text).empty() ? refusal(lesson, "the file is empty")
                                                         : grade(lesson, *marking.language, attempt.text, launch_limit);
    } catch (const std::exception& error) {
        marking.grade = refusal(lesson, error.what());
        marking.unavailable = true;
    }
    if (const GoalResult* missed = marking.grade.first_missed()) {
        remark(marking, missed->line > 0 ? fmt::format("line {}: {}", missed->line, missed->message) : missed->message);
    }
    if (is_starter(lesson, attempt)) {
        remark(marking, "the code is the starter's");
    } else if (edition != nullptr && lesson.settings.empty() && is_same_code(attempt.text, edition->solution)) {
        remark(marking, "the code is the same as the lesson's solution");
    }
    return marking;
}

} // namespace

std::vector<Submission> find_submissions(const fs::path& path, const fs::path& ignored) {
    std::error_code error;
    if (fs::is_regular_file(path, error)) {
        if (!language_by_name(path)) {
            throw Error(ErrorCategory::input, path.string() + " is neither a .cu nor a .cl file, nor a folder of them");
        }
        return {{without_txt(path).stem(), {path}}};
    }
    std::map<std::string, Submission> by_student;
    for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
        std::error_code unreadable;
        if (is_litter(entry.path()) || fs::equivalent(entry.path(), ignored, unreadable)) {
            continue;
        }
        if (fs::is_directory(entry.symlink_status(unreadable))) {
            search(by_student[entry.path().filename()], entry.path());
        } else {
            offer(by_student[without_txt(entry.path()).stem()], entry);
        }
    }
    if (error || by_student.empty()) {
        throw Error(ErrorCategory::input, fmt::format("there are no submissions in {}{}", path.string(),
                                                      error ? ": " + error.message() : ""));
    }
    std::vector<Submission> submissions;
    submissions.reserve(by_student.size());
    for (auto& [student, submission] : by_student) {
        submission.student = student;
        std::ranges::sort(submission.files);
        submissions.push_back(std::move(submission));
    }
    return submissions;
}

std::string Marking::result() const {
    if (file.empty() || unavailable) {
        return unavailable ? "not_graded" : "missing";
    }
    return std::string(grade.status == Status::correct ? "passed"
                       : grade.status == Status::wrong ? "failed"
                                                       : to_string(grade.status));
}

Marking mark(const Lesson& lesson, const Submission& submission, std::chrono::duration<double> launch_limit) {
    const std::string lack = submission.lack.empty() ? "there is no .cu or .cl file" : submission.lack;
    Marking best{.grade = refusal(lesson, lack), .note = lack};
    const std::vector<Attempt> attempts = attempts_of(lesson, submission);
    bool incomplete = false;
    for (const Attempt& attempt : attempts) {
        Marking marking = mark_attempt(lesson, attempt, launch_limit);
        incomplete = incomplete || marking.unavailable;
        if (best.file.empty() || marking.grade.score().met > best.grade.score().met) {
            best = std::move(marking);
        }
        if (best.grade.score().passed()) {
            break;
        }
    }
    if (submission.files.size() > 1) {
        remark(best, fmt::format("chosen from {} files", submission.files.size()));
    }
    if (incomplete && !best.unavailable && !best.grade.score().passed()) {
        remark(best, "another could not be graded on this machine");
    }
    best.student = submission.student;
    return best;
}

std::vector<Marking> mark_all(const Lesson& lesson, const std::vector<Submission>& submissions,
                              std::chrono::duration<double> launch_limit, std::size_t jobs,
                              const std::function<void(const Marking&)>& on_marked) {
    std::vector<Marking> markings(submissions.size());
    std::atomic<std::size_t> next = 0;
    std::mutex telling;
    const auto work = [&] {
        for (std::size_t index = next++; index < submissions.size(); index = next++) {
            markings[index] = mark(lesson, submissions[index], launch_limit);
            if (const std::scoped_lock lock(telling); on_marked) {
                on_marked(markings[index]);
            }
        }
    };
    {
        std::vector<std::jthread> threads(std::min(std::max<std::size_t>(jobs, 1), submissions.size()));
        std::ranges::generate(threads, [&] { return std::jthread(work); });
    }
    return markings;
}

std::string to_csv(const Lesson& lesson, const std::vector<Marking>& markings) {
    std::string text = "student,result,goals_met,goals";
    for (const Goal& goal : lesson.goals) {
        text += fmt::format(",{}", csv_text(in_language(goal.title, lesson.editions.front().language)));
    }
    text += ",language,file,note\n";
    for (const Marking& marking : markings) {
        // A zero would pass for a mark.
        const auto cell = [&](std::size_t number) { return marking.unavailable ? "" : std::to_string(number); };
        text += fmt::format("{},{},{},{}", csv_text(marking.student), marking.result(), cell(marking.grade.score().met),
                            lesson.goals.size());
        for (const GoalResult& goal : marking.grade.goals) {
            text += fmt::format(",{}", cell(goal.outcome == Outcome::met ? 1 : 0));
        }
        text += fmt::format(",{},{},{}\n", marking.language ? key_of(*marking.language) : "",
                            csv_text(marking.file.string()), csv_text(marking.note));
    }
    return text;
}

} // namespace lathe::lessons
