#include "opencl_drivers.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/error.hpp>
#include <lathe/base/files.hpp>
#include <lathe/base/process.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>

namespace lathe::worker {
namespace fs = std::filesystem;
namespace {

constexpr const char* variable = "OCL_ICD_VENDORS";

/// The contents of each .icd file, by its path.
std::map<fs::path, std::string> installed_drivers() {
    const std::string chosen = environment(variable);
    std::map<fs::path, std::string> drivers;
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(chosen.empty() ? "/etc/OpenCL/vendors" : chosen, absent)) {
        if (entry.path().extension() == ".icd" && entry.is_regular_file(absent)) {
            drivers[entry.path()] = read_file(entry.path()).text();
        }
    }
    // The backend adds this one only when it is left to choose the folder.
    if (chosen.empty() && std::none_of(drivers.begin(), drivers.end(), [](const auto& driver) {
            return driver.second.find("nvidia") != std::string::npos;
        })) {
        drivers["nvidia.icd"] = "libnvidia-opencl.so.1\n";
    }
    return drivers;
}

/// Nothing when it hangs.
std::optional<ExitStatus> list_devices(const fs::path& vendors) {
    Process trial({(install_directory() / "bin/lathe-worker").string(), std::string(try_opencl_argument)},
                  {.environment = {fmt::format("{}={}/", variable, vendors.string())}});
    return trial.wait_for(std::chrono::seconds(20));
}

} // namespace

std::vector<Unavailable> leave_out_failing_drivers(const fs::path& folder) {
    std::vector<Unavailable> failing;
    const fs::path working = folder / "working";
    try {
        for (const auto& [path, contents] : installed_drivers()) {
            const fs::path name = path.filename();
            write_file(folder / name / name, {contents}, Durability::cache);
            const std::optional<ExitStatus> end = list_devices(folder / name);
            if (end && end->succeeded()) {
                write_file(working / name, {contents}, Durability::cache);
            } else if (!end || end->signal != 0) {
                failing.push_back({fmt::format("opencl ({})", name.string()),
                                   fmt::format("this driver {} while its devices are listed, so it is left out",
                                               end ? "crashes" : "hangs"),
                                   fmt::format("Update that driver, or remove {}", path.string())});
            }
        }
        const std::optional<ExitStatus> together = list_devices(working);
        if (failing.empty() || !fs::exists(working) || !together || !together->succeeded()) {
            return {};
        }
    } catch (const Error&) {
        return {}; // The caller still has the crash itself to report.
    }
    ::setenv(variable, (working / "").c_str(), 1);
    return failing;
}

} // namespace lathe::worker
