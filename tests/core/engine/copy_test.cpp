// "Edit a copy": the kernels that take an op's place compute what the op did.
#include "support/errors.hpp"

#include <lathe/engine/op_tuning.hpp>
#include <lathe/experiment/op_experiment.hpp>
#include <lathe/experiment/step_edit.hpp>

#include <algorithm>

namespace lathe {
namespace {

/// The op's example, with no size above 7.
Project small_example(const OpInfo& op) {
    OpUse use = example_use(op);
    for (Named<std::string>& size : use.sizes) {
        size.value = std::to_string(std::min(std::stoi(size.value), 7));
    }
    return {"/nowhere/op.lathe.toml", op_experiment(op, use)};
}

TEST(KernelCopy, PassesTheOpsOwnChecks) {
    Engine engine;
    // Several outputs; a workspace; a table that the plan fills and elements moved as integers; structs and a skipped
    // input.
    for (const char* name : {"swap", "iamax", "transpose", "rnn"}) {
        const Project copy = engine.copy_kernels({small_example(engine.op(name)), {"opencl"}}, 0);
        EXPECT_TRUE(
            std::ranges::none_of(copy.parse().steps, [](const Step& step) { return step.keys.op.has_value(); }));
        const lathe::Run run = engine.run({copy, {"opencl"}});
        EXPECT_EQ(run.status, Status::correct) << run.message << '\n' << copy.text;
    }
}

TEST(KernelCopy, KeepsItsPlaceInAPipelineOnTheCpu) {
    Engine engine;
    Project project = small_example(engine.op("transpose"));
    for (const char* name : {"softmax", "transpose"}) {
        const Experiment experiment = project.parse();
        project.text =
            append_op_step(project.text, engine.op(name), {flow_of(experiment, experiment.steps.size() - 1).output});
    }
    const lathe::Run run = engine.run({engine.copy_kernels({project, {"native"}}, 1), {"native"}});
    ASSERT_EQ(run.status, Status::correct) << run.message;
    EXPECT_EQ(run.steps.front().device, "native:0");
    EXPECT_EQ(run.steps[1].source, "kernels/softmax.cl");
    EXPECT_EQ(run.steps.back().name, "transpose");
}

TEST(KernelCopy, IsFoundByItsStep) {
    Engine engine;
    Project project = small_example(engine.op("softmax"));
    project.text = append_op_step(project.text, engine.op("relu"), {flow_of(project.parse(), 0).output});
    project = engine.copy_kernels({project, {"opencl"}}, 1);
    EXPECT_FALSE(copied_kernels(project, 0));
    project = engine.copy_kernels({project, {"opencl"}}, 0);
    EXPECT_EQ(copied_kernels(project, 0).value().op, "softmax");
    EXPECT_EQ(copied_kernels(project, project.parse().steps.size() - 1).value().op, "relu");
    EXPECT_FALSE(is_copied_kernel(project.text, "kernels.cl"));
}

TEST(KernelCopy, DISABLED_SlowIsAdoptedAsItIsThoughItWasMadeForOneCall) {
    Engine engine;
    for (const char* name : {"max_pool", "transpose", "softmax", "lrn"}) {
        const OpInfo op = engine.op(name);
        const Project example{"/nowhere/op.lathe.toml", op_experiment(op, example_use(op))};
        const CopiedKernels copy = copied_kernels(engine.copy_kernels({example, {"opencl"}}, 0)).value();
        const AdoptionResult result = adopt_kernels("opencl", copy.op, copy.files);
        EXPECT_TRUE(result.adopted) << result.cases.back().name << ": " << result.cases.back().message;
        EXPECT_EQ(engine.run({example, {"opencl"}}).steps.at(0).implementation, "adopted");
        EXPECT_TRUE(drop_adopted_kernels("opencl", name));
    }
}

TEST(KernelCopy, RefusesAStepThatIsNoOp) {
    Engine engine;
    EXPECT_REFUSED(engine.copy_kernels({small_example(engine.op("copy")), {"opencl"}}, 1), "step 2 is no op");
}

} // namespace
} // namespace lathe
