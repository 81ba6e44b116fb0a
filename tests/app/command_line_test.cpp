#include "command_line.hpp"
#include "support/processes.hpp"

#include <lathe/formats/tensor_file.hpp>

#include <csignal>
#include <thread>

namespace lathe {
namespace {

TEST_F(CommandLine, ListsDevicesAndOps) {
    const json devices = lathe(0, {"devices"});
    EXPECT_EQ(devices["devices"][0]["id"], "native:0");
    EXPECT_EQ(devices["devices"][0]["kind"], "cpu");
    EXPECT_TRUE(devices["unavailable"].is_array());
    EXPECT_CONTAINS(text(0, {"devices", "--verbose"}), "CL_DEVICE_MAX_WORK_GROUP_SIZE");
    EXPECT_EQ(lathe(0, {"ops", "gemm", "--device", "native"})["ops"][0]["implementations"][0]["name"], "openblas");
}

TEST_F(CommandLine, RunsSavesTracesAndCompares) {
    const std::vector<std::string> run{"run",    "--set",  "n=1001",  example("saxpy"), "--device",
                                       "opencl", "--save", "out dir", "--trace",        "t.json"};
    const json first = lathe(0, run);
    EXPECT_EQ(first["status"], "correct");
    EXPECT_EQ(first["cache"], "cold");
    EXPECT_GT(first["time_ms"]["median"], 0);
    EXPECT_EQ(read_tensor(scratch.path() / "out dir/y.npy").shape(), Shape{1001});
    EXPECT_FALSE(json::parse(read_file(scratch.path() / "t.json").text())["traceEvents"].empty());
    const json second = lathe(0, run);
    EXPECT_EQ(second["cache"], "warm");
    EXPECT_EQ(second["baseline"]["run"], first["run"]);
}

TEST_F(CommandLine, GzipsWhatIsNamedSo) {
    const auto unpacked = [&](const char* name) {
        return json::parse(run_program({"gzip", "--decompress", "--stdout", name}, scratch.path()).text);
    };
    text(0, {"run", example("saxpy"), "--device", "native", "--set", "n=10", "--trace", "t.json.gz"});
    EXPECT_FALSE(unpacked("t.json.gz")["traceEvents"].empty());
    text(0, {"tune", test::test_file("core/experiment/fixtures/kernel-tuner-cache.json"), "--t4", "r.json.gz"});
    EXPECT_FALSE(unpacked("r.json.gz")["results"].empty());
}

TEST_F(CommandLine, MeasuresPeaksAndSaysWhatLimitsARun) {
    const std::vector<std::string> run{"run", example("gemm"), "--device", "native", "--variant", "library"};
    EXPECT_EQ(lathe(0, run)["limit"]["lacks"], "peaks");
    EXPECT_CONTAINS(text(0, run), "measure the peaks of native:0: lathe devices --peaks");

    EXPECT_CONTAINS(text(0, {"devices", "--peaks", "--device", "native"}), "uses host memory");
    const json devices = lathe(0, {"devices"})["devices"];
    EXPECT_GT(devices[0]["peaks"]["f32"]["value"], 0);
    EXPECT_TRUE(devices[0]["peaks"]["upload"]["value"].is_null());
    EXPECT_TRUE(devices[1]["peaks"].is_null());
    EXPECT_EQ(std::count_if(devices.begin(), devices.end(), [](const json& d) { return d["processor"] == "native:0"; }),
              2);

    const json explained = lathe(0, run);
    const json& step = explained["steps"][0];
    EXPECT_EQ(explained["limit"]["peak"], "f32");
    EXPECT_NEAR(explained["limit"]["share"].get<double>() * devices[0]["peaks"]["f32"]["value"].get<double>() *
                    step["time_ms"]["median"].get<double>() / 1e3,
                2.0 * 500 * 520 * 480, 1);
    EXPECT_TRUE(step["occupancy"]["theoretical"].is_null());
    EXPECT_FALSE(step.contains("counters"));

    const std::vector<std::string> counted{"run", example("saxpy"), "--device", "native", "--counters"};
    const json refused = lathe(0, counted)["steps"][0];
    EXPECT_EQ(refused["counters"], json::array());
    EXPECT_CONTAINS(text(0, counted), "No counters for saxpy: " + refused["why_no_counters"].get<std::string>());
}

TEST_F(CommandLine, ExitStatusesFollowTheVerdict) {
    write("past.cpp", "extern \"C\" void k(float* y, int n) { y[-1] = n; }");
    EXPECT_EQ(lathe(1, {"run", "past.cpp"})["status"], "wrong");
    write("sub/broken.cl", "kernel void k(global float* y) {\n y[0] = TILE; }");
    const json broken = lathe(3, {"compile", "sub/broken.cl"});
    EXPECT_EQ(broken["status"], "compile_error");
    EXPECT_EQ(broken["diagnostics"][0]["file"], "sub/broken.cl");
    EXPECT_EQ(broken["diagnostics"][0]["line"], 2);
    EXPECT_EQ(lathe(0, {"compile", "sub/broken.cl", "--set", "TILE=4"})["status"], "compiled");
    EXPECT_NE(lathe(0, {"compile", "sub/broken.cl", "-DTILE=4"}).at("assembly"), "");
    write("loop.cpp", "extern \"C\" void k(volatile float* y) { for (;;) y[0] = 1; }");
    EXPECT_EQ(lathe(3, {"run", "loop.cpp", "--timeout", "0.2"})["status"], "timeout");
    EXPECT_CONTAINS(lathe(3, {"run", example("saxpy"), "--device", "opencl:99"})["message"].get<std::string>(),
                    "no device 'opencl:99'");
    write("typo.lathe.toml", "format = 1\n[[step]]\nsorce = 'k.cl'\n");
    EXPECT_CONTAINS(text(2, {"run", "typo.lathe.toml"}, ""), "typo.lathe.toml:3");
    EXPECT_EQ(lathe(2, {"run", "absent.cl"})["status"], "invalid");
    EXPECT_EQ(lathe(2, {"run", example("saxpy"), "--set", "m=1"})["status"], "invalid");
    EXPECT_EQ(lathe(2, {"run", "--nonsense"})["status"], "invalid");
    EXPECT_CONTAINS(text(2, {"devises"}, ""), "did you mean 'devices'");
}

TEST_F(CommandLine, RunsAnOpOnFiles) {
    write_tensor(scratch.path() / "a \"1\".npy", HostTensor::from<float>({2, 3}, std::vector<float>{1, 2, 3, 4, 5, 6}));
    const std::string a = "a \"1\".npy";
    EXPECT_EQ(
        lathe(0, {"op", "gemm", a, a, "-", "--set", "transB=1", "--set", "alpha=0.5", "--out", "c.npy"})["status"],
        "correct");
    const HostTensor c = read_tensor(scratch.path() / "c.npy");
    EXPECT_EQ(std::vector(c.values<float>().begin(), c.values<float>().end()), (std::vector<float>{7, 16, 16, 38.5}));
    EXPECT_EQ(lathe(0, {"op", "transpose", "--set", "perm=[1,0]", a, "--out", "t.npy"})["status"], "correct");
    EXPECT_EQ(read_tensor(scratch.path() / "t.npy").shape(), (Shape{3, 2}));
    EXPECT_CONTAINS(text(2, {"op", "matmul", a, a, "--out", "bad.npy"}, ""), "matmul");
    EXPECT_FALSE(std::filesystem::exists(scratch.path() / "bad.npy"));
    EXPECT_CONTAINS(text(2, {"op", "swap", a, a, "--out", "s.npy", "--out", "s.npy"}, ""), "given for two outputs");
    EXPECT_CONTAINS(text(2, {"op", "gem"}, ""), "did you mean 'gemm'");
}

TEST_F(CommandLine, DescribesAndConvertsTensorFiles) {
    write("t.csv", "Weights\r\na;b\r\n1,5;nan\r\n-3;inf\r\n");
    const json table = lathe(0, {"tensor", "t.csv", "--type", "f32", "--to", "m.npz:w/0"})["tensors"][0];
    EXPECT_EQ(table, json::parse(R"({"name": "t", "type": "f32", "shape": [2, 2], "min": -3, "max": 1.5, "mean": -0.75,
                                     "nans": 1, "infinities": 1, "note": "the numbers start in row 3"})"));
    EXPECT_CONTAINS(text(0, {"tensor", "m.npz:w/0", "--shape", "4", "--to", "w.tsv"}),
                    "w/0   f32   [4]    -3   1.5  -0.75  1    1");
    EXPECT_EQ(read_file(scratch.path() / "w.tsv").text(), "1.5\nnan\n-3.0\ninf\n");

    write("x.raw", "h\1\2\3\4");
    EXPECT_EQ(
        lathe(0, {"tensor", "x.raw", "--type", "u8", "--shape", "2x2", "--read", "offset=1"})["tensors"][0]["mean"],
        2.5);
    EXPECT_CONTAINS(text(2, {"tensor", "x.raw"}, ""), "x.raw: a raw file does not say what it holds");
    write("odd.csv", "1.234;5\n");
    EXPECT_CONTAINS(lathe(2, {"tensor", "odd.csv"})["message"].get<std::string>(), "decimal=comma");
}

TEST_F(CommandLine, ConvertsAWholeContainerOrNothing) {
    const json listed = lathe(0, {"tensor", test::test_file("fuzz/seeds/npz/stored.npz"), "--to", "m.safetensors"});
    ASSERT_EQ(listed["tensors"].size(), 2U);
    EXPECT_EQ(lathe(0, {"tensor", "m.safetensors"}), listed);
    EXPECT_FALSE(lathe(0, {"tensor", "m.safetensors", "--list"}).at("tensors").at(1).contains("min"));
    EXPECT_CONTAINS(text(2, {"tensor", "m.safetensors", "--to", "one.npy"}, ""), "name one as m.safetensors:NAME");

    const std::string pickled = test::test_file("fuzz/seeds/npz/deflated.npz");
    const json partly = lathe(2, {"tensor", pickled});
    EXPECT_EQ(partly["tensors"][0]["max"], 5);
    EXPECT_CONTAINS(partly["tensors"][1]["problem"].get<std::string>(), "pickled");
    EXPECT_CONTAINS(text(2, {"tensor", pickled, "--to", "part.npz"}, ""), "deflated.npz:o: it holds pickled");
    EXPECT_FALSE(std::filesystem::exists(scratch.path() / "part.npz"));
}

TEST_F(CommandLine, AnOpReadsAndWritesAnyFormat) {
    write_tensor(scratch.path() / "m.safetensors:x", HostTensor::from<float>({2}, std::vector<float>{1, 2}));
    write("t.csv", "day;y\nMon;3.000\nTue;4\n");
    EXPECT_EQ(lathe(0, {"op", "swap", "m.safetensors:x", "t.csv:y", "--read", "decimal=comma", "--device", "native",
                        "--out", "r.npz:x", "--out", "r.npz:y"})["status"],
              "correct");
    EXPECT_EQ(read_tensor(scratch.path() / "r.npz:x").values<float>()[0], 3000);
    EXPECT_EQ(read_tensor(scratch.path() / "r.npz:y").values<float>()[1], 2);
    write("gap.csv", "1\n\n3\n");
    EXPECT_CONTAINS(text(0, {"op", "relu", "gap.csv", "--device", "native"}, ""),
                    "gap.csv: note: 1 blank row left out");
    EXPECT_CONTAINS(text(2, {"op", "relu", "m.safetensors", "--out", "y.doc"}, ""), "cannot write y.doc");
}

TEST_F(CommandLine, RefusesAFileThatDoesNotFitItsType) {
    write_tensor(scratch.path() / "x.npy", HostTensor::from<float>({2}, std::vector<float>{1, 300}));
    write("e.lathe.toml", "format = 1\n[tensors]\nx = { file = 'x.npy', type = 'u8' }\n"
                          "[[step]]\nop = 'transpose'\ninputs = ['x']\noutputs = ['y']\n");
    EXPECT_CONTAINS(text(2, {"run", "e.lathe.toml"}, ""), "x.npy: it has 300 at [1], which does not fit u8");
}

TEST_F(CommandLine, PrintsABareKernelsExperimentWithTheChosenSizes) {
    write("k.cpp", "extern \"C\" void k(float* y, int n) { for (int i = 0; i < n; ++i) y[i] = 1; }");
    EXPECT_CONTAINS(text(0, {"run", "k.cpp", "--set", "n=100"}), "\nn = 100\n");
}

TEST_F(CommandLine, SelfTestPassesOnTheCpu) {
    const json result = lathe(0, {"selftest", "core", "softmax", "--device", "native"});
    EXPECT_GT(result["passed"], 10);
    EXPECT_EQ(result["failed"], 0);
}

TEST_F(CommandLine, InspectsAndEndsWithOneOnAnError) {
    write("k.cu", "__global__ void k(float* y) {\n  y[threadIdx.x * STEP] = 1;\n}\n");
    write("k.lathe.toml", "format = 1\n[params]\nSTEP = [1, 8, 9]\n[tensors]\ny = { type = 'f32', shape = [256] }\n"
                          "[[step]]\nsource = 'k.cu'\nargs = ['y']\nglobal = [32]\nlocal = [32]\n");
    EXPECT_CONTAINS(text(0, {"inspect", "k.lathe.toml"}), "k: 0 errors and 0 warnings in 1 block");
    const json slow = lathe(0, {"inspect", "k.lathe.toml", "--set", "STEP=8"});
    EXPECT_EQ(slow["findings"].at(0)["kind"], "uncoalesced");
    EXPECT_EQ(slow["launches"].at(0)["accesses"].at(0)["sectors"], 32);
    const json error = lathe(1, {"inspect", "k.lathe.toml", "--set", "STEP=9"})["findings"].at(0);
    EXPECT_EQ(json::array({error["kind"], error["severity"], error["file"], error["line"]}),
              json::array({"out_of_bounds", "error", "k.cu", 2}));
    write("k.cu", "__global__ void k(float* y) { z }");
    EXPECT_EQ(lathe(3, {"inspect", "k.lathe.toml"})["status"], "compile_error");
}

class TuneCommand : public CommandLine {
protected:
    static std::string fixture(const std::string& name) { return test::test_file("core/experiment/fixtures/" + name); }
};

TEST_F(TuneCommand, TunesAT1FileOfEachDialect) {
    for (const auto& [name, count] : {std::pair{"t1-kernel-tuner.json", 3U}, {"t1-ktt.json", 2U}}) {
        EXPECT_EQ(lathe(0, {"tune", fixture(name), "--count"})["valid"], count);
        const json tuned = lathe(0, {"tune", fixture(name), "--t4", "t4.json"});
        ASSERT_EQ(tuned["results"].size(), count);
        for (const json& row : tuned["results"]) {
            EXPECT_EQ(row["status"], "correct") << row["message"];
        }
        EXPECT_EQ(lathe(0, {"tune", "--replay", "t4.json", "--repeat", "2"})["fraction_of_optimum"], 1);
    }
}

TEST_F(TuneCommand, TunesABareKernelExportsAndApplies) {
    write("k.cpp", "#define ROUNDS 400\nextern \"C\" void k(const float* x, volatile float* y, int n) {\n"
                   "for (int r = 0; r < ROUNDS; ++r) for (int i = 0; i < n; i += 1000) y[i] = x[i]; }");
    EXPECT_CONTAINS(text(2, {"tune", "k.cpp"}, "2>&1"), "--offers");
    EXPECT_EQ(lathe(0, {"tune", "k.cpp", "--offers"})["offers"][0]["name"], "ROUNDS");
    EXPECT_CONTAINS(text(0, {"tune", "k.cpp", "--add", "ROUNDS", "--set", "ROUNDS=[400, 4]", "--apply", "--header",
                             "k.h", "--flags", "flags", "--best", "best.json", "--csv", "all.csv"}),
                    "faster than the default");
    EXPECT_CONTAINS(read("k.h"), "#define ROUNDS 4\n");
    EXPECT_EQ(read("flags"), "-DROUNDS=4\n");
    EXPECT_EQ(json::parse(read("best.json"))["params"]["ROUNDS"], 4);
    EXPECT_CONTAINS(read("all.csv"), "\n400,correct,");
    EXPECT_CONTAINS(read("k.lathe.toml"), "ROUNDS = [4, 400, ");
}

TEST_F(TuneCommand, GoesOnAfterCtrlCAndAfterAKill) {
    // The kernel leaves its process id at the configuration that the file "trap" names, and waits there.
    write("k.cpp", R"(#include <fstream>
#include <unistd.h>
extern "C" void k(int* y, int p) {
    if (int trap = 0; std::ifstream("trap") >> trap && trap == p) { std::ofstream("caught") << getpid(); pause(); }
    *y = 1;
})");
    write("k.lathe.toml", "format = 1\n[params]\nP = { values = 'range(1, 7)', define = false }\n[tensors]\n"
                          "y = { type = 'i32', shape = [] }\n[[step]]\nsource = 'k.cpp'\nargs = ['y', 'P']");
    const std::vector<std::string> arguments{"tune", "k.lathe.toml", "--strategy", "exhaustive", "--workers",
                                             "1",    "--timeout",    "100"};
    for (const auto& [signal, trap] : {std::pair{SIGINT, "3"}, {SIGKILL, "5"}}) {
        write("trap", trap);
        write("caught", "");
        std::vector<std::string> command{install_directory() / "bin/lathe"};
        command.insert(command.end(), arguments.begin(), arguments.end());
        Process tuning(command, {.directory = scratch.path()});
        ASSERT_TRUE(test::eventually([&] { return !read("caught").empty(); }));
        ::kill(tuning.id(), signal);
        const ExitStatus ended = tuning.wait();
        EXPECT_TRUE(signal == SIGINT ? ended.code == 130 : ended.signal == SIGKILL);
        // A process that has ended has no program, even while it is a zombie.
        EXPECT_TRUE(test::eventually([&] { return !std::filesystem::exists("/proc/" + read("caught") + "/exe"); }));
    }
    write("trap", "");
    const json rows = lathe(0, arguments)["results"];
    ASSERT_EQ(rows.size(), 6U);
    for (const json& row : rows) {
        EXPECT_EQ(row["resumed"], row["params"]["P"] < 5);
    }
}

TEST_F(TuneCommand, CountsReplaysAndRefuses) {
    EXPECT_EQ(lathe(0, {"tune", example("gemm"), "--count", "--device", "opencl"})["valid"], 280);
    const std::string cache = fixture("kernel-tuner-cache.json");
    EXPECT_EQ(lathe(0, {"tune", cache})["best"]["time_ms"], 1.25);
    EXPECT_EQ(lathe(0, {"tune", "--replay", cache, "--budget", "4", "--seed", "3"})["results"].size(), 4U);
    EXPECT_CONTAINS(text(2, {"tune", cache, "--replay", "--budget", "0"}, "2>&1"), "above 0");
    EXPECT_CONTAINS(text(2, {"tune", example("gemm"), "--set", "DEPHT=8"}, "2>&1"), "did you mean 'DEPTH'");
    write("moved.json", read_file(fixture("t1-ktt.json")).text());
    EXPECT_CONTAINS(text(2, {"tune", "moved.json"}, "2>&1"), "moved.json: cannot read the source t1-shift.cl");
    write("broken.json", "{\"ConfigurationSpace\": {,}}");
    EXPECT_CONTAINS(lathe(2, {"tune", "broken.json"})["message"].get<std::string>(), "line 1, column 25");
}

} // namespace
} // namespace lathe
