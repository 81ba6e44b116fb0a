#include "support/errors.hpp"
#include "support/sandbox.hpp"
#include "support/text.hpp"

#include <lathe/experiment/experiment.hpp>

#include <rapidcheck.h>

namespace lathe {
namespace {

std::string fixture() {
    return test::text_of(test::test_file("core/experiment/fixtures/format-1.lathe.toml"));
}

Experiment parse(const std::string& text) {
    return parse_experiment(text, "e.lathe.toml");
}

const std::string head = "format = 1\n";
const std::string one_step = "[[step]]\nsource = 'k.cl'\n";

TEST(ExperimentParser, ReadsFormatOneInTheFilesOrder) {
    const Experiment experiment = parse(fixture());
    EXPECT_EQ(experiment.title, "Every key");
    EXPECT_EQ(experiment.seed, 7U);
    EXPECT_EQ(experiment.sizes[1].name, "half");
    EXPECT_EQ(experiment.params[0].name, "UNROLL");
    EXPECT_FALSE(experiment.params[1].value.define);
    EXPECT_EQ(experiment.params[2].value.values.value, "['float', 'f64']");
    EXPECT_EQ(experiment.tensor_names(), (std::vector<std::string>{"y", "x", "s", "z"}));
    EXPECT_EQ(experiment.variants(), (std::vector<std::string>{"wide", "library"}));
    const std::vector<ArgumentSpec>& args = experiment.steps[0].keys.args->value;
    EXPECT_EQ(args[1].formula.value, "2.5");
    EXPECT_EQ(args[1].formula.path, (KeyPath{"step", 0U, "args", 1U}));
    EXPECT_EQ(args[1].formula.line, 26);
    EXPECT_EQ(args[5].fields[1].formula.value, "[2, 3]");
    EXPECT_EQ(experiment.checks[0].rtol->value, "0.0001");
    EXPECT_EQ(experiment.checks[2].reference->keys.source->value, "reference.cl");
    EXPECT_EQ(experiment.sweep[0].value.value, "[512, 2 * 512]");
}

TEST(ExperimentParser, ReadsWindowsTextTheSame) {
    const Experiment experiment = parse(test::as_windows_saves(fixture()));
    EXPECT_EQ(experiment.description, "Two lines,\nwith an é.");
    EXPECT_EQ(experiment.steps[0].keys.args->line, 26);
}

TEST(ExperimentParser, AppliesOverridesInOrder) {
    const Step first = parse(fixture()).steps[0];
    EXPECT_EQ(first.effective("opencl", "").source->value, "saxpy.cl");
    const StepKeys wide = first.effective("native", "wide");
    EXPECT_EQ(wide.source->value, "saxpy.cpp");
    EXPECT_EQ(wide.kernel->value, "wide");
    EXPECT_TRUE(wide.groups && !wide.global && wide.local);
    const StepKeys library = first.effective("native", "library");
    EXPECT_TRUE(library.op && library.bytes && !library.source && !library.args);
    const Step op = parse(head + "[[step]]\nop = 'a'\ninputs = []\noutputs = []\non.cuda.source = 'k.cu'").steps[0];
    EXPECT_FALSE(op.effective("cuda", "").op);
}

TEST(ExperimentParser, NamesTheLineAndTheCause) {
    const std::string tensor = head + "[tensors]\nx = { type = 'f32', shape = [] }\n";
    const std::pair<std::string, const char*> cases[]{
        {"", "e.lathe.toml:1: the file must start with 'format = 1'"},
        {"format = 2\nnew_key = 1", ":1: the file has format 2"},
        {head, "no [[step]]"},
        {head + "title = \n", ":2: this is not valid TOML"},
        {head + "title = '\xE9'", "not valid TOML"},
        {head + "[size]", ":2: unknown key 'size' at the top level; did you mean 'sizes'?"},
        {head + one_step + "globl = [1]", ":4: unknown key 'globl' in a step; did you mean 'global'?"},
        {head + one_step + "on.cude = {}", "did you mean 'cuda'?"},
        {head + one_step + "args = [\n1,\n'n +']", ":6: at column 4"},
        {head + one_step + "args = 3", "'args' must be an array, not an integer"},
        {head + one_step + "args = [{ local_byte = 1 }]", "did you mean 'local_bytes'?"},
        {head + one_step + "args = [{ struct = [1] }]", "needs its type"},
        {head + one_step + "global = [1]\ngroups = [1]", ":5: 'groups' cannot stand beside 'global'"},
        {head + one_step + "variant.default = {}", "cannot be named 'default'"},
        {head + one_step + "variant.v = { op = 'gemm' }", "needs 'inputs' and 'outputs'"},
        {head + "[step]", "write [[step]]"},
        {head + "[[step]]", ":2: a step needs a 'source' or an 'op'"},
        {head + "[sizes]\nn = 1979-05-27", "not a date or time"},
        {head + "[sizes]\nn = 1\n[params]\nn = [1]", ":5: 'n' names both a size and a parameter"},
        {head + "[tensors]\n'../x' = { file = 'x.npy' }", "'../x' cannot name a tensor"},
        {head + "[tensors]\nx = { type = 'f32' }", "needs a 'type' and a 'shape'"},
        {head + "[[step]]\nop = 'a'\ninputs = []\noutputs = ['a/b']", "cannot name a tensor"},
        {tensor + "[[step]]\nop = 'a'\ninputs = ['X']\noutputs = []", ":6: unknown tensor 'X'; did you mean 'x'?"},
        {tensor + one_step + "[[check]]\ntensor = 'x'", "a check needs 'equals'"},
        {tensor + one_step + "[[check]]\ntensor = 'x'\nequals = 1\nfile = 'f'", "cannot stand beside"},
        {head + one_step + "[sweep]\nn = [1]", "'n' is no size or parameter"},
    };
    for (const auto& bad : cases) {
        EXPECT_REFUSED(parse(bad.first), bad.second) << bad.first;
    }
}

TEST(ExperimentParser, RefusesWhatIsTooLargeOrTooDeep) {
    std::string dotted;
    for (int count = 0; count < 200'000; ++count) {
        dotted += "a.";
    }
    EXPECT_REFUSED(parse(head + dotted + "a = 1"), ":2: keys and values may nest at most 32 deep");
    EXPECT_REFUSED(parse(head + "[" + dotted + "a]"), "nest at most");
    EXPECT_REFUSED(parse(head + "a = " + std::string(100'000, '[')), "nest at most");
    EXPECT_REFUSED(parse(head + std::string(max_experiment_bytes, ' ')), "at most 1.00 MiB");
    EXPECT_EQ(parse(head + "title = '" + dotted + "' # " + dotted + "\n" + one_step).title, dotted);
}

TEST(ExperimentParser, ReadsOrRefusesAnyDamagedFile) {
    const std::string original = fixture();
    const std::vector<std::string> pieces{
        "",   "[",  "]", "[[", "{", "}", "\"", "'",    "\"\"\"",   "\\",           "=", ".",   ",",
        "\n", "\r", "#", " ",  "-", "0", "é",  "\xFF", "\xC2\xA0", "\xE2\x80\x9C", ":", {'\0'}};
    EXPECT_TRUE(rc::check([&] {
        for (int round = 0; round < 20; ++round) {
            std::string text = original;
            for (int edits = *rc::gen::inRange(1, 4); edits > 0; --edits) {
                const auto at = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size()));
                text.replace(at, *rc::gen::element(0, 0, 1, 5), *rc::gen::elementOf(pieces));
            }
            try {
                RC_ASSERT(!parse(text).steps.empty());
            } catch (const ExperimentError& error) {
                RC_ASSERT(error.diagnostic().line >= 1);
            }
        }
    }));
}

} // namespace
} // namespace lathe
