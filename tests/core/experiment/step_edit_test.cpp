#include "support/errors.hpp"

#include <lathe/experiment/experiment_edit.hpp>
#include <lathe/experiment/step_edit.hpp>

namespace lathe {
namespace {

const std::string chain = R"toml(format = 1

[tensors]
x = { type = "f32", shape = [4, 6], fill = "normal" }
w = { type = "f32", shape = [6, 2], fill = "normal" }
k = { type = "f32", shape = [4, 6] }

# Mine.
[[step]]
source = "k.cl"
args = ["k", "x", 24]
[step.on.native]
source = "k.cpp"

[[step]]
op = "softmax" # rows
inputs = ["k"]
outputs = ["s"]

[[step]]
op = "matmul"
inputs = ["s", "w"]
outputs = ["y"]

[[check]]
tensor = "s"
equals = "reference(s)"
)toml";

/// "x>k k>s".
std::string flows(const std::string& text) {
    const Experiment experiment = parse_experiment(text, "e");
    std::string all;
    for (std::size_t step = 0; step < experiment.steps.size(); ++step) {
        const StepFlow flow = flow_of(experiment, step);
        all += (step > 0 ? " " : "") + flow.input + ">" + flow.output;
    }
    return all;
}

TEST(StepEdit, SwappingTurnsTheFlowRoundAndKeepsComments) {
    EXPECT_EQ(flows(chain), "x>k k>s s>y");
    const std::string swapped = swap_steps(chain, 0);
    EXPECT_EQ(flows(swapped), "x>s s>k k>y");
    EXPECT_CONTAINS(swapped, "outputs = [\"s\"]\n\n# Mine.\n[[step]]\nsource = \"k.cl\"");
    EXPECT_TRUE(parse_experiment(swapped, "e").steps[1].effective("native", "").source->value == "k.cpp");
    EXPECT_EQ(swap_steps(swapped, 0), chain);
}

TEST(StepEdit, TablesSwapHoweverTheyAreWritten) {
    EXPECT_EQ(swap_tables("a = [{ b = 1 }, { b = 2 }]", "a", 0), "a = [{ b = 2 }, { b = 1 }]");
    EXPECT_EQ(swap_tables("\xEF\xBB\xBF# c\r\n[[a]]\r\nb = 1\r\n[[a]]\r\nb = 2", "a", 0),
              "\xEF\xBB\xBF[[a]]\r\nb = 2\r\n# c\r\n[[a]]\r\nb = 1\r\n");
    EXPECT_THROW(static_cast<void>(swap_tables("[[a]]\n", "a", 0)), Error);
}

TEST(StepEdit, ARemovedStepIsBypassed) {
    const std::string without_softmax = remove_step(chain, 1);
    EXPECT_EQ(flows(without_softmax), "x>k k>y");
    EXPECT_TRUE(parse_experiment(without_softmax, "e").checks.empty());
    EXPECT_EQ(flows(remove_step(chain, 0)), "x>s s>y");
    EXPECT_EQ(parse_experiment(remove_step(chain, 2), "e").tensor_names(), (std::vector<std::string>{"x", "k", "s"}));
    EXPECT_THROW(static_cast<void>(remove_step(remove_step(without_softmax, 0), 0)), Error);
}

TEST(StepEdit, ARenamedOutputIsFollowed) {
    const auto outputs = *parse_experiment(chain, "e").steps[1].keys.outputs;
    const std::string renamed = rename_output(chain, 1, outputs, 0, "p");
    EXPECT_EQ(flows(renamed), "x>k k>p p>y");
    EXPECT_CONTAINS(renamed, "tensor = \"p\"\nequals = \"reference(p)\"");
    EXPECT_THROW(static_cast<void>(rename_output(chain, 1, outputs, 0, "no name")), Error);
    EXPECT_THROW(static_cast<void>(rename_output(chain, 1, outputs, 0, "-")), Error);
}

TEST(StepEdit, ANewOpsOtherInputsFitItsFeed) {
    const OpInfo op{.name = "product",
                    .inputs = {{"x"}, {"w"}},
                    .outputs = {{"y"}},
                    .example = {{{"m", 7}, {"k", 8}, {"n", 9}}, {"[m, k]", "[k, n]"}}};
    const std::string text = append_op_step(chain, op, {"y", TensorSpec{ElementType::f64, {4, 2}}});
    EXPECT_EQ(flows(text), "x>k k>s s>y y>y2");
    EXPECT_CONTAINS(text, "w2 = { type = \"f64\", shape = [2, 9]");
    EXPECT_CONTAINS(text, "outputs = [\"y2\"]\n\n[[check]]");
}

} // namespace
} // namespace lathe
