// Devices of another machine, through a real sshd.
#include "app/command_line.hpp"
#include "core/engine/small_project.hpp"
#include "sweep.hpp"

#include <lathe/engine/hosts.hpp>
#include <lathe/engine/relay_protocol.hpp>
#include <lathe/engine/ssh.hpp>

#include <sys/stat.h>

namespace lathe {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using test::right_body;
using test::small_project;

constexpr const char* endless = "while (n > 0) y[0] = 1;";

class Ssh : public CommandLine {
protected:
    void SetUp() override {
        if (!test::LoopbackHost::available()) {
            GTEST_SKIP() << test::LoopbackHost::absence;
        }
        host.emplace().link_worker();
    }
    void TearDown() override { ::unsetenv("LATHE_LINK_TIMEOUT"); }

    /// Does `harm` once the kernel runs.
    lathe::Run run_harmed(const std::function<void()>& harm) {
        const auto when_running = [&, done = false](const Progress& progress) mutable {
            if (progress.phase == Phase::running && !std::exchange(done, true)) {
                harm();
            }
        };
        return engine.run({small_project(endless), {"box/native"}, {.launch = 5min}}, {{}, when_running});
    }

    std::optional<test::LoopbackHost> host;
    Engine engine;
};

using DISABLED_SlowSsh = Ssh;

TEST_F(Ssh, ARunIsTheHostsAndIsComparedOnlyWithItsRuns) {
    RunStore store(scratch.path());
    lathe::Run local = engine.run({small_project(right_body), {"opencl"}});
    store.add(local);
    lathe::Run run = engine.run(
        {.project = small_project(right_body), .choices = {"box/opencl:1"}, .profiling = {.timeline = true}});
    ASSERT_EQ(run.status, Status::correct) << run.message;
    store.add(run);
    EXPECT_EQ(store.load(run.id).device.value().id(), "box/opencl:1");
    EXPECT_EQ(run.steps.at(0).device, "box/opencl:1");
    EXPECT_FALSE(store.baseline_for(run));
    EXPECT_EQ(engine.fetch(run.tensors.at(1).value).values<float>()[7],
              2 * engine.fetch(run.tensors.at(0).value).values<float>()[7]);

    // The host's lane and the device's are on one clock: no kernel starts before its launch.
    std::vector<std::int64_t> launches;
    std::vector<std::int64_t> kernels;
    for (const TraceEvent& event : run.trace.events) {
        if (event.activity == Activity::launch) {
            EXPECT_EQ(event.device, "box/opencl:1");
            (event.track == Track::host ? launches : kernels).push_back(event.start_ns);
        }
    }
    ASSERT_FALSE(kernels.empty() || launches.empty());
    EXPECT_GE(std::ranges::min(kernels), std::ranges::min(launches));
}

TEST_F(Ssh, ACrashOrAnEndlessLoopIsTheKernelsFaultAndKeepsTheConnection) {
    const lathe::Run crashed =
        engine.run({small_project(R"(puts("last words"); y[i + (1L << 44)] = 0;)"), {"box/native"}});
    EXPECT_EQ(crashed.status, Status::crashed);
    EXPECT_CONTAINS(crashed.message, "an invalid memory access");
    EXPECT_CONTAINS(crashed.output, "last words");
    EXPECT_EQ(engine.run({small_project(endless), {"box/native"}, {.launch = 100ms}}).status, Status::timeout);
    EXPECT_EQ(engine.run({small_project(right_body), {"box/native"}}).status, Status::correct);
    EXPECT_EQ(host->logins(), 1);
}

TEST_F(Ssh, AWorkerThatDiesWhileIdleDoesNotCostTheConnection) {
    const RunRequest request{small_project(right_body), {"box/native"}};
    ASSERT_EQ(engine.run(request).status, Status::correct);
    const std::size_t before = host->logins();
    ASSERT_FALSE(host->workers().empty());
    test::kill_all(host->workers());
    std::this_thread::sleep_for(500ms); // For the relay's news of it to arrive.
    EXPECT_EQ(engine.run(request).status, Status::correct);
    EXPECT_EQ(host->logins(), before);
}

TEST_F(Ssh, ADroppedConnectionIsNotTheKernelsFault) {
    const lathe::Run run = run_harmed([&] {
        EXPECT_FALSE(host->workers().empty());
        host->drop_connections();
    });
    EXPECT_CONTAINS(run.message, "the connection to box was lost");
    EXPECT_TRUE(run.unavailable);
    EXPECT_EQ(exit_status(run), 3);
    EXPECT_TRUE(test::eventually([&] { return host->workers().empty(); })) << "the endless kernel was left running";
    EXPECT_EQ(engine.run({small_project(right_body), {"box/native"}}).status, Status::correct);
}

TEST_F(Ssh, AStalledConnectionIsGivenUp) {
    ::setenv("LATHE_LINK_TIMEOUT", "4", 1);
    // The kernel sleeps, and ssh is frozen.
    const auto freeze = [&](const Progress& progress) {
        if (progress.phase == Phase::running) {
            ::kill(engine.worker_id(), SIGSTOP);
        }
    };
    const lathe::Run run = engine.run(
        {small_project(R"(if (system("sleep 60")) y[0] = 0;)"), {"box/native"}, {.launch = 2s}}, {{}, freeze});
    EXPECT_EQ(run.message, "the connection to box was lost: it gave no answer for 4 s");
}

TEST_F(Ssh, AFileTravelsOnceAndIsCheckedWhenItIsUsedAgain) {
    const Project project = small_project(right_body);
    const fs::path kept = host->home() / "cache/lathe/received" / content_id(project.unsaved.at("k.cl"));
    const auto inode_after_compiling = [&] {
        EXPECT_EQ(Engine().compile({project, {"box/opencl"}}).status, Status::compiled);
        struct stat facts {};
        EXPECT_EQ(::stat(kept.c_str(), &facts), 0);
        return facts.st_ino;
    };
    // Whatever arrives is written to a new file.
    const ino_t first = inode_after_compiling();
    EXPECT_EQ(inode_after_compiling(), first);
    EXPECT_EQ(fs::status(kept.parent_path()).permissions(), fs::perms::owner_all);
    write_file(kept, {"damaged"});
    inode_after_compiling();
    EXPECT_EQ(read_file(kept).text(), project.unsaved.at("k.cl"));
}

TEST_F(Ssh, EachFailureToLogInSaysWhatToDo) {
    EXPECT_REFUSED(ask_host("stranger"), "run 'ssh stranger' in a terminal once");
    EXPECT_REFUSED(ask_host("locked"), "'ssh-copy-id locked'");
    EXPECT_REFUSED(ask_host("closed"), "Connection refused");
    host->on_login("echo 'Which project?'; read answer");
    ::setenv("LATHE_LINK_TIMEOUT", "2", 1);
    EXPECT_REFUSED(ask_host("mute"), "cannot reach mute: it gave no answer for 2 s");
    ::setenv("LATHE_LINK_TIMEOUT", "4", 1);
    EXPECT_REFUSED(ask_host("box"), "after \"Which project?\"");
}

TEST_F(Ssh, ALoginScriptThatPrintsIsSkippedAndNamed) {
    host->on_login("echo 'Welcome to the LTH lab'");
    const HostReport report = ask_host("box");
    EXPECT_EQ(choose_hardware(report.hardware, "box/opencl:1").id(), "box/opencl:1");
    EXPECT_CONTAINS(report.warning, "prints \"Welcome to the LTH lab\"");
    host->on_login("yes | head -c 100000");
    EXPECT_REFUSED(ask_host("box"), "printed more than 64 KiB");
}

TEST_F(Ssh, TheCommandLineCopiesTheWorkerAndUsesIt) {
    fs::remove(host->worker_folder());
    EXPECT_CONTAINS(text(3, {"devices", "--host", "box"}, "2>&1"), "'lathe hosts install box' copies it there");
    EXPECT_CONTAINS(text(3, {"hosts", "add", "closed"}, "2>&1"), "cannot reach closed");
    EXPECT_EQ(lathe(0, {"hosts", "add", "box"})["hosts"][0]["state"], "no_worker");
    EXPECT_EQ(lathe(0, {"hosts", "install", "box"})["hosts"][0]["state"], "ready");
    EXPECT_EQ(lathe(0, {"devices", "--host", "box", "--device", "opencl:1"})["devices"][0]["host"], "box");

    write("x.csv", "-1,2\n");
    EXPECT_EQ(lathe(0, {"op", "relu", "x.csv", "--out", "y.csv", "--host", "box", "--device", "native"})["device"],
              "box/native:0");
    EXPECT_EQ(lathe(0, {"tensor", "y.csv"})["tensors"][0]["min"], 0);

    // Nothing that the copy needs comes from this installation, or from this machine's own libraries.
    ASSERT_EQ(engine.compile({small_project(right_body), {"box/native"}}).status, Status::compiled);
    std::ifstream maps(fmt::format("/proc/{}/maps", host->workers().at(0)));
    for (std::string line; std::getline(maps, line);) {
        if (line.find("liblathe") != std::string::npos || line.find("libfmt") != std::string::npos ||
            line.find("libjpeg") != std::string::npos) {
            EXPECT_CONTAINS(line, host->worker_folder().string());
        }
    }

    write_file(host->worker_folder() / build_id_file, {"of an earlier build"});
    EXPECT_CONTAINS(text(3, {"run", example("transpose"), "--host", "box"}, "2>&1"),
                    "the worker on box is of another build");
    EXPECT_EQ(lathe(0, {"hosts"})["hosts"][0]["state"], "other_version");
    text(0, {"hosts", "remove", "box"});
    EXPECT_TRUE(lathe(0, {"hosts"}).at("hosts").empty());
    EXPECT_CONTAINS(text(2, {"devices", "--host=-v"}, "2>&1"), "is no host");
    EXPECT_CONTAINS(text(2, {"devices", "--host", "box", "--device", "twin/native"}, "2>&1"), "is not on --host box");
}

TEST_F(Ssh, ATuningOutlivesDroppedConnections) {
    const TuningRequest request{
        .project = test::sweep_project(8), .choices = {"box/opencl:0"}, .spread = {.others = {"twin/opencl:1"}}};
    const TuningResult result = test::tune_with_loss(request, [&] { host->drop_connections(); });
    EXPECT_EQ(test::correct_rows(result), 8);
    EXPECT_TRUE(result.confirmed);
    EXPECT_CONTAINS(test::joined(result.notes), "was lost");
}

TEST_F(Ssh, ABenchmarkOutlivesDroppedConnections) {
    const BenchmarkResult result = test::bench_with_loss(4, "box/", {}, [&] { host->drop_connections(); });
    EXPECT_EQ(result.devices.at(0).hardware.id(), "box/opencl:0");

    // A file never makes Lathe log in anywhere: only --host does.
    write_benchmark(scratch.path() / "old.json", result);
    text(0, {"bench", "old.json", "--out", "here.json"});
    text(0, {"bench", "old.json", "--out", "there.json", "--host", "twin"});
    EXPECT_EQ(read_benchmark(scratch.path() / "here.json").devices.at(0).hardware.id(), "opencl:0");
    EXPECT_EQ(read_benchmark(scratch.path() / "there.json").devices.at(0).hardware.id(), "twin/opencl:0");
}

TEST_F(Ssh, ATuningWhoseHostGoesAwayKeepsItsRows) {
    TuningRequest request{.project = test::sweep_project(50), .choices = {"box/opencl"}, .store = scratch.path()};
    const auto end_host = [&](const TuningResult& now) {
        if (now.rows.size() == 3) {
            host->shut_down();
        }
    };
    EXPECT_REFUSED(tune(request, {.on_result = end_host}), "What was measured is kept (3 configurations)");
    host.emplace().link_worker();
    EXPECT_EQ(test::correct_rows(stored_tuning(request)), 3);
    request.choices.device = "twin/opencl";
    EXPECT_TRUE(stored_tuning(request).rows.empty());
}

TEST_F(DISABLED_SlowSsh, PeaksSelfTestAndInspectionAreTheHosts) {
    EXPECT_FALSE(lathe(0, {"devices", "--peaks", "--device", "box/native"})["devices"][0]["peaks"].is_null());
    EXPECT_TRUE(lathe(0, {"devices", "--device", "twin/native"})["devices"][0]["peaks"].is_null());
    EXPECT_CONTAINS(text(0, {"selftest", "relu", "--host", "box", "--device", "native"}), "passed   box/native:0");
    write("k.cu", "__global__ void k(float* y, int n) { __shared__ float t[4]; y[0] = t[n + 4]; }\n");
    const std::size_t before = host->logins();
    EXPECT_EQ(lathe(1, {"inspect", "k.cu", "--host", "box"})["findings"][0]["kind"], "out_of_bounds");
    EXPECT_GT(host->logins(), before);
}

} // namespace
} // namespace lathe
