// A lesson's files, and what is kept for its student. Nothing here runs a kernel.
#include "support/errors.hpp"
#include "support/sandbox.hpp"
#include "support/text.hpp"

#include <lathe/lessons/catalog.hpp>
#include <lathe/lessons/progress.hpp>
#include <lathe/lessons/submissions.hpp>
#include <lathe/lessons/work.hpp>

#include <rapidcheck.h>

#include <algorithm>
#include <thread>

namespace lathe::lessons {
namespace {

namespace fs = std::filesystem;

class LessonFolder : public testing::Test {
protected:
    LessonFolder() { fs::copy(test::test_file("core/lessons/fixtures/format-1"), folder); }

    void edit(const std::string& file, const std::string& from, const std::string& to) const {
        std::string text = read_text(folder / file);
        write_file(folder / file, {text.replace(text.find(from), from.size(), to)});
    }
    /// The error that one edit leads to. The edit is then taken back.
    testing::AssertionResult refuses(const std::string& file, const std::string& from, const std::string& to,
                                     std::string_view part) const {
        const std::string before = read_text(folder / file);
        edit(file, from, to);
        testing::AssertionResult result = test::refuses([&] { static_cast<void>(read_lesson(folder)); }, part);
        write_file(folder / file, {before});
        return result;
    }
    [[nodiscard]] fs::path progress_file() const { return home_of(folder) / "progress.toml"; }

