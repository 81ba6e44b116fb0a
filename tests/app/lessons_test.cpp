// lathe lessons and lathe grade.
#include "command_line.hpp"

namespace lathe {
namespace {

class LessonCommands : public CommandLine {
protected:
    /// A right answer to the fixture, with one change.
    std::string answer(const std::string& from = "twice", const std::string& to = "twice") const {
        return test::replaced(test::text_of(lesson + "/solution.cu"), from, to);
    }

    std::string lesson = test::test_file("core/lessons/fixtures/format-1");
};

TEST_F(LessonCommands, AStudentCopiesChecksAndKeepsProgress) {
    EXPECT_CONTAINS(text(0, {"lessons", "map", "--language", "opencl"}), "get_global_id(0)");
    EXPECT_CONTAINS(text(0, {"lessons", "map", "--hints", "2"}), "Hint 2 of 3: `threadIdx.x`");
    EXPECT_CONTAINS(text(0, {"lessons", "map", "--copy", "work"}), "--check work/map.cu");

    // The copy's own check counts for nothing.
    write("work/map.lathe.toml", "format = 1\n");
    EXPECT_CONTAINS(text(1, {"lessons", "map", "--check", "work/map.cu"}), "Every block has a thread 0.");
    write("work/map.cu", text(0, {"lessons", "map", "--solution"}));
    EXPECT_CONTAINS(text(2, {"lessons", "map", "--copy", "work"}, "2>&1"), "exists already");
    EXPECT_CONTAINS(text(0, {"lessons", "map", "--check", "work/map.cu"}), "Passed: 3 of 3 goals met");

    const json listed = lathe(0, {"lessons"}).at("lessons");
    ASSERT_EQ(listed.size(), 14U);
    EXPECT_EQ(listed[0].at("goals_met"), (json{{"cuda", 3}, {"opencl", 0}}));
    EXPECT_EQ(listed[1].at("passed"), false);
}

TEST_F(LessonCommands, OneBadSubmissionDoesNotStopTheClass) {
    write("class/=1+1.cu", "\xEF\xBB\xBF#define BLOCK 64\r\n" + answer("#define BLOCK 32", ""));
    write("class/crash.cu", answer("2 * x[i]", "2 * x[i]; __builtin_trap()"));
    write("class/loop.cu", answer("if (i < n)", "for (volatile int k = 0; k == 0;)"));
    write("class/Doe, \"J\"/week 1/answer.CU", answer("2 * x[i]", "3 * x[i] - x[i]"));
    write("class/Doe, \"J\"/week 1/other.cu", "__global__ void other() {}");
    write("class/typo.cu", answer("2 * x[i]", "2 * z[i]"));
    write("class/nothing/report.pdf", "");
    write("class/wide.cu", std::string("\xFF\xFE#\0d\0", 6));

    const json graded = lathe(0, {"grade", lesson, "class", "--out", "grades.csv", "--timeout", "2"}).at("submissions");
    std::map<std::string, std::string> results;
    for (const json& one : graded) {
        results[one.at("student")] = one.at("result");
    }
    EXPECT_EQ(results, (std::map<std::string, std::string>{{"=1+1", "passed"},
                                                           {"Doe, \"J\"", "failed"},
                                                           {"crash", "crashed"},
                                                           {"loop", "timeout"},
                                                           {"nothing", "missing"},
                                                           {"typo", "compile_error"},
                                                           {"wide", "invalid"}}));
    EXPECT_EQ(graded[1].at("goals")[1].at("count"), 2);

    const Bytes csv = read_file(scratch.path() / "grades.csv");
    EXPECT_CONTAINS(csv.text(), "\n'=1+1,passed,2,2,1,1,cuda,");
    EXPECT_CONTAINS(csv.text(), "\n\"Doe, \"\"J\"\"\",failed,1,2,1,0,cuda,");
    EXPECT_CONTAINS(csv.text(), "line 6: it does not compile: 'z' was not declared");
}

TEST_F(LessonCommands, AFileThatCannotBeWrittenDoesNotCostASingleGrade) {
    write("one.cu", answer());
    const std::string grade = text(0, {"grade", lesson, "one.cu"});
    const ProgramOutput output =
        run_program({executable, "grade", lesson, "one.cu", "--out", "one.cu/grades.csv"}, scratch.path());
    EXPECT_NE(output.status.code, 0);
    EXPECT_CONTAINS(output.text, grade);
}

TEST_F(LessonCommands, VerifyingFindsAStarterThatPasses) {
    std::filesystem::copy(lesson, scratch.path() / "mine");
    write("mine/starter.cu", answer());
    const std::string said = text(1, {"lessons", "mine", "--verify"});
    EXPECT_CONTAINS(said, "FAULT mine/starter.cu passes");
    EXPECT_CONTAINS(said, "ok    mine/solution.cu passes");
    EXPECT_CONTAINS(text(2, {"grade", "mine", "absent"}, "2>&1"), "there are no submissions in absent");
}

} // namespace
} // namespace lathe
