#include "process.hpp"

#include "error.hpp"

#include <fmt/core.h>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <thread>

namespace lathe {
namespace {

std::vector<char*> c_strings(const std::vector<std::string>& texts) {
    std::vector<char*> pointers;
    pointers.reserve(texts.size() + 1);
    for (const std::string& text : texts) {
        pointers.push_back(const_cast<char*>(text.c_str()));
    }
    pointers.push_back(nullptr);
    return pointers;
}

std::vector<std::string> merged_environment(const std::vector<std::string>& overrides) {
    std::vector<std::string> merged = overrides;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        const std::string_view prefix = text.substr(0, text.find('=') + 1);
        if (std::none_of(overrides.begin(), overrides.end(),
                         [&](const auto& own) { return own.starts_with(prefix); })) {
            merged.emplace_back(text);
        }
    }
    return merged;
}

} // namespace

Process::Process(const std::vector<std::string>& command, const ProcessOptions& options)
    : own_group_(options.own_group) {
    const std::vector<std::string> variables = merged_environment(options.environment);
    const std::vector<char*> argv = c_strings(command);
    const std::vector<char*> envp = c_strings(variables);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const std::array streams{options.input, options.output, options.errors};
    for (int stream = 0; stream < 3; ++stream) {
        if (streams.at(stream) >= 0) {
            posix_spawn_file_actions_adddup2(&actions, streams.at(stream), stream);
        } else {
            posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
        }
    }
    // Other libraries leave descriptors inheritable, and a child that held their pipes would keep them from closing.
    posix_spawn_file_actions_addclosefrom_np(&actions, 3);
    if (!options.directory.empty()) {
        posix_spawn_file_actions_addchdir_np(&actions, options.directory.c_str());
    }
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, own_group_ ? POSIX_SPAWN_SETPGROUP : 0);

    const int code = posix_spawnp(&id_, argv[0], &actions, &attributes, argv.data(), envp.data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (code != 0) {
        throw Error(ErrorCategory::framework,
                    fmt::format("cannot start {}: {}", command.front(), std::generic_category().message(code)));
    }
}

Process::~Process() {
    kill();
}

bool Process::reap(int flags) {
    if (status_) {
        return true;
    }
    siginfo_t info{};
    // The child stays a zombie until its group is killed, so that its id cannot have been reused by then.
    while (::waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOWAIT | flags) != 0) {
        if (errno != EINTR) {
            status_ = ExitStatus{.code = -1};
            return true;
        }
    }
    if (info.si_pid == 0) {
        return false;
    }
    if (own_group_) {
        ::kill(-id_, SIGKILL);
    }
    ::waitpid(id_, nullptr, 0);
    status_ = info.si_code == CLD_EXITED ? ExitStatus{.code = info.si_status} : ExitStatus{.signal = info.si_status};
    return true;
}

ExitStatus Process::wait() {
    reap(0);
    return *status_;
}

std::optional<ExitStatus> Process::wait_for(std::chrono::milliseconds patience) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (!reap(WNOHANG) && std::chrono::steady_clock::now() < deadline) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return status_;
}

void Process::kill() {
    if (!status_) {
        ::kill(id_, SIGKILL);
        reap(0);
    }
}

Pipe make_pipe() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
        throw Error(ErrorCategory::framework, "cannot create a pipe: " + std::generic_category().message(errno));
    }
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

ProgramOutput run_program(const std::vector<std::string>& command, const std::filesystem::path& directory) {
    constexpr std::size_t most_text = std::size_t{64} << 20U;
    Pipe pipe = make_pipe();
    Process process(
        command,
        {.output = pipe.write.get(), .errors = pipe.write.get(), .directory = directory, .environment = {"LC_ALL=C"}});
    pipe.write = Descriptor();
    std::string text;
    std::array<char, 65536> chunk{};
    for (ssize_t count = 0; (count = ::read(pipe.read.get(), chunk.data(), chunk.size())) != 0;) {
        if (count < 0 && errno != EINTR) {
            break;
        }
        if (count > 0 && text.size() < most_text) {
            text.append(chunk.data(), static_cast<std::size_t>(count));
        }
    }
    return {process.wait(), std::move(text)};
}

} // namespace lathe
