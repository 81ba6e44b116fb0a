#include "hosts.hpp"

#include "ssh.hpp"
#include "worker_slot.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/file_lock.hpp>
#include <lathe/base/text.hpp>
#include <lathe/compute/device_host.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lathe {
namespace fs = std::filesystem;
namespace {

constexpr std::uintmax_t max_file_bytes = std::uintmax_t{1} << 20U;

std::vector<std::string> decode_hosts(std::string_view text) {
    const nlohmann::json object = nlohmann::json::parse(text, [](int depth, auto, const auto&) {
        if (depth > 16) {
            throw Error(ErrorCategory::storage, "it is nested more than 16 deep");
        }
        return true;
    });
    if (const double format = object.at("format"); format > hosts_format) {
        throw Error(ErrorCategory::storage, newer_format("it", format, hosts_format));
    }
    std::vector<std::string> hosts;
    for (const std::string& host : object.at("hosts").get<std::vector<std::string>>()) {
        check_host_name(host);
        if (std::ranges::count(hosts, host) == 0) {
            hosts.push_back(host);
        }
    }
    return hosts;
}

/// The window and the command line may both change the list, so one at a time does.
bool change_hosts(const fs::path& file, const std::function<bool(std::vector<std::string>&)>& change) {
    const Descriptor lock = lock_file(fs::absolute(file) += ".lock");
    std::vector<std::string> hosts = stored_hosts(file);
    if (!change(hosts)) {
        return false;
    }
    write_file(file, {nlohmann::json{{"format", hosts_format}, {"hosts", hosts}}.dump(2), "\n"});
    return true;
}

nlohmann::json ask(WorkerSlot& slot, const std::string& host, nlohmann::json header, const Control& control) {
    header["device"] = on_host(host, "");
    Exchange exchange{control};
    return slot.ask(header, exchange);
}

} // namespace

fs::path hosts_file() {
    return data_directory() / "hosts.json";
}

std::vector<std::string> stored_hosts(const fs::path& file) {
    std::error_code unknown;
    if (!fs::exists(file, unknown)) {
        return {};
    }
    try {
        if (fs::file_size(file, unknown) > max_file_bytes && !unknown) {
            throw Error(ErrorCategory::storage, "it is larger than 1 MiB");
        }
        return decode_hosts(read_file(file).text());
    } catch (const nlohmann::json::exception& error) {
        throw Error(ErrorCategory::storage,
                    fmt::format("{} is damaged: {}; mend it, or move it away and add the hosts again", file.string(),
                                json_cause(error.what())));
    } catch (const Error& error) {
        throw Error(ErrorCategory::storage, error.within(file.string()).what());
    }
}

bool add_host(const std::string& host, const fs::path& file) {
    check_host_name(host);
    return change_hosts(file, [&](std::vector<std::string>& hosts) {
        const bool known = std::ranges::count(hosts, host) > 0;
        hosts.push_back(host);
        return !known;
    });
}

bool remove_host(const std::string& host, const fs::path& file) {
    return change_hosts(file, [&](std::vector<std::string>& hosts) { return std::erase(hosts, host) > 0; });
}

HardwareList list_devices(WorkerSlot& slot, const std::string& host, const Control& control,
                          const std::function<void(const HardwareList&)>& on_found) {
    HardwareList all;
    for (const nlohmann::json& name : ask(slot, host, {{"kind", "frameworks"}}, control)) {
        const auto found = ask(slot, host, {{"kind", "hardware"}, {"framework", name}}, control).get<HardwareList>();
        all.devices.insert(all.devices.end(), found.devices.begin(), found.devices.end());
        all.unavailable.insert(all.unavailable.end(), found.unavailable.begin(), found.unavailable.end());
        if (on_found) {
            on_found(all);
        }
    }
    return all;
}

HostReport ask_host(const std::string& host, const Control& control, bool with_ops) {
    WorkerSlot slot({});
    HostReport report{list_devices(slot, host, control)};
    if (const std::string noise = last_lines(slot.link()->noise(), 1); !noise.empty()) {
        report.warning = fmt::format("the login script on {} prints \"{}\" even for a command. Lathe skips that, but "
                                     "scp and rsync do not",
                                     host, noise);
    }
    if (with_ops) {
        report.ops = ask(slot, host, {{"kind", "ops"}}, control).get<OpCatalog>();
    }
    return report;
}

} // namespace lathe
