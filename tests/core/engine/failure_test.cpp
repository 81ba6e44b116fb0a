// Each way in which a kernel can fail gives its status, and costs that run alone.
#include "small_project.hpp"
#include "support/devices.hpp"
#include "support/errors.hpp"

#include <fmt/core.h>

namespace lathe {
namespace {

using namespace std::chrono_literals;
using test::small_project;

class Failure : public test::DeviceTest {
protected:
    lathe::Run run(const Project& project, Timeouts timeouts = {}, const Control& control = {}) {
        return engine_.run({project, {hardware().id()}, timeouts}, control);
    }
    lathe::Run expect(const Project& project, Status status, std::string_view message, Timeouts timeouts = {}) {
        lathe::Run failed = run(project, timeouts);
        EXPECT_EQ(label(failed.status), label(status)) << failed.message;
        EXPECT_CONTAINS(failed.message, message);
        EXPECT_EQ(failed.device.value_or(Hardware{}).id(), hardware().id());
        const lathe::Run next = run(small_project(test::right_body));
        EXPECT_EQ(next.status, Status::correct) << next.message;
        return failed;
    }

private:
    Engine engine_;
};

TEST_P(Failure, ACompileError) {
    const lathe::Run failed = expect(small_project("y[i] = oops;"), Status::compile_error, "oops");
    EXPECT_TRUE(std::any_of(failed.diagnostics.begin(), failed.diagnostics.end(),
                            [](const auto& d) { return d.line == 3 && d.severity == Severity::error; }));
}

TEST_P(Failure, OneWrongElement) {
    const lathe::Run failed =
        expect(small_project("if (i < n) y[i] = 2 * x[i] + (i == 777 ? 0.01f : 0);"), Status::wrong, "y[777]");
    EXPECT_EQ(failed.checks.at(0).agreement.wrong, 1U);
    EXPECT_EQ(failed.time.samples, 0U);
}

TEST_P(Failure, AnUnwrittenElement) {
    EXPECT_EQ(expect(small_project("if (i < n - 3) y[i] = 2 * x[i];"), Status::wrong, "written")
                  .checks.at(0)
                  .agreement.unwritten,
              3U);
}

TEST_P(Failure, AWritePastTheEndWithNoCheck) {
    const lathe::Run failed = expect(small_project("y[i] = y[i] + x[i];", "ones", ""), Status::wrong, "y[1000]");
    EXPECT_EQ(failed.overruns.at(0).elements, 24U);
}

TEST_P(Failure, AWriteBeforeTheStart) {
    EXPECT_EQ(expect(small_project("if (i < n) y[i] = 2 * x[i]; if (i == 0) y[-1] = 0;"), Status::wrong, "y[-1]")
                  .overruns.size(),
              1U);
}

TEST_P(Failure, AWildWrite) {
    expect(small_project("y[(i + 1) << 40] = 1;"), Status::crashed, "k crashed");
}

TEST_P(Failure, AnEndlessLoop) {
    expect(small_project("while (n > 0) y[0] = 1;"), Status::timeout, "k did not finish within 0.5 s",
           {.launch = 0.5s});
}

TEST_P(Failure, AStop) {
    std::stop_source stop;
    const auto when_running = [&](const Progress& progress) {
        if (progress.phase == Phase::running) {
            stop.request_stop();
        }
    };
    EXPECT_EQ(run(small_project("while (n > 0) y[0] = 1;"), {}, {stop.get_token(), when_running}).status,
              Status::stopped);
    EXPECT_EQ(run(small_project(test::right_body)).status, Status::correct);
}

TEST_P(Failure, AnArgumentThatDoesNotFit) {
    Project project = small_project(test::right_body);
    project.text.replace(project.text.find("1000]\nglobal"), 4, "2.5");
    const lathe::Run failed =
        expect(project, Status::invalid, "small.lathe.toml:7: argument 3 of k (int n) cannot hold 2.5");
    EXPECT_EQ(exit_status(failed), 2);
}

TEST_P(Failure, TensorsTooLargeAreRefusedBeforeAnyIsAllocated) {
    Project project = small_project(test::right_body);
    project.text.replace(project.text.find("[1000]"), 6, "[100000000000000]");
    EXPECT_EQ(exit_status(expect(project, Status::invalid, "x is f32[100000000000000] and needs 364 TiB, but")), 3);

    // Each of them would fit.
    project = small_project(test::right_body);
    for (int index = 0; index < 9; ++index) {
        project.text.insert(project.text.find("[[step]]"),
                            fmt::format("t{} = {{ type = 'u8', shape = [{}] }}\n", index,
                                        test::hardware_of_kind("native")->memory_bytes / 8));
    }
    expect(project, Status::invalid, "with the copies of their initial values, but the host has");
}

LATHE_ON_ALL_DEVICES(Failure);

using NativeFailure = Failure;

TEST_P(NativeFailure, AnAbortKeepsWhatWasPrinted) {
    EXPECT_CONTAINS(
        expect(small_project("std::puts(\"last words\"); std::abort();"), Status::crashed, "aborted").output,
        "last words");
}

TEST_P(NativeFailure, AnExit) {
    expect(small_project("std::_Exit(0);"), Status::crashed, "ended the process with status 0");
}

TEST_P(NativeFailure, RightOnlyTheFirstTime) {
    expect(small_project("static int calls; calls += i == 0; if (i < n && calls == 1) y[i] = 2 * x[i];"), Status::wrong,
           "when run again");
}

TEST_P(NativeFailure, PrintingForEver) {
    const lathe::Run failed = expect(small_project("for (;;) std::printf(\"%01000d\\n\", n);"), Status::timeout,
                                     "did not finish", {.launch = 1s});
    EXPECT_LE(failed.output.size(), 256U << 10U);
    EXPECT_CONTAINS(failed.output, "left out");
}

LATHE_ON_DEVICES(NativeFailure, "native");

using LimitFailure = Failure;

TEST_P(LimitFailure, TooMuchLocalMemoryIsRefusedBeforeTheDriverAborts) {
    Project project = small_project("");
    project.unsaved["k.cl"] = "#include <lathe/portable.h>\nKERNEL void k(GLOBAL float* x, GLOBAL float* y, "
                              "LOCAL_PARAMETER(float, t)) { t[0] = 1; }";
    project.text.replace(project.text.find("1000]\nglobal"), 4, "{ local_bytes = 1000000000 }");
    expect(project, Status::invalid, "(local_memory)");
}

LATHE_ON_DEVICES(LimitFailure, "pocl", "cuda", "opencl_gpu");

} // namespace
} // namespace lathe