    ScratchDirectory scratch;
    fs::path folder = fs::canonical(scratch.path()) / "07-twice";
};

TEST_F(LessonFolder, Format1IsRead) {
    const Lesson lesson = read_lesson(folder);
    EXPECT_EQ(lesson.name, "twice");
    EXPECT_EQ(lesson.title, "Twice");
    EXPECT_EQ(lesson.hints.size(), 2U);
    ASSERT_EQ(lesson.goals.size(), 2U);
    EXPECT_EQ(to_string(lesson.goals[0].sizes.at(1)), "n = 1");
    EXPECT_EQ(lesson.goals[1].at_least, "1");
    EXPECT_EQ(lesson.settings.at(0).values, (std::vector<std::string>{"32", "64"}));
    EXPECT_REFUSED(lesson.edition(Language::opencl), "is not in OpenCL");
}

TEST_F(LessonFolder, FilesAsWindowsSavesThemAreTheSame) {
    const Lesson clean = read_lesson(folder);
    for (const fs::path& file : std::vector<fs::path>(fs::directory_iterator(folder), {})) {
        write_file(file, {test::as_windows_saves(read_text(file))});
    }
    const Lesson saved = read_lesson(folder);
    EXPECT_EQ(saved.text, clean.text);
    EXPECT_EQ(saved.experiment, clean.experiment);
    EXPECT_EQ(saved.editions[0].starter, clean.editions[0].starter);
}

TEST_F(LessonFolder, MistakesAreNamedWithTheirLine) {
    const std::string toml = "lesson.toml";
    EXPECT_TRUE(refuses(toml, "format = 1", "format = 2", "lesson.toml:1: the lesson has format 2"));
    EXPECT_TRUE(refuses(toml, "hints", "hint", "lesson.toml:4: unknown key 'hint' at the top level; did you mean"));
    EXPECT_TRUE(refuses(toml, "\"BLOCK\"", "\"BLOK\"", ":5: the experiment has no parameter 'BLOK'"));
    EXPECT_TRUE(refuses(toml, "\"correct\"", "\"fast\"", ":8: there is no kind of goal 'fast'"));
    EXPECT_TRUE(refuses(toml, "\"correct\"", "\"safe\"", "needs a [[goal]] of the kind 'correct'"));
    EXPECT_TRUE(refuses(toml, "{ n = 1 }", "{ m = 1 }", ":10: the experiment has no size 'm'"));
    EXPECT_TRUE(refuses(toml, "advice", "unit", ":11: 'unit' belongs to a goal of the kind 'count'"));
    EXPECT_TRUE(refuses(toml, "x.reads", "x.read", ":16: there is no count, size or parameter 'x.read'; did you"));
    EXPECT_TRUE(refuses(toml, "x.reads / n", "x.reads /", "lesson.toml:16: "));
    EXPECT_TRUE(refuses(toml, "at_least = 1", "at_least = [1]", ":17: 'at_least' must be a number"));
    EXPECT_TRUE(refuses(toml, "at_least = 1\nat_most = \"1\"", "", "needs 'at_most' or 'at_least'"));
    const std::string experiment = "experiment.lathe.toml";
    EXPECT_TRUE(refuses(experiment, "starter.cu", "solution.cu", "experiment.lathe.toml:13: no step has the source"));
    EXPECT_TRUE(refuses(experiment, "[[check]]\ntensor = \"y\"\nequals = \"2 * x\"", "", "so any kernel would pass"));
    fs::remove(folder / "starter.cu");
    EXPECT_REFUSED(read_lesson(folder), "neither starter.cu nor starter.cl");
}

TEST_F(LessonFolder, ADamagedLessonIsReadOrRefused) {
    const std::string whole = read_text(folder / "lesson.toml");
    EXPECT_TRUE(rc::check([&] {
        std::string text = whole;
        text.replace(*rc::gen::inRange<std::size_t>(0, whole.size()), *rc::gen::inRange<std::size_t>(0, 12),
                     *rc::gen::element<std::string>("", "[", "\"", "\n", "=", "{}", "1.5", "true", "\xff"));
        write_file(folder / "lesson.toml", {text}, Durability::cache);
        try {
            RC_ASSERT(!read_lesson(folder).goals.empty());
        } catch (const Error& error) {
            RC_ASSERT(test::contains(error.what(), "lesson.toml:"));
        }
    }));
}

TEST(LessonText, KeepsToOneLanguage) {
    const std::string text = "A {{block|work-group}}: {{1, 2}}\n```cuda\na\n```\n```opencl\nb\n```\n{{end";
    EXPECT_EQ(in_language(text, Language::cuda), "A block: {{1, 2}}\n```cuda\na\n```\n{{end");
    EXPECT_EQ(in_language(text, Language::opencl), "A work-group: {{1, 2}}\n```opencl\nb\n```\n{{end");
    EXPECT_TRUE(rc::check([](std::string plain) {
        std::erase(plain, '|');
        std::erase(plain, '`');
        RC_ASSERT(in_language(plain, Language::opencl) == plain);
    }));
}

TEST_F(LessonFolder, SettingsAreTheSourcesDefines) {
    const Lesson lesson = read_lesson(folder);
    const std::string source = with_setting("// #define BLOCK 1\n#define BLOCK 32 // threads\n", "BLOCK", "64");
    EXPECT_EQ(source, "// #define BLOCK 1\n#define BLOCK 64 // threads\n");
    EXPECT_EQ(settings_in(lesson, source).at("BLOCK"), "64");
    EXPECT_REFUSED(settings_in(lesson, "#define BLOCK 48\n"), "must #define BLOCK as one of 32, 64");
}

TEST_F(LessonFolder, WorkIsACopyThatIsNeverReplaced) {
    const fs::path experiment = open_work(lessons_at(scratch.path()));
    const fs::path source = experiment.parent_path() / "twice.cu";
    EXPECT_EQ(read_text(source), read_text(folder / "starter.cu"));
    write_file(source, {"mine"});
    const fs::path solution = open_work(Work{folder, Language::cuda, true});
    EXPECT_EQ(open_work(Work{folder}), experiment);
    EXPECT_EQ(read_text(source), "mine");
    EXPECT_EQ(work_at(experiment).value().lesson, folder);
    EXPECT_FALSE(work_at(experiment).value().solution);
    EXPECT_TRUE(work_at(solution).value().solution);
    EXPECT_FALSE(work_at(folder / "experiment.lathe.toml"));
    EXPECT_EQ(std::ranges::count(opened_lessons(), folder), 1);
    EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 5);
}

TEST_F(LessonFolder, ProgressKeepsTheBest) {
    write_file(progress_file(), {read_text(test::test_file("core/lessons/fixtures/progress-format-1.toml"))});
    EXPECT_EQ(read_progress(folder).hints, 2U);
    change_progress(folder, [](LessonProgress& progress) {
        progress.record(Language::cuda, {0, 3});
        progress.record(Language::opencl, {2, 3});
    });
    EXPECT_EQ(read_progress(folder).in_words(), "CUDA done, OpenCL 2 of 3");
}

TEST_F(LessonFolder, DamagedProgressIsSetAsideAndNewerIsLeft) {
    const auto ask = [](LessonProgress& progress) { ++progress.hints; };
    write_file(progress_file(), {"format = 1\nhin"});
    EXPECT_CONTAINS(read_progress(folder).trouble, "cannot be read");
    EXPECT_EQ(change_progress(folder, ask).hints, 1U);
    EXPECT_EQ(read_text(progress_file().string() + ".damaged"), "format = 1\nhin");

    write_file(progress_file(), {"format = 2\n"});
    EXPECT_CONTAINS(read_progress(folder).trouble, "newer Lathe");
    EXPECT_REFUSED(change_progress(folder, ask), "newer Lathe");
    EXPECT_EQ(read_text(progress_file()), "format = 2\n");
}

TEST_F(LessonFolder, TwoWritersLoseNoProgress) {
    const auto ask_often = [&] {
        for (int time = 0; time < 20; ++time) {
            change_progress(folder, [](LessonProgress& progress) { ++progress.hints; });
        }
    };
    std::thread other(ask_often);
    ask_often();
    other.join();
    EXPECT_EQ(read_progress(folder).hints, 40U);
}

TEST(Catalog, FindsLessonsByNameAndNumber) {
    EXPECT_EQ(find_lesson("scan").folder, find_lesson("11").folder);
    EXPECT_REFUSED(find_lesson("coalesing"), "did you mean 'coalescing'?");
    EXPECT_REFUSED(find_lesson(shipped_directory()), "holds 14 lessons");
}

TEST(Submissions, AreFoundAsTheyCome) {
    const ScratchDirectory scratch;
    for (const char* file : {"ann.cu", "ann.cl", "B. Bo.CU.txt", "cy/week 1/src/a.cl", "cy/.git/b.cl", "di.zip",
                             ".DS_Store", "__MACOSX/._ann.cu", "grades.csv", "ed/notes.pdf"}) {
        write_file(scratch.path() / file, {""}, Durability::cache);
    }
    fs::create_symlink(scratch.path() / "ann.cu", scratch.path() / "flo.cu");
    std::vector<std::string> found;
    for (const Submission& one : find_submissions(scratch.path(), scratch.path() / "grades.csv")) {
        found.push_back(one.student + " " + std::to_string(one.files.size()) + one.lack);
    }
    EXPECT_EQ(found, (std::vector<std::string>{"B. Bo 1", "ann 2", "cy 1", "di 0di.zip must be unpacked first", "ed 0",
                                               "flo 0flo.cu is a link, which is not followed"}));
    EXPECT_REFUSED(find_submissions(scratch.path() / "absent"), "No such file");
}

} // namespace
} // namespace lathe::lessons
