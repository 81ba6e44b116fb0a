// What a profiled run records.
#include "small_project.hpp"
#include "support/devices.hpp"
#include "support/errors.hpp"

#include <lathe/base/directories.hpp>

#include <algorithm>

namespace lathe {
namespace {

template <typename Wanted>
std::vector<TraceEvent> events_where(const lathe::Run& run, Wanted wanted) {
    std::vector<TraceEvent> found;
    std::copy_if(run.trace.events.begin(), run.trace.events.end(), std::back_inserter(found), wanted);
    return found;
}

class Profile : public test::DeviceTest {
protected:
    lathe::Run run(const Project& project, Profiling profiling) {
        return engine.run({.project = project, .choices = {hardware().id()}, .profiling = profiling});
    }

    Engine engine;
};

TEST_P(Profile, StepsOnThreeFrameworksFollowEachOtherInEveryPass) {
    const lathe::Run done =
        run(Project::open(shared_directory() / "examples/relay/relay.lathe.toml"), {.timeline = true});
    ASSERT_EQ(done.status, Status::correct) << done.message;
    EXPECT_EQ(done.trace.notes, std::vector<std::string>{});
    const auto passes = events_where(done, [](const TraceEvent& event) { return event.name.ends_with(" pass"); });
    ASSERT_EQ(passes.size(), 4U);
    for (const TraceEvent& pass : passes) {
        const auto kernels = events_where(done, [&](const TraceEvent& event) {
            return event.track == Track::compute && event.start_ns >= pass.start_ns && event.end_ns <= pass.end_ns;
        });
        ASSERT_GE(kernels.size(), 3U);
        EXPECT_EQ(kernels[0].name + " " + kernels[0].device, "ripples native:0");
        EXPECT_EQ(kernels[1].name + " " + kernels[1].device, "square " + done.steps[1].device);
        EXPECT_EQ(kernels[2].device, hardware().id());
        EXPECT_NE(kernels[2].call, 0U) << kernels[2].name;
        EXPECT_LE(kernels[0].end_ns, kernels[1].start_ns);
        EXPECT_LE(kernels[1].end_ns, kernels[2].start_ns);
    }
}

TEST_P(Profile, ALibrarysKernelsShowUnderItsOp) {
    const std::string library = GetParam() == "cuda" ? "cublas" : GetParam() == "native" ? "openblas" : "clblast";
    const std::string text = "format = 1\n[tensors]\nx = { type = 'f32', shape = [128, 128], fill = 'uniform(0, 1)' }\n"
                             "[[step]]\nop = 'matmul'\ninputs = ['x', 'x']\noutputs = ['y']\nimplementation = '";
    const lathe::Run done =
        run({"/nowhere/op.lathe.toml", text + library + "'\n"}, {.timeline = true, .counters = true});
    ASSERT_EQ(done.status, Status::unchecked) << done.message;
    const auto kernels = events_where(done, [](const TraceEvent& event) { return event.track == Track::compute; });
    EXPECT_GE(kernels.size(), 4U);
    for (const TraceEvent& kernel : kernels) {
        EXPECT_EQ(kernel.name == "matmul", GetParam() != "cuda") << kernel.name;
        EXPECT_CONTAINS(kernel.detail, library);
    }
    EXPECT_NE(done.steps[0].counters.empty(), done.steps[0].why_no_counters.empty()) << done.steps[0].why_no_counters;
}

TEST_P(Profile, APlainRunSaysWhatItLeavesOut) {
    const lathe::Run done = run(test::small_project(test::right_body), {});
    const auto kernels = events_where(done, [](const TraceEvent& event) { return event.track == Track::compute; });
    EXPECT_EQ(kernels.size(), GetParam() == "cuda" ? 0U : 1U);
    EXPECT_EQ(done.trace.notes.size(), GetParam() == "cuda" ? 1U : 0U);
    EXPECT_TRUE(done.steps.at(0).counters.empty() && done.steps[0].why_no_counters.empty());
}

TEST_P(Profile, AWrongOrCrashingKernelIsStillBlamed) {
    const Profiling all{.timeline = true, .counters = true};
    const lathe::Run wrong = run(test::small_project("if (i < n) y[i] = x[i];"), all);
    EXPECT_EQ(wrong.status, Status::wrong);
    EXPECT_EQ(events_where(wrong, [](const TraceEvent& event) { return event.track == Track::compute; }).size(), 1U);
    EXPECT_EQ(run(test::small_project("y[i + (1L << 44)] = x[0];"), all).status, Status::crashed);
    EXPECT_EQ(run(test::small_project(test::right_body), all).status, Status::correct);
}

LATHE_ON_ALL_DEVICES(Profile);

} // namespace
} // namespace lathe
