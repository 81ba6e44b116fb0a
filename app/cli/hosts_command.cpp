// lathe hosts: the other machines that the window connects to, and their copies of the worker.
#include "json_output.hpp"
#include "syntax.hpp"
#include "text_output.hpp"

#include <lathe/base/suggestion.hpp>
#include <lathe/engine/hosts.hpp>
#include <lathe/engine/ssh.hpp>
#include <lathe/engine/worker_copy.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <future>

namespace lathe::cli {
namespace {

struct HostState {
    std::string host;
    std::string state = "ready";
    std::string message;
    std::vector<Hardware> devices;
};

HostState state_of(const std::string& host) {
    try {
        HostReport report = ask_host(host);
        return {.host = host, .message = report.warning, .devices = std::move(report.hardware.devices)};
    } catch (const HostError& error) {
        constexpr std::array names{"unreachable", "no_worker", "other_version"};
        return {host, names.at(static_cast<std::size_t>(error.kind())), error.what()};
    } catch (const Error& error) {
        return {host, "unreachable", error.what()};
    }
}

void print_states(const std::vector<HostState>& states, bool json) {
    nlohmann::ordered_json entries = nlohmann::ordered_json::array();
    std::vector<std::vector<std::string>> rows{{"ID", "NAME", "DRIVER"}};
    std::string messages;
    for (const HostState& state : states) {
        std::vector<std::string> ids;
        for (const Hardware& device : state.devices) {
            ids.push_back(device.id());
            rows.push_back({device.id(), device.name, device.driver});
        }
        entries.push_back({{"host", state.host}, {"state", state.state}, {"message", state.message}, {"devices", ids}});
        messages += state.message.empty() ? "" : state.message + "\n";
    }
    if (json) {
        print_object({{"hosts", entries}});
        return;
    }
    if (rows.size() > 1) {
        print_table(rows);
    }
    fmt::print("{}{}", rows.size() > 1 && !messages.empty() ? "\n" : "", messages);
}

int list(bool json) {
    std::vector<std::future<HostState>> answers;
    for (const std::string& host : stored_hosts()) {
        answers.push_back(std::async(std::launch::async, state_of, host));
    }
    std::vector<HostState> states(answers.size());
    std::ranges::transform(answers, states.begin(), [](std::future<HostState>& answer) { return answer.get(); });
    print_states(states, json);
    if (states.empty() && !json) {
        fmt::print("No host has been added. 'lathe hosts add NAME' takes any name that ssh does.\n");
    }
    return 0;
}

std::string install(const std::string& host) {
    try {
        std::string folder = copy_worker(host, {{}, show_progress});
        show_status("");
        return folder;
    } catch (const Error&) {
        show_status("");
        throw;
    }
}

int hosts_command(const std::string& action, const std::string& host, bool json) {
    const std::vector<std::string> actions{"list", "add", "install", "remove"};
    if (std::ranges::count(actions, action) == 0) {
        throw Error(ErrorCategory::input, fmt::format("'hosts' takes list, add, install or remove, but got '{}'{}",
                                                      action, suggestion(action, actions)));
    }
    if (host.empty() != (action == "list")) {
        throw Error(ErrorCategory::input,
                    fmt::format("'hosts {}' takes {}", action, host.empty() ? "a host's name" : "no host"));
    }
    if (action == "list") {
        return list(json);
    }
    check_host_name(host);
    if (action == "remove") {
        if (!remove_host(host)) {
            throw Error(ErrorCategory::input,
                        fmt::format("there is no host '{}'{}", host, suggestion(host, stored_hosts())));
        }
        json ? print_states({}, true)
             : fmt::print("Removed {}. Its copy of the worker and its stored results stay.\n", host);
        return 0;
    }
    std::string done = action == "install" ? fmt::format("Copied the worker to {}:{}.\n", host, install(host)) : "";
    const HostState state = state_of(host);
    // A name that leads nowhere is most often a typing mistake.
    if (state.state == "unreachable") {
        throw Error(ErrorCategory::framework, state.message);
    }
    done += add_host(host) ? fmt::format("Added {}.\n", host) : "";
    fmt::print("{}", json ? "" : done);
    print_states({state}, json);
    return 0;
}

} // namespace

Command declare_hosts(Syntax& syntax) {
    struct Arguments {
        std::string action = "list";
        std::string host;
    };
    const auto own = std::make_shared<Arguments>();
    syntax.argument("ACTION", own->action, "list (the default), add, install (copies the worker, and adds) or remove",
                    Syntax::Need::optional);
    syntax.argument("HOST", own->host, "NAME or USER@NAME, as for ssh", Syntax::Need::optional);
    return [own](const Options& options) { return hosts_command(own->action, own->host, options.json); };
}

} // namespace lathe::cli
