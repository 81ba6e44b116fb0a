#include "commands.hpp"

#include <lathe/compute/device_host.hpp>
#include <lathe/engine/ssh.hpp>

#include <fmt/core.h>

#include <cstdio>
#include <sstream>

namespace lathe::cli {

std::vector<std::string> selectors_of(const std::string& list, const std::string& host) {
    std::vector<std::string> selectors;
    std::istringstream entries(list + ",");
    for (std::string entry; std::getline(entries, entry, ',');) {
        entry.erase(0, entry.find_first_not_of(' '));
        const bool has_host = entry.find('/') != std::string::npos;
        if (has_host || !host.empty()) {
            check_host_name(has_host ? host_of(entry) : host);
        }
        if (entry.empty() && !list.empty()) {
            throw Error(ErrorCategory::input, fmt::format("the list of devices '{}' has an empty entry", list));
        }
        if (has_host && !host.empty() && host_of(entry) != host) {
            throw Error(ErrorCategory::input, fmt::format("{} is not on --host {}; leave --host out", entry, host));
        }
        selectors.push_back(has_host ? entry : on_host(host, entry));
    }
    return selectors;
}

int write_and_print(const Options& options, const std::function<void()>& write, const std::function<int()>& print) {
    try {
        write();
    } catch (const Error&) {
        if (!options.json) {
            print();
            std::fflush(stdout);
        }
        throw;
    }
    return print();
}

} // namespace lathe::cli
