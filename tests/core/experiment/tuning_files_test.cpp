#include "support/errors.hpp"
#include "support/sandbox.hpp"
#include "support/text.hpp"

#include <lathe/base/process.hpp>
#include <lathe/experiment/tuning_files.hpp>
#include <lathe/experiment/tuning_space.hpp>

#include <rapidcheck.h>

namespace lathe {
namespace {

std::string fixture(const std::string& name) {
    return test::text_of(test::test_file("core/experiment/fixtures/" + name));
}

using test::replaced;

class TuningFiles : public testing::Test {
protected:
    [[nodiscard]] std::filesystem::path file(std::string_view text) const {
        write_file(folder.path() / "f.json", {text}, Durability::cache);
        return folder.path() / "f.json";
    }

    ScratchDirectory folder;
    std::string cache = fixture("kernel-tuner-cache.json");
    std::string kernel_tuner = fixture("t1-kernel-tuner.json");
    std::string ktt = fixture("t1-ktt.json");
};

TEST_F(TuningFiles, ReadsKernelTunersDialect) {
    EXPECT_EQ(tuning_file_kind(file(kernel_tuner)), TuningFileKind::problem);
    const T1Problem problem = read_t1(file(kernel_tuner));
    EXPECT_CONTAINS(problem.project.text, "block_size_x = [64, 32]");
    EXPECT_CONTAINS(problem.project.text, R"x(groups = ["ceil_div(ProblemSize[0], block_size_x * tile)"])x");
    EXPECT_CONTAINS(problem.project.text, "normal(0, 1)");
    EXPECT_EQ(count_space(problem.project, {}, {}).valid, 3);
    EXPECT_EQ(tuning::Space(read_t1_space(file(kernel_tuner))).size().valid, 3);
}

TEST_F(TuningFiles, ReadsKttsDialect) {
    const T1Problem problem = read_t1(file("\xEF\xBB\xBF" + ktt));
    EXPECT_CONTAINS(problem.project.text, R"(global = ["1024 // tile"])");
    EXPECT_CONTAINS(problem.project.text, "uniform(0, 40.0)");
    EXPECT_CONTAINS(problem.project.text, "atol = 0.01");
    EXPECT_EQ(problem.search.strategy, tuning::Strategy::random);
    EXPECT_EQ(problem.search.budget, 2U);
}

TEST_F(TuningFiles, NamesTheFileThePlaceAndTheCause) {
    EXPECT_REFUSED(read_t1(file(replaced(ktt, "\"Search\"", "Search"))),
                   "f.json: it is not valid JSON: parse error at line");
    EXPECT_REFUSED(read_t1(file("[]")), "no T1 file");
    EXPECT_REFUSED(read_t1(file(replaced(ktt, "[1, 2]", "open('/x')"))), "the tuning parameter 'tile'");
    EXPECT_REFUSED(read_t1(file(replaced(ktt, "[1, 2]", "range(10**12)"))), "at most");
    EXPECT_REFUSED(read_t1(file(replaced(kernel_tuner, "* tile", "* tiles"))), "did you mean 'tile'");
    EXPECT_REFUSED(read_t1(file(replaced(ktt, "\"Generator\"", "\"Script\""))), "Arguments[0]");
    EXPECT_REFUSED(read_t1(file(replaced(ktt, "OpenCL", "Vulkan"))), "Lathe runs CUDA and OpenCL");
    EXPECT_REFUSED(read_t1(file(std::string(100'000, '['))), "nest at most 32");
    EXPECT_REFUSED(read_recording(folder.path() / "none.json"), "no such file");
    EXPECT_REFUSED(read_recording(file(R"({"cache": {}})")), "no results");
    EXPECT_REFUSED(read_recording(file(replaced(cache, "\"T\": \"half\", ", ""))), "entry 2 has no value for T");
}

TEST_F(TuningFiles, ReadsACacheWholeGzippedOrInterrupted) {
    EXPECT_EQ(tuning_file_kind(file(cache)), TuningFileKind::recording);
    const TuningResult whole = read_recording(file(cache));
    ASSERT_EQ(whole.rows.size(), 5U);
    EXPECT_EQ(whole.describe(whole.rows[whole.best.value()].point), "size=32 T=half");
    EXPECT_EQ(whole.rows[1].time.median, 1.25);
    EXPECT_EQ(whole.rows[2].status, Status::crashed);
    EXPECT_EQ(whole.rows[3].status, Status::compile_error);
    EXPECT_FALSE(whole.stopped || whole.rows[4].passed());

    const TuningResult cut = read_recording(file(cache.substr(0, cache.find("\"128,float\""))));
    EXPECT_TRUE(cut.stopped && cut.rows.size() == 4);

    ASSERT_TRUE(run_program({"gzip", file(cache)}).status.succeeded());
    EXPECT_EQ(to_csv(read_recording(folder.path() / "f.json.gz")), to_csv(whole));
}

TEST_F(TuningFiles, ReadsBackItsOwnT4AndReplaysIt) {
    const TuningResult original = read_recording(file(cache));
    const std::string t4 = to_t4(original);
    EXPECT_CONTAINS(t4, "\"compilation_time\": 200");
    EXPECT_CONTAINS(t4, "\"compilation\": 200");
    const TuningResult again = read_recording(file(t4));
    EXPECT_EQ(to_t4(again), t4);
    const TuningResult in_microseconds = read_recording(file(replaced(t4, "\"unit\": \"milli", "\"unit\": \"micro")));
    EXPECT_EQ(in_microseconds.rows[0].time.median, 0.0025);

    EXPECT_EQ(replay(again, {.budget = 2}).rows.size(), 2U);
    const TuningResult all = replay(again, {});
    EXPECT_EQ(all.rows[all.best.value()].cost(), 1.25);
    EXPECT_EQ(Replay(again).fraction_of_optimum(2.5), 0.5);
}

TEST_F(TuningFiles, WritesTextAsText) {
    TuningResult result{.title = "a\nb",
                        .parameters = {{"N", {expr::Value(-4)}},
                                       {"T", {expr::Value("f32")}},
                                       {"ON", {expr::Value(true)}},
                                       {"F", {expr::Value("=f('a', \"$b\")")}}},
                        .rows = {{.point = {0, 0, 0, 0}, .status = Status::correct, .time = {2, 1, 3, 7}}}};
    EXPECT_REFUSED(winner_as_header(result), "no winner");
    result.best = 0;
    EXPECT_CONTAINS(to_csv(result), "\n-4,f32,True,\"'=f('a', \"\"$b\"\")\",correct,2,1,3,7,");
    EXPECT_CONTAINS(winner_as_header(result), "for a b on");
    EXPECT_CONTAINS(winner_as_header(result), "#define N -4\n#define T float\n#define ON 1\n");
    EXPECT_EQ(run_program({"sh", "-c", "printf '%s|' " + winner_as_flags(result)}).text,
              "-DN=-4|-DT=float|-DON=1|-DF==f('a', \"$b\")|");
    EXPECT_CONTAINS(winner_as_json(result), "\"ON\": true");
}

TEST_F(TuningFiles, GivesAResultOrAnErrorForAnyDamage) {
    const std::vector<std::string> samples{cache, to_t4(read_recording(file(cache))), kernel_tuner, ktt};
    EXPECT_TRUE(rc::check([&] {
        for (const std::string& sample : samples) {
            // A string, key or value, gives way to something else.
            std::string text = sample;
            const std::size_t from =
                text.find(" \"", *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size())));
            if (from != std::string::npos) {
                text.replace(
                    from, text.find('"', from + 2) + 1 - from,
                    *rc::gen::element("\"\"", "\"x\"", "null", "-1", "1e999", "NaN", "[]", "[[1]]", "{}", "true"));
            }
            try {
                if (tuning_file_kind(file(text)) == TuningFileKind::recording) {
                    const TuningResult result = read_recording(file(text));
                    RC_ASSERT(replay(result, {}).rows.size() == result.rows.size());
                } else {
                    RC_ASSERT(read_t1(file(text)).project.parse().steps.size() == 1U);
                }
            } catch (const Error& error) {
                RC_ASSERT(std::string(error.what()).find("f.json: ") != std::string::npos);
            }
        }
    }));
}

} // namespace
} // namespace lathe
