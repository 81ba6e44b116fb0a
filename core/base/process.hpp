// Starting other programs, never through a shell. Specific to POSIX.
#pragma once

#include "files.hpp"

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace lathe {

struct ExitStatus {
    int code = 0;   ///< The exit status, when the program ended by itself.
    int signal = 0; ///< The signal that killed it, or 0.

    [[nodiscard]] bool succeeded() const { return code == 0 && signal == 0; }
};

struct ProcessOptions {
    int input = -1; ///< Descriptors for the standard streams; -1 stands for /dev/null.
    int output = -1;
    int errors = -1;
    std::filesystem::path directory;      ///< Empty for the current one.
    std::vector<std::string> environment; ///< NAME=VALUE entries that override the inherited ones.
    bool own_group = false;               ///< Whether kill() also ends the programs that this one started.
};

/// A child process, killed on destruction if it still runs.
class Process {
public:
    /// Looks the program up in PATH. Throws a framework Error when it cannot be started.
    Process(const std::vector<std::string>& command, const ProcessOptions& options);
    ~Process();
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;

    ExitStatus wait();
    /// Nothing when the process is still running after `patience`.
    std::optional<ExitStatus> wait_for(std::chrono::milliseconds patience);
    void kill();
    [[nodiscard]] int id() const { return id_; }

private:
    bool reap(int flags);

    int id_ = -1;
    bool own_group_;
    std::optional<ExitStatus> status_;
};

struct Pipe {
    Descriptor read;
    Descriptor write;
};
[[nodiscard]] Pipe make_pipe();

struct ProgramOutput {
    ExitStatus status;
    std::string text; ///< Standard output and errors together, cut at 64 MiB.
};

/// Runs a program to its end in the C locale, so that its messages can be parsed.
[[nodiscard]] ProgramOutput run_program(const std::vector<std::string>& command,
                                        const std::filesystem::path& directory = {});

} // namespace lathe
