// Work that is spread over the jobs of a real one-node Slurm on loopback. Its two PoCL devices stand for two GPUs.
#include "app/command_line.hpp"
#include "support/processes.hpp"
#include "support/text.hpp"
#include "sweep.hpp"

#include <pwd.h>

#include <list>

namespace lathe {
namespace {

namespace fs = std::filesystem;

class DISABLED_SlowSlurm : public CommandLine {
protected:
    void SetUp() override {
        for (const char* program : {"/usr/sbin/munged", "/usr/sbin/slurmctld", "/usr/sbin/slurmd", "/usr/bin/srun"}) {
            if (!fs::exists(program)) {
                GTEST_SKIP() << program << " is not installed (munge, slurmctld, slurmd, slurm-client)";
            }
        }
        const std::string root = scratch.path();
        fs::create_directories(root + "/state");
        fs::create_directories(root + "/spool");
        ASSERT_TRUE(run_program({"/usr/sbin/mungekey", "--keyfile=" + root + "/key"}).status.succeeded());
        write("slurm.conf", fmt::format(R"(ClusterName=loopback
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={2}
SlurmdPort={3}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={1}
SlurmdUser={1}
AuthType=auth/munge
AuthInfo=socket={0}/munge.socket
StateSaveLocation={0}/state
SlurmdSpoolDir={0}/spool
SlurmctldPidFile={0}/slurmctld.pid
SlurmdPidFile={0}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=node1 NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=node1 Default=YES State=UP
)",
                                        root, ::getpwuid(::geteuid())->pw_name, controller_.number(), node_.number()));
        ::setenv("SLURM_CONF", (root + "/slurm.conf").c_str(), 1);
        ::setenv("POCL_DEVICES", "pthread pthread", 1);
        ::unsetenv("SLURM_JOB_ID");
        start({"/usr/sbin/munged", "--foreground", "--force", "--origin=127.0.0.1", "--key-file=" + root + "/key",
               "--socket=" + root + "/munge.socket", "--pid-file=" + root + "/munged.pid",
               "--seed-file=" + root + "/seed"});
        ASSERT_TRUE(test::eventually([&] { return fs::exists(root + "/munge.socket"); })) << log();
        start({"/usr/sbin/slurmctld", "-D"});
        ASSERT_TRUE(test::eventually([&] { return controller_.answers(); })) << log();
        start({"/usr/sbin/slurmd", "-D", "-N", "node1"});
        ASSERT_TRUE(test::eventually([] {
            return run_program({"sinfo", "-h", "-o", "%t"}).text == "idle\n";
        })) << log();
    }

    void TearDown() override {
        if (daemons_.size() == 3) {
            EXPECT_TRUE(test::eventually([] { return jobs().empty(); })) << "jobs were left behind: " << jobs();
        }
        for (; !daemons_.empty(); daemons_.pop_back()) {
            ::kill(daemons_.back().id(), SIGTERM);
            daemons_.back().wait_for(std::chrono::seconds(5));
        }
        ::unsetenv("POCL_DEVICES");
    }

    /// The state of each job that has not ended, one to a line.
    static std::string jobs() { return run_program({"squeue", "-h", "-o", "%T"}).text; }
    static void cancel_jobs() { static_cast<void>(run_program({"scancel", "--name=lathe", "--state=RUNNING"})); }

