#include "ssh.hpp"

#include "relay_protocol.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace lathe {
namespace {

constexpr int ssh_own_failure = 255;
constexpr std::string_view no_worker_mark = "lathe: no worker here";

bool is_word(std::string_view text) {
    constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
    return !text.empty() && text.front() != '-' && text.front() != '.' &&
           text.find_first_not_of(allowed) == std::string_view::npos;
}

std::string login_advice(const std::string& host, const std::string& errors) {
    const auto says = [&](std::string_view text) { return errors.find(text) != std::string::npos; };
    if (says("IDENTIFICATION HAS CHANGED")) {
        return fmt::format("the host key of {0} has changed; 'ssh {0}' in a terminal says what to do", host);
    }
    if (says("Host key verification failed")) {
        return fmt::format("ssh does not know the host key of {0}; run 'ssh {0}' in a terminal once, and check the "
                           "key that it shows",
                           host);
    }
    if (says("Permission denied") || says("Too many authentication failures")) {
        return fmt::format(
            "the login to {0} was refused, and Lathe cannot ask for a password or a passphrase; give the host "
            "your key with 'ssh-copy-id {0}', unlock the key with 'ssh-add', or keep a ControlMaster "
            "connection open",
            host);
    }
    return fmt::format("cannot reach {}: {}", host, errors.empty() ? "ssh failed" : last_lines(errors));
}

} // namespace

void check_host_name(std::string_view host) {
    const std::size_t at = host.rfind('@');
    if (host.size() > 255 || !is_word(host.substr(at + 1)) ||
        (at != std::string_view::npos && !is_word(host.substr(0, at)))) {
        throw Error(ErrorCategory::input,
                    fmt::format("'{}' is no host: write NAME or USER@NAME, with letters, digits, dots, hyphens and "
                                "underscores; a port or an IPv6 address goes in a Host entry of ~/.ssh/config",
                                last_lines(host.substr(0, 80))));
    }
}

std::vector<std::string> ssh_command(const std::string& host, std::string_view script) {
    check_host_name(host);
    std::vector<std::string> command{"ssh", "-T", "-x", "-a"};
    if (const std::string file = environment("LATHE_SSH_CONFIG"); !file.empty()) {
        command.insert(command.end(), {"-F", file});
    }
    // An open master is used, but this ssh never becomes one: killing it would end the user's other sessions.
    for (const char* option : {"BatchMode=yes", "ControlMaster=no", "ClearAllForwardings=yes", "RemoteCommand=none",
                               "PermitLocalCommand=no", "ServerAliveInterval=15", "LogLevel=ERROR"}) {
        command.insert(command.end(), {"-o", option});
    }
    command.insert(command.end(), {"--", host, fmt::format("sh -c '{}'", script)});
    return command;
}

std::vector<std::string> ssh_environment() {
    // BatchMode does not reach the ssh that ProxyJump starts.
    return {"SSH_ASKPASS=false", "SSH_ASKPASS_REQUIRE=force"};
}

std::string relay_script() {
    return fmt::format(R"sh({}for w in "$d/bin/lathe-worker" "$(command -v lathe-worker)"; do )sh"
                       R"(if [ -x "$w" ]; then exec "$w" {}; fi; done; echo "{}" >&2; exit 1)",
                       worker_folder_script, relay_argument, no_worker_mark);
}

std::chrono::duration<double> link_timeout() {
    const std::string text = environment("LATHE_LINK_TIMEOUT");
    const int seconds = text.empty() ? 30 : parse_number<int>(text).value_or(0);
    if (seconds < 2) {
        throw Error(ErrorCategory::input, "LATHE_LINK_TIMEOUT must be a whole number of seconds, 2 or more");
    }
    return std::chrono::seconds(seconds);
}

HostError explain_ssh_failure(const std::string& host, const SshFailure& failure) {
    using Kind = HostError::Kind;
    const std::string said = last_lines(failure.errors.empty() ? failure.output : failure.errors);
    if (!failure.exit) {
        return {Kind::unreachable,
                fmt::format("cannot reach {0}: {1}{2}; 'ssh {0} true' has to end by itself, and ask nothing", host,
                            failure.cause, said.empty() ? "" : " after \"" + said + "\"")};
    }
    if (failure.exit->code == ssh_own_failure || failure.exit->signal != 0) {
        return {Kind::unreachable, login_advice(host, failure.errors)};
    }
    if (failure.errors.find(no_worker_mark) != std::string::npos) {
        return {Kind::no_worker,
                fmt::format("Lathe's worker is not on {0}; 'lathe hosts install {0}' copies it there", host)};
    }
    return {Kind::no_worker, fmt::format("the worker on {0} did not start: {1}; 'lathe hosts install {0}' replaces it",
                                         host, said.empty() ? failure.cause : said)};
}

std::string last_lines(std::string_view printed, std::size_t count) {
    constexpr std::size_t longest = 300;
    std::vector<std::string> lines;
    std::istringstream text{std::string(printed)};
    for (std::string line; std::getline(text, line);) {
        std::erase_if(line, [](unsigned char c) { return c < ' ' || c == 0x7f; });
        line.erase(line.find_last_not_of(". ") + 1);
        if (!line.empty()) {
            lines.push_back(line.substr(0, longest));
        }
    }
    const std::size_t first = lines.size() - std::min(lines.size(), count);
    return fmt::format("{}", fmt::join(lines.begin() + static_cast<std::ptrdiff_t>(first), lines.end(), "; "));
}

} // namespace lathe
