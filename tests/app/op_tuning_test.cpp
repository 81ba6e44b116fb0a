// lathe tune-ops, lathe adopt, and knobs in an experiment.
#include "command_line.hpp"

namespace lathe {
namespace {

class OpTuning : public CommandLine {
protected:
    void SetUp() override { write_experiment(""); }
    void TearDown() override { std::filesystem::remove_all(data_directory() / "ops"); }

    void write_experiment(const std::string& more) const {
        write("turn.lathe.toml", "format = 1\n[sizes]\nn = 300\n"
                                 "[tensors]\nx = { type = 'f32', shape = ['n', 200], fill = 'normal' }\n"
                                 "[[check]]\ntensor = 'y'\nequals = 'reference(y)'\n"
                                 "[[step]]\nop = 'transpose'\ninputs = ['x']\noutputs = ['y']\n" +
                                     more);
    }
    [[nodiscard]] json run(int status = 0) const {
        return lathe(status, {"run", "turn.lathe.toml", "--device", "opencl"});
    }
    /// A copy of Lathe's relu kernels, in which `code` stands before the formula's result.
    void write_relu(const std::string& code) const {
        std::string formulas(read_file(shared_directory() / "kernels/activations.h").text());
        const std::size_t body = formulas.find('{', formulas.find("relu_of("));
        ASSERT_NE(body, std::string::npos);
        write("mine/activations.h", formulas.insert(body + 1, code));
    }
    /// Which implementation ran, and by how much it missed the reference.
    [[nodiscard]] json relu_of(const std::string& value, int status = 0) const {
        write("x.csv", value + "\n");
        const json ran = lathe(status, {"op", "relu", "x.csv", "--device", "opencl"});
        return {ran.at("steps").at(0).at("implementation"), ran.at("checks").at(0).at("max_error")};
    }
};

TEST_F(OpTuning, RemembersTheWinnerForLaterRunsUntilItIsForgotten) {
    const json usual = run().at("steps").at(0).at("knobs");
    const std::vector<std::string> tune{"tune-ops", "turn.lathe.toml", "--device", "opencl", "--budget", "3"};
    const json result = lathe(0, tune).at("results").at(0);
    EXPECT_EQ(result.at("configurations"), 3);
    EXPECT_EQ(result.at("failed"), 0) << result;
    EXPECT_EQ(result.at("shape_class"), "small");
    EXPECT_EQ(usual.size(), 2U);
    EXPECT_NE(result.at("knobs"), usual) << "where the usual knobs win, none are stored";
    EXPECT_EQ(run().at("steps").at(0).at("knobs"), result.at("knobs").empty() ? usual : result.at("knobs"));
    EXPECT_EQ(lathe(0, tune).at("results").at(0), result) << "the second time, all comes from the store";

    const json listed = lathe(0, {"tune-ops", "--device", "opencl", "--out", "mine.json"}).at("choices");
    EXPECT_EQ(listed.at(0).at("knobs"), result.at("knobs"));
    EXPECT_EQ(json::parse(read_file(scratch.path() / "mine.json").text()).at("choices"), listed);
    EXPECT_EQ(lathe(0, {"tune-ops", "--list", "--device", "native"}).at("choices").size(), 0U);
    EXPECT_EQ(lathe(0, {"tune-ops", "transpose", "--forget", "--device", "opencl"}).at("forgotten"), 1);
    EXPECT_CONTAINS(text(0, {"tune-ops", "--list", "--device", "opencl"}), "Nothing has been tuned");
}

TEST_F(OpTuning, SetsAVendorsLibrariesAgainstEachOther) {
    write("conv.lathe.toml", "format = 1\n[tensors]\nx = { type = 'f32', shape = [2, 3, 9, 9], fill = 'normal' }\n"
                             "w = { type = 'f32', shape = [4, 3, 3, 3], fill = 'normal' }\n"
                             "[[step]]\nop = 'conv'\ninputs = ['x', 'w']\noutputs = ['y']\n"
                             "attributes = { auto_pad = 'SAME_UPPER', strides = [2, 1] }\n");
    const json result = lathe(0, {"tune-ops", "conv.lathe.toml", "--device", "native"}).at("results").at(0);
    EXPECT_GE(result.at("configurations"), 2); // And a third where oneDNN can work without reordering.
    EXPECT_EQ(result.at("failed"), 0) << result;
    EXPECT_EQ(lathe(0, {"run", "conv.lathe.toml", "--device", "native"}).at("steps").at(0).at("implementation"),
              result.at("implementation"));
}

TEST_F(OpTuning, SaysWhatCannotBeTuned) {
    EXPECT_CONTAINS(text(0, {"tune-ops", "relu", "--device", "native"}), "nothing to choose");
    EXPECT_CONTAINS(text(2, {"tune-ops", "sofmax"}, "2>&1"), "softmax");
    EXPECT_CONTAINS(text(3, {"tune-ops", "softmax", "--device", "emulator"}, "2>&1"), "cannot be tuned");
    EXPECT_CONTAINS(text(2, {"tune-ops", "relu", "turn.lathe.toml"}, "2>&1"), "either");
}

TEST_F(OpTuning, AStepSetsKnobsAndItsImplementationFromParameters) {
    write_experiment("implementation = 'BY'\nknobs = { TILE = '2 * HALF', GRUOP = 64 }\n"
                     "[params]\nBY = ['portable']\nHALF = [32]\n");
    const json ran = run();
    EXPECT_EQ(ran.at("status"), "correct");
    EXPECT_EQ(ran.at("steps").at(0).at("knobs"), (json{{"GROUP", 256}, {"TILE", 64}}));
    EXPECT_CONTAINS(ran.at("diagnostics").dump(), "has no knob GRUOP");
    write_experiment("knobs = { TILE = 33 }\n");
    EXPECT_CONTAINS(run(2).at("message").get<std::string>(), "must be one of 32, 64");
}

TEST_F(OpTuning, AdoptsKernelsThatConformAndRunsThem) {
    // No case of the suite has this value, so it shows whose kernel ran.
    write_relu(" if (x == 12345) return 12345.5;");
    EXPECT_EQ(lathe(0, {"adopt", "relu", "mine"}).at("device"), "opencl:0");
    std::filesystem::remove_all(scratch.path() / "mine");
    EXPECT_EQ(relu_of("12345", 1), (json{"adopted", 0.5}));
    EXPECT_EQ(relu_of("2"), (json{"adopted", 0}));
    EXPECT_CONTAINS(text(0, {"selftest", "relu", "--device", "opencl"}), "relu/adopted/f64");
    EXPECT_EQ(lathe(0, {"tune-ops", "--list", "--device", "opencl"}).at("adopted_ops"), json::array({"relu"}));
    EXPECT_EQ(lathe(0, {"adopt", "relu", "--undo"}).at("dropped"), true);
    EXPECT_EQ(relu_of("12345"), (json{"portable", 0}));
}

TEST_F(OpTuning, AdoptsNothingThatIsWrongBrokenOrUnused) {
    for (const auto& [code, cause] : {std::pair{" if (x != x) return 0;", "relu/adopted/f32"},
                                      {" oops;", "oops"},
                                      {" *(GLOBAL volatile int*)8 = 1;", "relu/adopted/f32"}}) {
        write_relu(code);
        EXPECT_CONTAINS(lathe(1, {"adopt", "relu", "mine/activations.h"}).at("message").get<std::string>(), cause);
    }
    write_relu("");
    EXPECT_CONTAINS(text(2, {"adopt", "copy", "mine"}, "2>&1"), "uses no file named activations.h");
    EXPECT_CONTAINS(text(2, {"adopt", "transpose", "turn.lathe.toml"}, "2>&1"), "has no copy");
    EXPECT_EQ(relu_of("2").at(0), "portable");
}

} // namespace
} // namespace lathe
