// Other machines: which ones the user has added, and what each has.
#pragma once

#include "engine.hpp"

namespace lathe {

class WorkerSlot;

inline constexpr int hosts_format = 1;

/// $XDG_DATA_HOME/lathe/hosts.json.
[[nodiscard]] std::filesystem::path hosts_file();

// These throw a storage Error for a file that is damaged, of a newer format or above 1 MiB, and leave it untouched.
/// In the order in which they were added.
[[nodiscard]] std::vector<std::string> stored_hosts(const std::filesystem::path& file = hosts_file());
/// False when it was there already. Throws an input Error for a bad name.
bool add_host(const std::string& host, const std::filesystem::path& file = hosts_file());
/// False when it was not there.
bool remove_host(const std::string& host, const std::filesystem::path& file = hosts_file());

struct HostReport {
    HardwareList hardware;
    OpCatalog ops;       ///< Only when asked for.
    std::string warning; ///< About something that works, but should be mended.
};

/// Asks a worker of its own; a local one for an empty name. Throws a HostError when none can be had there.
[[nodiscard]] HostReport ask_host(const std::string& host, const Control& control = {}, bool with_ops = false);

/// Engine::devices() for any worker.
[[nodiscard]] HardwareList list_devices(WorkerSlot& slot, const std::string& host, const Control& control,
                                        const std::function<void(const HardwareList&)>& on_found = {});

} // namespace lathe