    /// Starts the command, waits for it to print `part`, and interrupts it.
    void interrupt_at(const std::string& part, std::vector<std::string> command) {
        command.insert(command.begin(), install_directory() / "bin/lathe");
        const Descriptor said(
            ::open((scratch.path() / "said").c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
        Process process(command, {.output = said.get(), .errors = said.get(), .directory = scratch.path()});
        const auto text_so_far = [&] { return test::text_of(scratch.path() / "said"); };
        ASSERT_TRUE(test::eventually([&] { return text_so_far().find(part) != std::string::npos; })) << text_so_far();
        ::kill(process.id(), SIGINT);
        EXPECT_EQ(process.wait().code, 128 + SIGINT) << text_so_far();
    }

    void write_sweep(int configurations) const {
        const Project project = test::sweep_project(configurations);
        write("sweep.lathe.toml", project.text);
        write("k.cl", project.unsaved.at("k.cl"));
    }

    TuningRequest request{.project = test::sweep_project(16),
                          .choices = {"opencl"},
                          .store = scratch.path() / "store",
                          .spread = {.slurm_jobs = 2}};

private:
    void start(const std::vector<std::string>& command) {
        const Descriptor file(
            ::open((scratch.path() / "log").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
        daemons_.emplace_back(command, ProcessOptions{.output = file.get(), .errors = file.get(), .own_group = true});
    }
    [[nodiscard]] std::string log() const { return test::text_of(scratch.path() / "log"); }

    test::ReservedPort controller_;
    test::ReservedPort node_;
    std::list<Process> daemons_;
};

TEST_F(DISABLED_SlowSlurm, AKilledWorkerIsReplacedWithinItsJob) {
    const TuningResult result = test::tune_with_loss(request, test::kill_own_workers);
    EXPECT_EQ(test::correct_rows(result), 16);
    EXPECT_TRUE(result.confirmed);
    EXPECT_CONTAINS(test::joined(result.notes), "handed out again");
    EXPECT_CONTAINS(test::joined(result.notes), "The final was on node1/opencl:0 alone");
    EXPECT_EQ(run_program({"squeue", "-h", "--states=all", "-o", "%j"}).text, "lathe\nlathe\n");
    EXPECT_EQ(stored_tuning(request).rows.size(), 16);
}

TEST_F(DISABLED_SlowSlurm, ACancelledJobIsSubmittedAgain) {
    const TuningResult result = test::tune_with_loss(request, cancel_jobs);
    EXPECT_EQ(test::correct_rows(result), 16);
    EXPECT_TRUE(result.confirmed);
    EXPECT_CONTAINS(test::joined(result.notes), "was lost");
}

TEST_F(DISABLED_SlowSlurm, ABenchmarkOutlivesKilledWorkersAndCancelledJobs) {
    for (const auto harm : {test::kill_own_workers, cancel_jobs}) {
        EXPECT_CONTAINS(test::bench_with_loss(8, "opencl", request.spread, harm).cases.back().ran_on, "node1/opencl:0");
    }
    write_sweep(2);
    const json result = lathe(0, {"bench", "sweep.lathe.toml", "--set", "PAD=[0,1]", "--time", "0.1", "--slurm", "2"});
    EXPECT_EQ(result["cases"].size(), 2);
    interrupt_at("is waiting in the queue", {"bench", "sweep.lathe.toml", "--slurm", "2", "--srun=--hold"});
}

TEST_F(DISABLED_SlowSlurm, AJobThatNeverStartsHoldsNothingUp) {
    write_sweep(6);
    // The node has room for one.
    const json result = lathe(0, {"tune", "sweep.lathe.toml", "--slurm", "2", "--srun=--cpus-per-task=2"});
    EXPECT_EQ(result["results"].size(), 6);
}

TEST_F(DISABLED_SlowSlurm, AWaitingJobSaysSoAndAnInterruptionCancelsIt) {
    write_sweep(6);
    interrupt_at("is waiting in the queue", {"tune", "sweep.lathe.toml", "--slurm", "3", "--srun=--hold"});
}

TEST_F(DISABLED_SlowSlurm, SlurmsRefusalIsPassedOn) {
    write_sweep(2);
    EXPECT_CONTAINS(text(3, {"tune", "sweep.lathe.toml", "--slurm", "2", "--srun=--partition=absent"}, "2>&1"),
                    "nvalid partition");
    EXPECT_CONTAINS(text(3, {"tune", "sweep.lathe.toml", "--slurm", "1", "--device", "opencl:7"}, "2>&1"),
                    "there is no device 'opencl:7' on node1");
}

} // namespace
} // namespace lathe
