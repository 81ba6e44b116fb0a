// Reaches another machine through the user's own ssh, which is never allowed to prompt.
#pragma once

#include <lathe/base/error.hpp>
#include <lathe/base/process.hpp>

namespace lathe {

/// No worker could be had on a host. what() says what to do about it.
class HostError : public Error {
public:
    enum class Kind : std::uint8_t { unreachable, no_worker, other_version };

    HostError(Kind kind, const std::string& cause) : Error(ErrorCategory::framework, cause), kind_(kind) {}

    [[nodiscard]] Kind kind() const { return kind_; }
    [[nodiscard]] bool needs_copy() const { return kind_ != Kind::unreachable; }

private:
    Kind kind_;
};

/// Throws an input Error unless it is [USER@]NAME, of up to 255 letters, digits, dots, hyphens and underscores.
void check_host_name(std::string_view host);

/// Runs a script in the host's sh, whatever the login shell is. The script is one line with no ' ! or \ in it.
/// $LATHE_SSH_CONFIG names a file to use in place of ssh's usual configuration.
[[nodiscard]] std::vector<std::string> ssh_command(const std::string& host, std::string_view script);
[[nodiscard]] std::vector<std::string> ssh_environment();

/// The start of a script: sets $d to the folder of the host's copy of the worker.
inline constexpr std::string_view worker_folder_script = R"(d="${XDG_DATA_HOME:-$HOME/.local/share}/lathe/worker"; )";
/// Starts the relay of that copy, or else the one in the host's PATH.
[[nodiscard]] std::string relay_script();

/// How long a host may be silent: $LATHE_LINK_TIMEOUT seconds, or 30.
[[nodiscard]] std::chrono::duration<double> link_timeout();

struct SshFailure {
    std::optional<ExitStatus> exit; ///< Nothing when ssh was still running.
    std::string errors;
    std::string output;
    std::string cause; ///< For when ssh itself gave none.
};
[[nodiscard]] HostError explain_ssh_failure(const std::string& host, const SshFailure& failure);

/// The end of what a program printed, as one line with no control characters and no full stop.
[[nodiscard]] std::string last_lines(std::string_view printed, std::size_t count = 2);

} // namespace lathe
