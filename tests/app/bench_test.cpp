// lathe bench and lathe compare.
#include "command_line.hpp"

#include <csignal>

namespace lathe {
namespace {

class Bench : public CommandLine {
protected:
    void write_experiment(const std::string& body, const std::string& sweep = "[1, 2]") const {
        write("k.cpp", "#include <unistd.h>\nextern \"C\" void k(float* y, int n) { y[0] = n; " + body + " }");
        write("k.lathe.toml",
              "format = 1\n[sizes]\nn = 1\n[tensors]\ny = { type = 'f32', shape = [1] }\n[[step]]\n"
              "source = 'k.cpp'\nargs = ['y', 'n']\n[[check]]\ntensor = 'y'\nequals = 'n'\n[sweep]\nn = " +
                  sweep);
    }
    [[nodiscard]] json saved(const std::string& name) const {
        return json::parse(read_file(scratch.path() / name).text());
    }
    static std::vector<std::string> each(const json& object, const char* key) {
        std::vector<std::string> values;
        std::ranges::transform(object.at("cases"), std::back_inserter(values),
                               [&](const json& it) { return it.at(key); });
        return values;
    }
    using Words = std::vector<std::string>;
};

TEST_F(Bench, ABareKernelGetsItsDefinesFromSet) {
    write("k.cl", "kernel void k(global float* y) { y[get_global_id(0)] = TILE; }");
    EXPECT_EQ(
        each(lathe(0, {"bench", "k.cl", "--device", "opencl", "--set", "TILE=[8,16]", "--time", "0.01"}), "status"),
        (Words{"unchecked", "unchecked"}));
}

TEST_F(Bench, AResultIsMeasuredAgainWithoutItsFilesAndCompared) {
    write_experiment("");
    EXPECT_CONTAINS(text(0, {"bench", "k.lathe.toml", "--time", "0.01", "--out", "old.json"}), "2 cases: 2 correct");
    write_experiment("if (n == 2) y[0] = 0;");
    EXPECT_EQ(each(lathe(1, {"bench", "k.lathe.toml", "--time", "0.01", "--out", "new.json"}), "status"),
              (Words{"correct", "wrong"}));
    const json found = lathe(1, {"compare", "old.json", "new.json", "--threshold", "1%"});
    EXPECT_EQ(found["cases"][1]["verdict"], "newly_wrong");
    EXPECT_EQ(found["threshold"], 0.01);
    EXPECT_CONTAINS(text(1, {"compare", "old.json", "new.json", "--markdown"}), "| **newly wrong** |");

    std::filesystem::remove(scratch.path() / "k.cpp");
    std::filesystem::remove(scratch.path() / "k.lathe.toml");
    const json again = lathe(0, {"bench", "old.json", "--out", "again.json"});
    EXPECT_EQ(again, saved("again.json"));
    EXPECT_EQ(each(again, "status"), (Words{"correct", "correct"}));
    EXPECT_NE(again["cases"][0]["started_at"], saved("old.json")["cases"][0]["started_at"]);
}

TEST_F(Bench, ASlowerResultFailsTheComparison) {
    json result = json::parse(read_file(test::test_file("core/benchmark/fixtures/format-1.json")).text());
    json& samples = result["cases"][0]["cold"]["samples_ms"];
    samples = std::vector(samples.size(), 1.0);
    write("old.json", result.dump());
    samples = std::vector(samples.size(), 1.2);
    write("new.json", result.dump());
    EXPECT_EQ(each(lathe(1, {"compare", "old.json", "new.json"}), "verdict"), (Words{"slower", "untimed"}));
    EXPECT_CONTAINS(text(0, {"compare", "new.json", "old.json"}), "1 faster");
    EXPECT_CONTAINS(text(0, {"compare", "old.json", "new.json", "--threshold", "0.5"}), "1 same");
    EXPECT_CONTAINS(text(1, {"compare", "old.json", "new.json", "--threshold", "20%", "--strict"}), "1 unclear");
    EXPECT_CONTAINS(text(2, {"compare", "old.json", "new.json", "--threshold", "5"}, "2>&1"), "such as 2%");
    result["cases"][0]["swept"][0][1] = "7";
    write("other.json", result.dump());
    EXPECT_CONTAINS(text(2, {"compare", "old.json", "other.json"}, "2>&1"), "no times to compare");
}

TEST_F(Bench, StoredRunsAreCompared) {
    write_experiment("");
    text(0, {"run", "k.lathe.toml"});
    write_experiment("y[0] = 0;");
    text(1, {"run", "k.lathe.toml"});
    const json found = lathe(1, {"compare", "k.lathe.toml@1", "k.lathe.toml@last"});
    EXPECT_EQ(found["cases"][0]["verdict"], "newly_wrong");
    EXPECT_GT(found["cases"][0]["old_time_ms"]["samples"], 0);
    EXPECT_CONTAINS(text(2, {"compare", "k.lathe.toml@1", "k.lathe.toml@9"}, "2>&1"), "its last is 2");
}

TEST_F(Bench, AnInterruptedSweepKeepsWhatItFinishedAndResumes) {
    for (const int signal : {SIGINT, SIGKILL}) {
        const std::string name = std::to_string(signal) + ".json";
        const std::filesystem::path gate = scratch.path() / "gate";
        std::filesystem::remove(gate);
        write_experiment("while (n == 2 && access(\"" + gate.string() + "\", F_OK) != 0) usleep(1000);");
        Process bench({install_directory() / "bin/lathe", "bench", scratch.path() / "k.lathe.toml", "--time", "0.01",
                       "--timeout", "300", "--out", scratch.path() / name},
                      {});
        while (!std::filesystem::exists(scratch.path() / name) || saved(name)["cases"][0]["status"] == "pending") {
            ASSERT_FALSE(bench.wait_for(std::chrono::milliseconds(20)));
        }
        ::kill(bench.id(), signal);
        const std::optional<ExitStatus> ended = bench.wait_for(std::chrono::seconds(60));
        ASSERT_TRUE(ended);
        EXPECT_TRUE(signal == SIGINT ? ended->code == 130 : ended->signal == SIGKILL);
        const json kept = saved(name);
        EXPECT_EQ(each(kept, "status"), (Words{"correct", "pending"}));

        write("gate", "");
        text(0, signal == SIGINT ? Words{"bench", name, "--resume"}
                                 : Words{"bench", "k.lathe.toml", "--out", name, "--resume"});
        EXPECT_EQ(each(saved(name), "status"), (Words{"correct", "correct"}));
        EXPECT_EQ(saved(name)["cases"][0], kept["cases"][0]);
    }
}

TEST_F(Bench, MistakesAreNamedAndLoseNothing) {
    EXPECT_CONTAINS(text(2, {"bench", "qiuck"}, "2>&1"), "'quick'");
    write("r.json", "{\"kind\": \"lathe benchmark\", \"format\": 2}");
    EXPECT_CONTAINS(text(2, {"bench", "r.json", "--out", "r.json"}, "2>&1"), "would replace");
    EXPECT_CONTAINS(text(2, {"bench", "quick", "--out", "r.json", "--resume"}, "2>&1"), "update Lathe");
    EXPECT_EQ(saved("r.json")["format"], 2);
    EXPECT_EQ(lathe(0, {"bench", "quick", "--list"})["cases"].size(), 10U);
}

} // namespace
} // namespace lathe
