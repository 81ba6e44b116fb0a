#include "worker_copy.hpp"

#include "relay_protocol.hpp"
#include "ssh.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/units.hpp>

#include <fmt/core.h>

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <sstream>

namespace lathe {
namespace fs = std::filesystem;
namespace {

using namespace std::chrono_literals;

constexpr std::string_view folder_mark = "lathe: copied to ";
constexpr std::string_view unfit_mark = "lathe: it does not start";

/// The worker and the modules.
std::vector<fs::path> programs() {
    std::vector<fs::path> files{install_directory() / "bin/lathe-worker"};
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(install_directory() / "lib/lathe", absent)) {
        if (entry.path().extension() == ".so") {
            files.push_back(entry.path());
        }
    }
    std::ranges::sort(files);
    return files;
}

/// The host's drivers and compiled kernels need its own runtimes, which may be newer than this machine's.
bool is_the_hosts_own(std::string_view library) {
    constexpr std::array starts{"ld-linux",    "libc.so",  "libm.so",    "libmvec.", "libdl.",    "librt.",
                                "libpthread.", "libutil.", "libresolv.", "libanl.",  "libstdc++", "libgcc_s.",
                                "libgomp.",    "libcuda",  "libcublas",  "libcudnn", "libcupti",  "libnv"};
    return std::ranges::any_of(starts, [&](const char* start) { return library.starts_with(start); });
}

/// By the names that they are asked for.
std::map<std::string, fs::path> needed_libraries() {
    const std::vector<fs::path> files = programs();
    std::vector<std::string> command{"ldd"};
    command.insert(command.end(), files.begin(), files.end());
    std::map<std::string, fs::path> libraries;
    std::istringstream lines(run_program(command).text);
    for (std::string line; std::getline(lines >> std::ws, line);) {
        const std::size_t arrow = line.find(" => ");
        const std::size_t address = line.rfind(" (0x");
        if (arrow != std::string::npos && address != std::string::npos && !is_the_hosts_own(line)) {
            libraries.emplace(line.substr(0, arrow), line.substr(arrow + 4, address - arrow - 4));
        }
    }
    return libraries;
}

/// Lays the copy out as links, for tar to follow.
void lay_out(const fs::path& root) {
    for (const char* folder : {"lib", "libexec", "share"}) {
        fs::create_directories(root / folder);
    }
    fs::create_symlink(install_directory() / "bin/lathe-worker", root / "libexec/lathe-worker");
    fs::create_symlink(install_directory() / "lib/lathe", root / "lib/lathe");
    fs::create_symlink(shared_directory(), root / "share/lathe");
    for (const auto& [name, path] : needed_libraries()) {
        fs::create_symlink(path, root / "lib" / name);
    }
    if (fs::exists(install_directory() / "share/licenses")) {
        fs::create_symlink(install_directory() / "share/licenses", root / "share/licenses");
    }
    write_file(root / build_id_file, {build_id()}, Durability::cache);
    // A distribution's libraries do not look for each other in their own folder.
    write_file(root / "bin/lathe-worker",
               {fmt::format(R"(#!/bin/sh
root=$(dirname "$0")/..
export {}="$LD_LIBRARY_PATH"
export LD_LIBRARY_PATH="$root/lib:${{LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}}/usr/local/cuda/lib64:/usr/local/cuda/extras/CUPTI/lib64"
exec "$root/libexec/lathe-worker" "$@"
)",
                            usual_library_path_variable)},
               Durability::cache);
    fs::permissions(root / "bin/lathe-worker", fs::perms::owner_exec, fs::perm_options::add);
}

void throw_if_stopped(const Control& control) {
    if (control.stop.stop_requested()) {
        throw Error(ErrorCategory::framework, "stopped");
    }
}

