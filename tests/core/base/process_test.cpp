#include "support/errors.hpp"

#include <lathe/base/process.hpp>

#include <unistd.h>

#include <csignal>

namespace lathe {
namespace {

TEST(Process, GivesBothStreamsAndTheExitStatus) {
    const ProgramOutput output = run_program({"sh", "-c", "echo out; echo err >&2; exit 7"});
    EXPECT_EQ(output.text, "out\nerr\n");
    EXPECT_EQ(output.status.code, 7);
    EXPECT_FALSE(output.status.succeeded());
}

TEST(Process, ArgumentsPassThroughNoShell) {
    EXPECT_EQ(run_program({"printf", "%s", "a b; $HOME *"}).text, "a b; $HOME *");
}

TEST(Process, RunsInTheGivenFolderAndTheCLocale) {
    const ScratchDirectory folder;
    write_file(folder.path() / "marker", {});
    EXPECT_EQ(run_program({"sh", "-c", "ls; echo $LC_ALL"}, folder.path()).text, "marker\nC\n");
}

TEST(Process, InheritsOnlyTheStandardStreams) {
    const int stray = ::dup(0);
    const std::string listed = run_program({"sh", "-c", "ls /proc/$$/fd; true"}).text;
    ::close(stray);
    EXPECT_EQ(listed, "0\n1\n2\n");
}

TEST(Process, MoreOutputThanAPipeHoldsDoesNotBlock) {
    EXPECT_EQ(run_program({"head", "-c", "1000000", "/dev/zero"}).text.size(), 1'000'000U);
}

TEST(Process, AMissingProgramIsNamed) {
    EXPECT_REFUSED(run_program({"no-such-program"}), "no-such-program");
}

TEST(Process, KillingAGroupAlsoEndsItsChildren) {
    Pipe pipe = make_pipe();
    Process process({"sh", "-c", "sleep 1000 & echo; wait"}, {.output = pipe.write.get(), .own_group = true});
    pipe.write = {};
    char byte = 0;
    ASSERT_EQ(::read(pipe.read.get(), &byte, 1), 1);
    EXPECT_FALSE(process.wait_for(std::chrono::milliseconds(1)));
    process.kill();
    EXPECT_EQ(process.wait().signal, SIGKILL);
    EXPECT_EQ(::read(pipe.read.get(), &byte, 1), 0) << "the pipe ends only once `sleep` is gone too";
}

TEST(Process, DestructionLeavesNothingRunning) {
    int id = 0;
    {
        const Process process({"sleep", "1000"}, {});
        id = process.id();
    }
    EXPECT_EQ(::kill(id, 0), -1);
}

} // namespace
} // namespace lathe
