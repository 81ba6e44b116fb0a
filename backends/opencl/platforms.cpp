#include "platforms.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/files.hpp>

#include <fmt/format.h>

#include <dlfcn.h>

#include <cstdlib>
#include <optional>

namespace lathe::opencl {
namespace {

/// Containers often have NVIDIA's OpenCL library but no .icd file that names it. While this lives, the loader reads
/// a copy of the system's files with that one added. A user's own choice of folder is left alone.
class CompletedVendors {
public:
    CompletedVendors() {
        constexpr const char* nvidia = "libnvidia-opencl.so.1";
        if (!environment(variable).empty()) {
            return;
        }
        try {
            std::vector<std::pair<std::filesystem::path, Bytes>> files;
            std::error_code absent;
            for (const auto& entry : std::filesystem::directory_iterator("/etc/OpenCL/vendors", absent)) {
                files.emplace_back(entry.path().filename(), read_file(entry.path()));
                if (files.back().second.text().find("nvidia") != std::string_view::npos) {
                    return;
                }
            }
            if (::dlopen(nvidia, RTLD_LAZY | RTLD_LOCAL) == nullptr) {
                return;
            }
            const std::filesystem::path& folder = folder_.emplace().path();
            files.emplace_back("nvidia.icd", Bytes(std::string(nvidia) + "\n"));
            for (const auto& [name, contents] : files) {
                write_file(folder / name, {contents.text()}, Durability::cache);
            }
            ::setenv(variable, (folder / "").c_str(), 1);
        } catch (const Error&) {
            // The drivers that the system does name still work.
        }
    }
    ~CompletedVendors() {
        if (folder_) {
            ::unsetenv(variable);
        }
    }
    CompletedVendors(const CompletedVendors&) = delete;
    CompletedVendors& operator=(const CompletedVendors&) = delete;

private:
    static constexpr const char* variable = "OCL_ICD_VENDORS";
    std::optional<ScratchDirectory> folder_;
};

} // namespace

std::vector<cl_device_id> find_devices() {
    // PoCL would otherwise step over every integer division by zero in the process, the host's own too.
    ::setenv("POCL_SIGFPE_HANDLER", "0", 0);
    const CompletedVendors vendors;

    cl_uint count = 0;
    const cl_int status = clGetPlatformIDs(0, nullptr, &count);
    if (status == CL_PLATFORM_NOT_FOUND_KHR || (status == CL_SUCCESS && count == 0)) {
        throw Error(ErrorCategory::framework, "no OpenCL driver is installed");
    }
    check(status, "clGetPlatformIDs");
    std::vector<cl_platform_id> platforms(count);
    check(clGetPlatformIDs(count, platforms.data(), nullptr), "clGetPlatformIDs");

    std::vector<cl_device_id> devices;
    std::vector<std::string> empty;
    ErrorCategory category = ErrorCategory::framework;
    for (cl_platform_id platform : platforms) {
        if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS || count == 0) {
            const std::string name = query_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME);
            const bool is_pocl = name.starts_with("Portable");
            empty.push_back(is_pocl ? "PoCL, which needs a cache folder that it can write" : name);
            category = is_pocl ? ErrorCategory::storage : category;
            continue;
        }
        devices.resize(devices.size() + count);
        check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, &devices[devices.size() - count], nullptr),
              "clGetDeviceIDs");
    }
    if (devices.empty()) {
        throw Error(category, fmt::format("no OpenCL driver has a device ({})", fmt::join(empty, "; ")));
    }
    return devices;
}

} // namespace lathe::opencl