Bytes pack(const Control& control) {
    const ScratchDirectory scratch;
    try {
        lay_out(scratch.path() / "worker");
    } catch (const fs::filesystem_error& error) {
        throw Error(ErrorCategory::storage, fmt::format("cannot pack the worker: {}", error.what()));
    }
    const Descriptor log(::open((scratch.path() / "log").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    Process tar(
        {"tar", "--create", "--dereference", "--use-compress-program=gzip -1", "--file=archive", "-C", "worker", "."},
        {.errors = log.get(), .directory = scratch.path(), .own_group = true});
    while (!tar.wait_for(50ms)) {
        throw_if_stopped(control);
    }
    if (!tar.wait().succeeded()) {
        throw Error(ErrorCategory::storage,
                    "cannot pack the worker: " + last_lines(read_file(scratch.path() / "log").text()));
    }
    return map_file(scratch.path() / "archive");
}

/// Runs a script on the host with `input`. Both of its streams end up in `errors`.
SshFailure run_there(const std::string& host, const std::string& script, const Bytes& input,
                     std::chrono::duration<double> patience, const Control& control) {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw Error(ErrorCategory::framework, "cannot connect to ssh: " + std::generic_category().message(errno));
    }
    Descriptor feed(ends[0]);
    Descriptor far_end(ends[1]);
    Pipe printed = make_pipe();
    Process ssh(ssh_command(host, script), {.input = far_end.get(),
                                            .output = printed.write.get(),
                                            .errors = printed.write.get(),
                                            .environment = ssh_environment(),
                                            .own_group = true});
    far_end = Descriptor();
    SshFailure result{.cause = fmt::format("it gave no answer for {:g} s", patience.count())};
    std::size_t sent = 0;
    for (auto heard = std::chrono::steady_clock::now(); std::chrono::steady_clock::now() - heard < patience;) {
        throw_if_stopped(control);
        if (sent == input.size()) {
            feed = Descriptor();
        }
        result.exit = ssh.wait_for(0ms);
        std::array<pollfd, 2> watched{{{printed.read.get(), POLLIN, 0}, {feed.get(), POLLOUT, 0}}};
        ::poll(watched.data(), watched.size(), result.exit ? 0 : 50);
        if (std::array<char, 4096> chunk{}; watched[0].revents != 0) {
            const ssize_t count = ::read(printed.read.get(), chunk.data(), chunk.size());
            result.errors.append(chunk.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
            result.errors.erase(0, result.errors.size() - std::min(result.errors.size(), 2 * chunk.size()));
        } else if (result.exit) {
            break;
        }
        if (watched[1].revents != 0) {
            const ssize_t count =
                ::send(feed.get(), input.data() + sent, input.size() - sent, MSG_NOSIGNAL | MSG_DONTWAIT);
            const std::size_t before = sent;
            sent = count >= 0 ? sent + static_cast<std::size_t>(count) : errno == EAGAIN ? sent : input.size();
            heard = std::chrono::steady_clock::now();
            if (control.on_progress && 100 * sent / input.size() != 100 * before / input.size()) {
                control.on_progress({Phase::preparing,
                                     fmt::format("Copying {} to {}", format_bytes(input.size()), host),
                                     static_cast<double>(sent) / static_cast<double>(input.size())});
            }
        }
    }
    return result;
}

} // namespace

const std::string& build_id() {
    static const std::string id = [] {
        std::vector<fs::path> files = programs();
        std::error_code absent;
        for (const fs::directory_entry& entry : fs::directory_iterator(install_directory() / "lib", absent)) {
            const std::string name = entry.path().filename().string();
            if (name.starts_with("liblathe-") && !name.starts_with("liblathe-ui")) {
                files.push_back(entry.path());
            }
        }
        std::ranges::sort(files);
        std::string ids;
        for (const fs::path& file : files) {
            ids += content_id(read_file(file).view());
        }
        return content_id(ids);
    }();
    return id;
}

std::string copy_worker(const std::string& host, const Control& control) {
    const auto report = [&](const std::string& text) {
        if (control.on_progress) {
            control.on_progress({Phase::preparing, text});
        }
    };
    report("Connecting to " + host);
    if (const SshFailure trial = run_there(host, "true", {}, link_timeout(), control);
        !trial.exit || trial.exit->code == 255) {
        throw explain_ssh_failure(host, trial);
    }
    report("Packing the worker");
    const std::string script =
        fmt::format(R"({}n="$d.new.$$"; mkdir -p "$n" && tar -xzf - -o -C "$n" && )"
                    R"({{ "$n/bin/lathe-worker" {} </dev/null >/dev/null || {{ echo "{}" >&2; false; }}; }} && )"
                    R"(rm -rf "$d" && mv "$n" "$d" && echo "{}$d" && exit 0; rm -rf "$n"; exit 1)",
                    worker_folder_script, relay_argument, unfit_mark, folder_mark);
    // What ssh has buffered is still on its way when the last byte is handed over.
    const SshFailure result = run_there(host, script, pack(control), 4 * link_timeout(), control);
    const std::string& said = result.errors;
    if (const std::size_t mark = said.rfind(folder_mark); mark != std::string::npos) {
        const std::size_t start = mark + folder_mark.size();
        return last_lines(said.substr(start, said.find('\n', start) - start));
    }
    if (const std::size_t mark = said.rfind(unfit_mark); mark != std::string::npos) {
        throw Error(ErrorCategory::framework,
                    fmt::format("this machine's worker does not run on {}: {}; build Lathe there, and make "
                                "~/.local/share/lathe/worker a link to its build folder",
                                host, last_lines(said.substr(0, mark), 1)));
    }
    throw Error(ErrorCategory::framework, fmt::format("the worker was not copied to {}: {}", host,
                                                      result.exit && !said.empty() ? last_lines(said, 3)
                                                      : result.exit                ? "the connection was closed"
                                                                                   : result.cause));
}

} // namespace lathe
