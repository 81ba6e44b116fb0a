// What a good run reports.
#include "small_project.hpp"
#include "support/devices.hpp"
#include "support/errors.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/files.hpp>
#include <lathe/engine/tuner.hpp>
#include <lathe/experiment/op_experiment.hpp>

namespace lathe {
namespace {

using test::small_project;

Project example(const std::string& name) {
    return Project::open(shared_directory() / "examples" / name / (name + ".lathe.toml"));
}

class GoodRun : public test::DeviceTest {
protected:
    lathe::Run run(const Project& project, const std::string& variant = "") {
        return engine.run({project, {hardware().id(), variant}});
    }

    Engine engine;
};

TEST_P(GoodRun, EveryExampleIsCorrectInEveryVariant) {
    for (const char* name : {"transpose", "saxpy", "gemm", "pipeline", "convnet"}) {
        std::vector<std::string> variants = example(name).parse().variants();
        variants.emplace_back();
        for (const std::string& variant : variants) {
            const lathe::Run done = run(example(name), variant);
            EXPECT_EQ(done.status, Status::correct) << name << " " << variant << ": " << done.message;
            EXPECT_TRUE(0 < done.time.low && done.time.low <= done.time.median && done.time.median <= done.time.high)
                << name;
            EXPECT_EQ(done.time.samples, done.samples_ms.size());
            EXPECT_EQ(done.steps.at(0).device, hardware().id());
        }
    }
}

TEST_P(GoodRun, EveryOpsExampleIsCorrect) {
    if (GetParam() == "pocl") {
        GTEST_SKIP() << "the conformance suite runs the same kernels, and PoCL takes minutes to compile them";
    }
    for (const OpInfo& op : engine.ops().ops) {
        const lathe::Run done = run({"/nowhere/op.lathe.toml", op_experiment(op, example_use(op))});
        EXPECT_EQ(done.status, Status::correct) << op.name << ": " << done.message;
    }
}

TEST_P(GoodRun, InPlaceInputsAreRestoredAndTheResultIsOfOnePass) {
    const lathe::Run done = run(small_project("if (i < n) y[i] = y[i] + 1;", "ones", "y + 1"));
    ASSERT_EQ(done.status, Status::correct) << done.message;
    EXPECT_GT(done.time.samples, 1U);
    EXPECT_EQ(engine.fetch(done.tensors.at(1).value).values<float>()[999], 2.0F);
}

TEST_P(GoodRun, AKernelPrintsOnceAndTheWorkerStaysWarm) {
    const Project project =
        small_project(std::string(test::right_body) + R"( if (i == 5) printf("item %d\n", (int)i);)", "", "");
    const lathe::Run first = run(project);
    const int worker = engine.worker_id();
    const lathe::Run second = run(project);
    EXPECT_EQ(second.status, Status::unchecked) << second.message;
    EXPECT_EQ(second.output, "item 5\n");
    EXPECT_EQ(std::pair(first.cache_warm, second.cache_warm), std::pair(false, true));
    EXPECT_EQ(engine.worker_id(), worker);
}

TEST_P(GoodRun, AReferenceKernelMayBeOfAnotherFramework) {
    Project project = small_project(test::right_body, "", "");
    project.text += "[[check]]\ntensor = 'y'\nsource = 'reference.cpp'\nargs = ['x', 'y']\n";
    const auto with_reference = [&](const std::string& loop) {
        project.unsaved["reference.cpp"] =
            "extern \"C\" void r(const float* x, float* y) { for (int i = 0; " + loop + "; }";
        return run(project);
    };
    EXPECT_EQ(with_reference("i < 1000; ++i) y[i] = x[i] + x[i]").status, Status::correct);
    EXPECT_EQ(with_reference("i < 1000; ++i) y[i] = x[i]").status, Status::wrong);
    EXPECT_CONTAINS(with_reference("i < 990; ++i) y[i] = 2 * x[i]").message, "left 10 elements of y unwritten");
    EXPECT_CONTAINS(with_reference("i < 1000; ++i) y[i] += 2 * x[i]").message, "left NaN in 1,000 elements of y");
}

TEST_P(GoodRun, WarnsWhenItShowsNothing) {
    const auto warning = [&](const Project& project) {
        const lathe::Run done = run(project);
        EXPECT_TRUE(done.passed()) << done.message;
        return done.diagnostics.empty() ? "" : done.diagnostics.back().message;
    };
    EXPECT_CONTAINS(warning(small_project("if (i > 2 * n) y[0] = x[0];", "", "")), "y was never written");
    EXPECT_CONTAINS(warning(small_project("if (i < n) y[i] = y[i] + x[i];", "", "")), "y is all NaN");
    EXPECT_CONTAINS(warning(small_project("if (i < n) y[i] = y[i] + x[i];", "", "sqrt(-x)")),
                    "the reference for y is all NaN");
}

TEST_P(GoodRun, AnOpWhoseTermsCancelIsJudgedByTheirSize) {
    const auto summed = [&](const std::string& check) {
        return run({"/nowhere/sum.lathe.toml",
                    "format = 1\n[tensors]\nx = { type = 'f32', shape = [3001], fill = '[[0.1, 0.7, -0.8][i % 3] for i "
                    "in range(3000)] + [0]' }\n"
                    "[[step]]\nop = 'reduce_mean'\ninputs = ['x']\noutputs = ['y']\n[[check]]\ntensor = 'y'\n" +
                        check});
    };
    const lathe::Run done = summed("equals = 'reference(y)'");
    ASSERT_EQ(done.status, Status::correct) << done.message;
    EXPECT_LT(done.checks.at(0).agreement.tolerance.atol, 3e-6);
    EXPECT_EQ(summed("equals = 'reduce_mean(x) + 1e-7'").status, Status::wrong);
}

TEST_P(GoodRun, ATuningAllowsForTermsThatCancelToo) {
    const Project project{"/nowhere/sum.lathe.toml",
                          "format = 1\n[params]\nP = { values = [1, 2], define = false }\n[tensors]\n"
                          "x = { type = 'f32', shape = [3001], fill = '[[0.1, 0.7, -0.8][i % 3] for i in "
                          "range(3000)] + [0]' }\n[[step]]\nop = 'reduce_mean'\ninputs = ['x']\noutputs = ['y']\n"
                          "[[check]]\ntensor = 'y'\nequals = 'reference(y)'"};
    const TuningResult result = tune({.project = project, .choices = {hardware().id()}});
    ASSERT_EQ(result.rows.size(), 2U);
    for (const TuningRow& row : result.rows) {
        EXPECT_EQ(row.status, Status::correct) << row.message;
    }
}

TEST_P(GoodRun, ABareKernelRunsWithChosenSizesAndDefines) {
    Project project = small_project("if (i < n) y[i] = FACTOR * x[i];");
    const std::string file = GetParam() == "native" ? "k.cpp" : "k.cl";
    project = {"/nowhere/" + file, "format = 1\n[[step]]\nsource = '" + file + "'\n", project.unsaved};
    const lathe::Run done = engine.run({project, {hardware().id(), "", {{"FACTOR", "3"}, {"n", "1024"}}}});
    ASSERT_EQ(done.status, Status::unchecked) << done.message << "\n" << done.experiment_text;
    const HostTensor x = engine.fetch(done.tensors.at(0).value);
    ASSERT_EQ(x.size(), 1024U);
    EXPECT_EQ(engine.fetch(done.tensors.at(1).value).values<float>()[7], 3 * x.values<float>()[7]);
}

LATHE_ON_ALL_DEVICES(GoodRun);

TEST(GoodRunOnTwoDevices, RecordsTheImplicitTransferAndKeepsItsTensors) {
    const ScratchDirectory scratch;
    const BlobStore blobs(scratch.path());
    const lathe::Run done = Engine().run({example("pipeline"), {"opencl"}, {}, &blobs});
    ASSERT_EQ(done.status, Status::correct) << done.message;
    EXPECT_EQ(done.steps.back().device, "native:0");
    EXPECT_TRUE(std::any_of(done.trace.events.begin(), done.trace.events.end(), [](const TraceEvent& event) {
        return event.activity == Activity::transfer && event.detail == "weights, read by nrm2";
    }));
    for (const TensorResult& tensor : done.tensors) {
        EXPECT_TRUE(blobs.tensor(tensor.value)) << tensor.name;
    }
}

} // namespace
} // namespace lathe
