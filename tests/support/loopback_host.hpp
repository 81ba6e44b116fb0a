// A real sshd on 127.0.0.1, with keys, a configuration and a home of its own.
#pragma once

#include "processes.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/error.hpp>
#include <lathe/base/process.hpp>

#include <fmt/core.h>

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

namespace lathe::test {

/// A loopback port that refuses connections, and that no other program is given while this lives.
class ReservedPort {
public:
    ReservedPort() : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
        const int shared = 1; // With the daemon that will listen on it.
        ::setsockopt(socket_.get(), SOL_SOCKET, SO_REUSEADDR, &shared, sizeof shared);
        socklen_t size = sizeof address_;
        if (::bind(socket_.get(), address(), size) != 0 || ::getsockname(socket_.get(), address(), &size) != 0) {
            throw std::runtime_error("there is no free port");
        }
    }

    [[nodiscard]] int number() const { return ntohs(address_.sin_port); }
    [[nodiscard]] bool answers() {
        const Descriptor probe(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
        return ::connect(probe.get(), address(), sizeof address_) == 0;
    }
    /// From now on it takes connections, and says nothing on them.
    void fall_silent() const { ::listen(socket_.get(), 8); }

private:
    sockaddr* address() { return reinterpret_cast<sockaddr*>(&address_); }

    Descriptor socket_;
    sockaddr_in address_{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
};

/// While it lives, Lathe's ssh knows these names, and takes every other name to a closed port:
///   box, twin   this sshd
///   stranger    the same, with an unknown host key
///   locked      the same, with a key that it refuses
///   mute        a port that takes the connection and never answers
class LoopbackHost {
public:
    static constexpr const char* absence = "sshd or ssh is not installed (openssh-server, openssh-client)";
    [[nodiscard]] static bool available() {
        return std::filesystem::exists("/usr/sbin/sshd") && std::filesystem::exists("/usr/bin/ssh");
    }

    LoopbackHost() {
        const std::string root = folder_.path();
        for (const char* key : {"host_key", "user_key", "other_key"}) {
            static_cast<void>(run_program({"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key}, root));
        }
        std::filesystem::create_directories(home());
        on_login("");
        write_file(root + "/known_hosts", {"loopback ", read_file(root + "/host_key.pub").text()});
        write_file(root + "/sshd_config",
                   {fmt::format(R"(ListenAddress 127.0.0.1:{1}
HostKey {0}/host_key
AuthorizedKeysFile {0}/user_key.pub
PidFile none
StrictModes no
UsePAM no
UseDNS no
PermitUserRC no
PasswordAuthentication no
KbdInteractiveAuthentication no
SetEnv HOME={0}/home XDG_CACHE_HOME={0}/home/cache "POCL_DEVICES=pthread pthread" POCL_CACHE_DIR={2} "ASAN_OPTIONS={3}"
ForceCommand sh {0}/login
)",
                                root, port_.number(), environment("POCL_CACHE_DIR"), environment("ASAN_OPTIONS"))});
        write_file(root + "/ssh_config", {fmt::format(R"(Host box twin stranger locked
Port {1}
Host stranger
HostKeyAlias stranger
Host locked
IdentityFile {0}/other_key
Host * !locked
IdentityFile {0}/user_key
Host mute
Port {3}
Host *
HostName 127.0.0.1
Port {2}
HostKeyAlias loopback
KexAlgorithms curve25519-sha256
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile {0}/known_hosts
GlobalKnownHostsFile /dev/null
)",
                                                      root, port_.number(), closed_.number(), mute_.number())});
        mute_.fall_silent();
        if (::geteuid() == 0) {
            // An empty folder that root's sshd insists on. Only a service manager would have made it.
            std::filesystem::create_directories("/run/sshd");
        }
        const Descriptor log(::open((root + "/log").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
        sshd_.emplace(std::vector<std::string>{"/usr/sbin/sshd", "-D", "-e", "-f", root + "/sshd_config"},
                      ProcessOptions{.errors = log.get(), .own_group = true});
        if (!eventually([&] { return sshd_->wait_for({}) || port_.answers(); }) || sshd_->wait_for({})) {
            throw std::runtime_error("sshd did not start: " + std::string(read_file(root + "/log").text()));
        }
        ::setenv("LATHE_SSH_CONFIG", (root + "/ssh_config").c_str(), 1);
    }

    [[nodiscard]] std::filesystem::path home() const { return folder_.path() / "home"; }
    [[nodiscard]] std::filesystem::path worker_folder() const { return home() / ".local/share/lathe/worker"; }
    [[nodiscard]] std::vector<int> workers() const { return workers_caching_in(home() / "cache"); }

    /// Quicker than a copy.
    void link_worker() const {
        std::filesystem::create_directories(worker_folder().parent_path());
        std::filesystem::create_symlink(install_directory(), worker_folder());
    }

    /// Shell commands for the start of each session.
    void on_login(const std::string& script) const {
        const std::string root = folder_.path();
        write_file(root + "/login", {"PATH=/usr/bin:/bin; echo >>", root, "/logins\n", script,
                                     "\nexec sh -c \"$SSH_ORIGINAL_COMMAND\"\n"});
    }
    [[nodiscard]] std::size_t logins() const { return std::filesystem::file_size(folder_.path() / "logins"); }

    /// Kills the server's end of every connection.
    void drop_connections() const {
        const auto kill_children = [](int parent, const auto& again) -> void {
            std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", parent));
            for (int child = 0; children >> child;) {
                std::string name;
                std::ifstream(fmt::format("/proc/{}/comm", child)) >> name;
                if (name.starts_with("sshd")) {
                    again(child, again);
                    ::kill(child, SIGKILL);
                }
            }
        };
        kill_children(sshd_->id(), kill_children);
    }
    void shut_down() {
        drop_connections();
        sshd_->kill();
    }

private:
    ScratchDirectory folder_;
    ReservedPort port_;
    ReservedPort closed_;
    ReservedPort mute_;
    std::optional<Process> sshd_;
};

} // namespace lathe::test
