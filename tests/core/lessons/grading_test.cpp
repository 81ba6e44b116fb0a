// Lathe's own lessons, graded as a student's answer is.
#include "support/errors.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/lessons/catalog.hpp>
#include <lathe/lessons/grading.hpp>
#include <lathe/lessons/work.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lathe::lessons {
namespace {

constexpr std::chrono::seconds patience{60};

std::string in_words(const Grade& result) {
    std::string text;
    for (const GoalResult& goal : result.goals) {
        text += fmt::format("{}: {}\n", to_string(goal.outcome), goal.message);
    }
    return text;
}

std::string identifier(std::string name) {
    std::ranges::replace(name, '-', '_');
    return name;
}

/// How an answer must fail.
struct Failure {
    const char* lesson;
    std::size_t goal;
    const char* message;
};

void expect_failure(const Grade& result, const Failure& failure) {
    EXPECT_EQ(result.status, Status::wrong) << in_words(result);
    EXPECT_EQ(result.goals.at(failure.goal).outcome, Outcome::missed) << in_words(result);
    EXPECT_CONTAINS(result.goals.at(failure.goal).message, failure.message);
}

constexpr Failure starters[]{
    {"map", 0, "896"},
    {"bounds", 1, "but x has 1,000 elements"},
    {"indexing", 0, "height = 40"},
    {"grid-stride", 0, "1,744 of 2,000"},
    {"transfers", 2, "32,768 bytes"},
    {"coalescing", 2, "32 sectors per request"},
    {"shared-memory", 2, "9 reads of x"},
    {"bank-conflicts", 2, "32 words"},
    {"atomics", 1, "no barrier between them"},
    {"reduction", 2, "250 atomics"},
    {"scan", 2, "259 accesses"},
    {"tiled-gemm", 2, "96 global reads"},
    {"softmax", 0, "nan"},
    {"tuning", 1, "1.5 sectors"},
};

class Shipped : public testing::TestWithParam<std::tuple<Failure, Language>> {};

TEST_P(Shipped, TheStarterFailsForItsReasonAndTheSolutionPasses) {
    const auto& [failure, language] = GetParam();
    const Lesson lesson = find_lesson(failure.lesson);
    expect_failure(grade(lesson, language, lesson.edition(language).starter, patience), failure);
    const Grade solved = grade(lesson, language, lesson.edition(language).solution, patience);
    EXPECT_EQ(solved.status, Status::correct) << in_words(solved);
}

INSTANTIATE_TEST_SUITE_P(Lesson, Shipped,
                         testing::Combine(testing::ValuesIn(starters),
                                          testing::Values(Language::cuda, Language::opencl)),
                         [](const auto& test) {
                             return identifier(std::get<0>(test.param).lesson) + "_" + key_of(std::get<1>(test.param));
                         });

TEST(ShippedLessons, AreCompleteAndAllTested) {
    const auto folders = lessons_at(shipped_directory());
    ASSERT_EQ(folders.size(), std::size(starters));
    for (std::size_t index = 0; index < folders.size(); ++index) {
        const Lesson lesson = read_lesson(folders[index]);
        EXPECT_EQ(lesson.name, starters[index].lesson);
        EXPECT_EQ(lesson.hints.size(), 3U) << lesson.name;
        EXPECT_CONTAINS(lesson.diagram, "currentColor");
        EXPECT_CONTAINS(lesson.text, "](diagram.svg)");
        EXPECT_EQ(in_language(lesson.text, Language::opencl).find("{{"), std::string::npos) << lesson.name;
    }
}

TEST(Grading, AnEmptyKernelMeetsNoGoal) {
    const Grade result = grade(find_lesson("coalescing"), Language::cuda,
                               "__global__ void scale(const float*, const float*, float*, int, int) {}", patience);
    EXPECT_EQ(result.status, Status::wrong);
    EXPECT_EQ(result.score().met, 0U) << in_words(result);
}

TEST(Grading, TheSolutionCannotBeIncluded) {
    const Lesson lesson = find_lesson("map");
    for (const std::string& name : {std::string("solution.cu"), (lesson.folder / "solution.cu").string()}) {
        const Grade result = grade(lesson, Language::cuda, fmt::format("\n#include \"{}\"\n", name), patience);
        EXPECT_EQ(result.status, Status::invalid);
        EXPECT_EQ(result.goals[0].line, 2);
        EXPECT_CONTAINS(result.goals[0].message, "an answer is one file");
    }
}

TEST(Grading, AStopEndsIt) {
    std::stop_source stopper;
    const Lesson lesson = find_lesson("map");
    const Control control{stopper.get_token(), [&](const Progress&) { stopper.request_stop(); }};
    EXPECT_EQ(grade(lesson, Language::cuda, lesson.editions[0].solution, patience, control).status, Status::stopped);
}

/// The solution with one mistake that students make.
struct Slip {
    const char* name;
    const char* right; ///< These two go through in_language().
    const char* wrong;
    Failure failure;
};

constexpr Slip slips[]{
    {"reads_past_the_end", "x[next] - x[i]", "(x[i + 1] - x[i]) * (next > i)", {"bounds", 1, "reads x[1000]"}},
    {"takes_height_for_width", "row * width", "row * min(width, height)", {"indexing", 0, "height = 40"}},
    {"fixed_stride", "i += stride", "i += 256", {"grid-stride", 0, "groups = 3"}},
    {"long_stretches",
     "int i = first; i < n; i += stride",
     "int c = (n + stride - 1) / stride, i = first * c; i < min(n, first * c + c); ++i",
     {"grid-stride", 3, "at most 4"}},
    {"too_few_threads", "ITEMS 32", "ITEMS 256", {"transfers", 3, "32 threads"}},
    {"no_barrier", "{{__syncthreads()|barrier(CLK_LOCAL_MEM_FENCE)}};", "", {"shared-memory", 1, "no barrier"}},
    {"no_halo", "t < TAPS - 1 &&", "t < 0 &&", {"shared-memory", 1, "nothing has written"}},
    {"pads_by_two", "TILE + 1", "TILE + 2", {"bank-conflicts", 2, "2 words"}},
    {"not_cleared", "own[t] = 0;", "", {"atomics", 1, "nothing has written"}},
    {"adds_neighbours",
     "s = BLOCK / 2; s > 0; s /= 2) {\n        if (t < s)",
     "s = 1; s < BLOCK; s *= 2) {\n        if (t % (2 * s) == 0)",
     {"reduction", 4, "at most 64"}},
    {"one_barrier",
     "{{__syncthreads()|barrier(CLK_LOCAL_MEM_FENCE)}}; // all have read",
     "",
     {"scan", 1, "no barrier"}},
    {"tiles_overwritten",
     "{{__syncthreads()|barrier(CLK_LOCAL_MEM_FENCE)}}; // the tiles are free",
     "",
     {"tiled-gemm", 1, "no barrier"}},
    {"maximum_from_zero", "-INFINITY", "0.0f", {"softmax", 0, "level = -500"}},
    {"long_strips", "ROWS 16", "ROWS 32", {"tuning", 3, "4 blocks"}},
};

class DISABLED_SlowWrongAnswer : public testing::TestWithParam<std::tuple<Slip, Language>> {};

TEST_P(DISABLED_SlowWrongAnswer, MissesTheGoalThatIsAboutIt) {
    const auto& [slip, language] = GetParam();
    const Lesson lesson = find_lesson(slip.failure.lesson);
    std::string source = lesson.edition(language).solution;
    const std::string right = in_language(slip.right, language);
    source.replace(source.find(right), right.size(), in_language(slip.wrong, language));
    expect_failure(grade(lesson, language, source, patience), slip.failure);
}

INSTANTIATE_TEST_SUITE_P(Lesson, DISABLED_SlowWrongAnswer,
                         testing::Combine(testing::ValuesIn(slips), testing::Values(Language::cuda, Language::opencl)),
                         [](const auto& test) {
                             return std::get<0>(test.param).name + ("_" + key_of(std::get<1>(test.param)));
                         });

/// Every tensor that a step writes is the same on the emulator as on `device`, but for rounding.
void expect_same_outputs(Engine& engine, const Project& project, Choices choices, const std::string& device) {
    SCOPED_TRACE(project.path.filename().string() + " " + choices.variant);
    const auto outputs_on = [&](const std::string& where) {
        choices.device = where;
        const Run run = engine.run({project, choices, {.launch = std::chrono::seconds(300)}});
        EXPECT_TRUE(run.passed()) << where << ": " << run.message;
        std::map<std::string, HostTensor> outputs;
        for (const TensorResult& tensor : run.tensors) {
            if (tensor.written) {
                outputs[tensor.name] = engine.fetch(tensor.value);
            }
        }
        return outputs;
    };
    const auto real = outputs_on(device);
    const auto emulated = outputs_on("emulator");
    ASSERT_FALSE(real.empty());
    for (const auto& [name, values] : real) {
        // Each side may be off by its own tolerance, and the two sum in different orders.
        const Agreement agreement =
            measure_agreement(emulated.at(name), values, default_tolerance(values.type(), values, 2));
        EXPECT_TRUE(agreement.passed()) << describe(agreement, name, values.spec());
    }
}

class EmulatorAndGpu : public testing::Test {
protected:
    void SetUp() override {
        if (std::ranges::count(engine.devices().devices, "cuda", &Hardware::framework) == 0) {
            GTEST_SKIP() << "no GPU for cuda";
        }
    }

    Engine engine;
};

TEST_F(EmulatorAndGpu, AgreeOnEverySolution) {
    for (const auto& folder : lessons_at(shipped_directory())) {
        const Lesson lesson = read_lesson(folder);
        const std::string& solution = lesson.edition(Language::cuda).solution;
        for (const Sizes& sizes : lesson.goals.front().sizes) {
            Choices choices{.values = settings_in(lesson, solution)};
            for (const auto& size : sizes) {
                choices.values[size.name] = size.value;
            }
            expect_same_outputs(engine, project_for(lesson, Language::cuda, solution), choices, "cuda");
        }
    }
}

TEST_F(EmulatorAndGpu, AgreeOnEveryExample) {
    for (const auto& folder : std::filesystem::directory_iterator(shared_directory() / "examples")) {
        const Project project = Project::open(folder.path() / (folder.path().filename().string() + ".lathe.toml"));
        std::vector<std::string> variants = project.parse().variants();
        variants.emplace_back();
        for (const std::string& variant : variants) {
            expect_same_outputs(engine, project, {.variant = variant}, "cuda");
        }
    }
}

} // namespace
} // namespace lathe::lessons
