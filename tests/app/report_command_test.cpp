#include "command_line.hpp"

#include <gmock/gmock.h>

namespace lathe {
namespace {

using testing::HasSubstr;

class Reporting : public CommandLine {
protected:
    void SetUp() override {
        write("cache.json", R"({"kernel_name": "blur", "device_name": "A card", "tune_params_keys": ["a", "b"],
            "tune_params": {"a": [1, 2], "b": [1, 2]}, "cache": {"1,1": {"a": 1, "b": 1, "time": 4.0},
            "1,2": {"a": 1, "b": 2, "time": 3.0}, "2,1": {"a": 2, "b": 1, "time": 1.5},
            "2,2": {"a": 2, "b": 2, "time": "CompilationFailedConfig"}}})");
    }
};

TEST_F(Reporting, WritesEveryFormatOfABenchmarkWithNoDisplay) {
    write("k.cl", "kernel void k(global float* y) { y[get_global_id(0)] = 1; }");
    write("k.lathe.toml", R"(format = 1
        sizes = { n = 64 }
        tensors = { y = { type = "f32", shape = ["n"] } }
        step = [{ source = "k.cl", args = ["y"], global = ["n"], bytes = "4 * n" }]
        check = [{ tensor = "y", equals = "1" }]
        sweep = { n = [64, 4096] })");
    text(0, {"bench", "k.lathe.toml", "--device", "opencl", "--out", "result.json"});
    const json wrote =
        lathe(0, {"report", "result.json", "cache.json", "--title", "Für heute", "--notes", "Why.", "--out", "r.html",
                  "--out", "r.PDF", "--out", "docs/r.md", "--out", "r.csv", "--out", "r.json"});
    for (const json& file : wrote.at("files")) {
        EXPECT_GT(read(file).size(), 100U) << file;
    }
    for (const char* part :
         {"<h1>Für heute</h1>", "<p>Why.</p>", "bandwidth against n", "Tuning of blur", "get_global_id(0)", "Driver"}) {
        EXPECT_THAT(read("r.html"), HasSubstr(part));
    }
    EXPECT_TRUE(read("r.PDF").starts_with("%PDF"));
    EXPECT_THAT(read("docs/r-figures/figure-1.svg"), HasSubstr("<svg"));
    const json rows = json::parse(read("r.json")).at("rows");
    ASSERT_EQ(rows.size(), 6U);
    EXPECT_DOUBLE_EQ(rows[1].at("bytes_per_second"), 4 * 4096 * 1e3 / rows[1].at("median_ms").get<double>());
    EXPECT_EQ(rows[4].at("median_ms"), 1.5);
}

TEST_F(Reporting, TakesAThresholdWithOrWithoutItsPercentSign) {
    for (const char* threshold : {"2%", "2"}) {
        text(0, {"report", "cache.json", "--out", "r.csv", "--threshold", threshold});
    }
    EXPECT_THAT(text(2, {"report", "cache.json", "--out", "r.csv", "--threshold", "%"}, "2>&1"),
                HasSubstr("a percentage"));
}

TEST_F(Reporting, RefusesBadArgumentsBeforeItWritesAnything) {
    const std::string before = read("cache.json");
    write("other.json", "{}");
    const auto refusal = [this](std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(), {"report", "cache.json", "--out", "r.html"});
        return text(2, arguments, "2>&1");
    };
    EXPECT_THAT(refusal({"--out", "r.docx"}), HasSubstr("must end in .html"));
    EXPECT_THAT(refusal({"--out", "./cache.json"}), HasSubstr("would replace"));
    EXPECT_THAT(refusal({"--without", "source,rofline"}), HasSubstr("did you mean 'roofline'"));
    EXPECT_THAT(refusal({"--paper", "a3"}), HasSubstr("a4 or letter"));
    EXPECT_THAT(refusal({"--label", "a", "--label", "b"}), HasSubstr("once for each"));
    EXPECT_THAT(refusal({"other.json"}), HasSubstr("other.json: it is no result"));
    EXPECT_THAT(refusal({"absent.json"}), HasSubstr("absent.json"));
    EXPECT_FALSE(std::filesystem::exists(scratch.path() / "r.html"));
    EXPECT_EQ(read("cache.json"), before);
}

} // namespace
} // namespace lathe
