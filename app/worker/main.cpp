// lathe-worker: executes experiments for an engine at the other end of its standard streams. Specific to Linux.
#include "opencl_drivers.hpp"
#include "relay.hpp"
#include "server.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/compute/backend.hpp>
#include <lathe/engine/relay_protocol.hpp>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace {

/// Takes along any compiler that is still running, if this process leads its own group.
[[noreturn]] void die_as_orphan(const std::string& scratch) {
    std::error_code ignored;
    if (!scratch.empty()) {
        std::filesystem::remove_all(scratch, ignored);
    }
    ::kill(::getpgrp() == ::getpid() ? 0 : ::getpid(), SIGKILL);
    ::_exit(1);
}

/// The engine's end closes however it dies, on this machine or another, and whatever the main thread is stuck in.
void watch_engine(int input, const std::string& scratch) {
    pollfd watched{input, POLLRDHUP, 0};
    while (::poll(&watched, 1, -1) <= 0) {
    }
    die_as_orphan(scratch);
}

} // namespace

int main(int argc, char** argv) {
    // The loader has read the path to a copy's own libraries by now, and compilers must not get them.
    if (const char* usual = std::getenv(lathe::usual_library_path_variable)) {
        *usual == '\0' ? ::unsetenv("LD_LIBRARY_PATH") : ::setenv("LD_LIBRARY_PATH", usual, 1);
        ::unsetenv(lathe::usual_library_path_variable);
    }
    if (argc == 2 && argv[1] == lathe::worker::try_opencl_argument) {
        ::_exit(lathe::Framework::load("opencl").hardware().empty() ? 1 : 0);
    }
    if (::isatty(STDIN_FILENO) != 0) {
        std::fputs("lathe-worker is started by lathe, and takes no commands from a terminal\n", stderr);
        return 2;
    }
    // Kernels print to standard output, so the protocol moves to descriptors of its own.
    const int input = ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
    const int output = ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
    ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    std::signal(SIGPIPE, SIG_IGN);

    if (argc == 2 && argv[1] == lathe::relay_argument) {
        lathe::worker::relay(input, output);
        return 0;
    }

    // A tuning pauses workers, and one that is paused could not notice that the engine has been killed.
    ::prctl(PR_SET_PDEATHSIG, SIGCONT);

    // Crashes are routine here, and dumping a driver's address space takes seconds.
    const rlimit no_core{0, 0};
    ::setrlimit(RLIMIT_CORE, &no_core);

    // OpenMP's idle threads would spin for milliseconds. On a busy machine that holds the core that the other
    // threads need, and every sample then measures the scheduler.
    if (lathe::environment("OMP_WAIT_POLICY").empty()) {
        ::setenv("GOMP_SPINCOUNT", "3000", 0);
    }

    const std::string scratch = lathe::environment("LATHE_WORKER_SCRATCH");
    std::thread(watch_engine, input, scratch).detach();
    try {
        lathe::worker::serve(input, output);
    } catch (const std::exception&) {
        die_as_orphan(scratch);
    }
    ::_exit(0); // Drivers can hang in their exit handlers.
}
