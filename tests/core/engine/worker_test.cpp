// The life of the worker process.
#include "small_project.hpp"
#include "support/errors.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/process.hpp>
#include <lathe/engine/worker_slot.hpp>

#include <nlohmann/json.hpp>

#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace lathe {
namespace {

namespace fs = std::filesystem;
using test::small_project;

std::string worker() {
    return install_directory() / "bin/lathe-worker";
}

TEST(Worker, DiesWithItsParentInMidKernel) {
    const Pipe pipe = make_pipe();
    const int parent = ::fork();
    if (parent == 0) {
        Engine engine;
        const auto tell = [&](const Progress& progress) {
            const int id = engine.worker_id();
            if (progress.phase == Phase::running && ::write(pipe.write.get(), &id, sizeof id) < 0) {
                ::_exit(1);
            }
        };
        engine.run({small_project("while (n > 0) y[0] = 1;"), {"native"}, {.launch = std::chrono::minutes(5)}},
                   {{}, tell});
        ::_exit(1);
    }
    int id = 0;
    ASSERT_EQ(::read(pipe.read.get(), &id, sizeof id), 4);
    const Descriptor watched(static_cast<int>(::syscall(SYS_pidfd_open, id, 0)));
    ::kill(parent, SIGKILL);
    ::waitpid(parent, nullptr, 0);
    if (!watched) {
        GTEST_SKIP() << "this kernel cannot watch a process";
    }
    pollfd ended{watched.get(), POLLIN, 0};
    EXPECT_EQ(::poll(&ended, 1, 60'000), 1);
}

TEST(Worker, ThatDiedWhileIdleIsReplaced) {
    Engine engine;
    ASSERT_EQ(engine.run({small_project(test::right_body), {"native"}}).status, Status::correct);
    ::kill(engine.worker_id(), SIGKILL);
    siginfo_t ended{};
    ::waitid(P_PID, static_cast<id_t>(engine.worker_id()), &ended, WEXITED | WNOWAIT);
    EXPECT_EQ(engine.run({small_project(test::right_body), {"native"}}).status, Status::correct);
}

TEST(Worker, SharesNoFilesWithTheEngine) {
    const ScratchDirectory home;
    const ScratchDirectory elsewhere;
    fs::copy(shared_directory() / "examples/transpose", home.path());
    write_file(home.path() / "real.cl", {read_file(home.path() / "transpose.cl").text()});
    write_file(home.path() / "transpose.cl", {"#include \"real.cl\"\n"});

    // In the worker's mount namespace an empty filesystem covers the project and the store. Pipes stand for ssh.
    const std::vector<std::string> isolated{
        "unshare",
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        R"(mount -t tmpfs none "$1" && test ! -e "$1/picture.png" && cat | XDG_CACHE_HOME="$2" "$3" | cat)",
        "sh",
        home.path(),
        elsewhere.path()};
    const auto ending_in = [&](const std::string& program) {
        std::vector<std::string> command = isolated;
        command.push_back(program);
        return command;
    };
    if (const ProgramOutput trial = run_program(ending_in("true")); !trial.status.succeeded()) {
        GTEST_SKIP() << "no mount namespaces here: " << trial.text;
    }
    const BlobStore blobs(home.path() / "blobs");
    const lathe::Run run = Engine({ending_in(worker())})
                               .run({Project::open(home.path() / "transpose.lathe.toml"), {"opencl"}, {}, &blobs});
    ASSERT_EQ(run.status, Status::correct) << run.message;
    EXPECT_EQ(blobs.tensor(run.tensors.at(1).value).value().shape(), (Shape{1024, 768}));
}

TEST(Worker, ACommandThatIsNoWorkerIsNamed) {
    EXPECT_REFUSED(Engine({{"no-such-program"}}).devices(), "cannot start no-such-program");
    EXPECT_REFUSED(Engine({{"sh", "-c", "echo denied >&2"}}).devices(), "did not start a worker: denied");
    const lathe::Run run = Engine({{"sh", "-c", "echo Welcome to the server; sleep 60"}}).run({small_project("")});
    EXPECT_CONTAINS(run.message, "not Lathe's protocol");
    EXPECT_EQ(exit_status(run), 3);
}

TEST(Worker, ABadDriverDoesNotHideTheOthers) {
    const fs::path modules = install_directory() / "tests/modules";
    Engine engine({{"env", "LATHE_PLUGIN_PATH=" + (modules / "crashing").string() + ":" + (modules / "stale").string(),
                    worker()}});
    const HardwareList list = engine.devices();
    EXPECT_EQ(choose_hardware(list, "opencl").framework, "opencl");
    EXPECT_REFUSED(choose_hardware(list, "crashing"), "the crashing driver crashed: it aborted");
    EXPECT_REFUSED(choose_hardware(list, "stale"), "was built for module version");
    EXPECT_EQ(engine.run({small_project(test::right_body)}).status, Status::correct);
}

TEST(Worker, ABadOpenClDriverDoesNotHideTheOtherOpenClDrivers) {
    const ScratchDirectory vendors;
    write_file(vendors.path() / "broken.icd", {(install_directory() / "tests/modules/crashing-icd.so").string()});
    const EngineOptions options{{"env", "OCL_ICD_VENDORS=" + vendors.path().string(), worker()}};
    const HardwareList alone = Engine(options).devices();
    EXPECT_REFUSED(choose_hardware(alone, "opencl"), "the opencl driver crashed");
    EXPECT_EQ(choose_hardware(alone, "native").id(), "native:0");

    write_file(vendors.path() / "pocl.icd", {read_file("/etc/OpenCL/vendors/pocl.icd").text()});
    Engine engine(options);
    const HardwareList list = engine.devices();
    EXPECT_CONTAINS(choose_hardware(list, "opencl").driver, "Portable");
    EXPECT_EQ(list.unavailable.at(0).framework, "opencl (broken.icd)");
    EXPECT_CONTAINS(list.unavailable.at(0).fix, (vendors.path() / "broken.icd").string());
    EXPECT_EQ(engine.run({small_project(test::right_body), {"opencl"}}).status, Status::correct);
}

TEST(TuningSurvey, TheEmulatorSharesItsCoresWithTheCompilers) {
    WorkerSlot slot({});
    const Control control;
    Exchange exchange{control};
    const Job job = make_job(test::small_project(test::right_body).bundle(), {"emulator"}, exchange.files);
    EXPECT_EQ(slot.ask({{"kind", "survey"}, {"job", job}}, exchange).at("uses_host"), true);
}

} // namespace
} // namespace lathe
