#include "environment.hpp"

#include "cache_flush.hpp"
#include "throttle_watch.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/units.hpp>

#include <fmt/core.h>

#include <dlfcn.h>
#include <link.h>
#include <sys/utsname.h>

#include <algorithm>
#include <fstream>

namespace lathe::worker {
namespace {

/// The version in the name of the file that links lead to: "3.21" of libx.so.3.21.
std::string version_in_name(void* /*library*/, const std::filesystem::path& path) {
    std::error_code unresolved;
    const std::string name = std::filesystem::canonical(path, unresolved).filename();
    const std::size_t suffix = name.find(".so.");
    return suffix == std::string::npos ? name : name.substr(suffix + 4);
}

/// Null when the library lacks it.
template <typename Function>
Function* function_of(void* library, const char* name) {
    return reinterpret_cast<Function*>(::dlsym(library, name));
}

std::string openblas_version(void* library, const std::filesystem::path& path) {
    const auto config = function_of<const char*()>(library, "openblas_get_config");
    const auto core = function_of<const char*()>(library, "openblas_get_corename");
    if (config == nullptr || core == nullptr) {
        return version_in_name(library, path);
    }
    std::string_view text = config(); // "OpenBLAS 0.3.21 NO_LAPACKE ..."
    text.remove_prefix(text.find(' ') + 1);
    return fmt::format("{} for {}", text.substr(0, text.find(' ')), core());
}

/// NVIDIA's Python packages have only the major version in their files' names.
std::string nvidia_version(void* library, const std::filesystem::path& path) {
    const bool cudnn = path.filename().string().starts_with("libcudnn");
    const auto property = function_of<int(int, int*)>(library, cudnn ? "cudnnGetProperty" : "cublasGetProperty");
    std::array<int, 3> parts{};
    for (int part = 0; part < 3; ++part) {
        if (property == nullptr || property(part, &parts.at(part)) != 0) {
            return version_in_name(library, path);
        }
    }
    return fmt::format("{}.{}.{}", parts[0], parts[1], parts[2]);
}

struct KnownLibrary {
    std::string_view framework;
    std::string_view file; ///< How its name starts.
    const char* name;
    std::string (*version)(void*, const std::filesystem::path&) = version_in_name;
};

constexpr std::array known_libraries{KnownLibrary{"native", "libopenblas", "OpenBLAS", openblas_version},
                                     KnownLibrary{"native", "libdnnl.", "oneDNN"},
                                     KnownLibrary{"opencl", "libclblast.", "CLBlast"},
                                     KnownLibrary{"cuda", "libnvrtc.", "NVRTC"},
                                     KnownLibrary{"cuda", "libcublas.", "cuBLAS", nvidia_version},
                                     KnownLibrary{"cuda", "libcudnn.", "cuDNN", nvidia_version}};

utsname system_names() {
    utsname names{};
    ::uname(&names);
    return names;
}

} // namespace

std::string host_name() {
    return system_names().nodename;
}

BenchmarkDevice describe_environment(const Hardware& hardware) {
    const Hardware cpu = find_hardware("native");
    const utsname system = system_names();
    std::vector<Property> found{{"Lathe", std::string(version())},
                                {"System", fmt::format("{} {} {}", system.sysname, system.release, system.machine)},
                                {"Processor", cpu.name},
                                {"Cores", std::to_string(cpu.compute_units)},
                                {"Memory", format_bytes(cpu.memory_bytes)},
                                {"Cache flush", format_bytes(flush_bytes(hardware))},
                                {"Throttling", ThrottleWatch(hardware).method()}};
    if (const auto governor = std::ranges::find(cpu.properties, "scaling_governor", &Property::name);
        governor != cpu.properties.end()) {
        found.push_back({"Governor", governor->value});
    }
    if (const std::optional<Nvml> nvml = Nvml::open(hardware)) {
        std::ranges::copy(nvml->settings(), std::back_inserter(found));
    }
    std::string variables;
    for (const char* name :
         {"OMP_NUM_THREADS", "OMP_PROC_BIND", "OMP_WAIT_POLICY", "OPENBLAS_NUM_THREADS", "OPENBLAS_CORETYPE",
          "POCL_MAX_PTHREAD_COUNT", "NVIDIA_TF32_OVERRIDE", "CUDA_LAUNCH_BLOCKING"}) {
        if (const std::string value = environment(name); !value.empty()) {
            variables += fmt::format("{}{}={}", variables.empty() ? "" : " ", name, value);
        }
    }
    found.push_back({"Variables", variables.empty() ? "none" : variables});
    BenchmarkDevice device{hardware, host_name(), std::move(found)};
    device.hardware.properties.clear();
    return device;
}

std::vector<Property> loaded_libraries(const std::string& framework) {
    std::vector<std::filesystem::path> paths;
    ::dl_iterate_phdr(
        [](dl_phdr_info* object, std::size_t /*size*/, void* list) {
            static_cast<std::vector<std::filesystem::path>*>(list)->emplace_back(object->dlpi_name);
            return 0;
        },
        &paths);
    std::vector<Property> found;
    for (const KnownLibrary& known : known_libraries) {
        const auto path = std::ranges::find_if(
            paths, [&](const std::filesystem::path& it) { return it.filename().string().starts_with(known.file); });
        if (known.framework == framework && path != paths.end()) {
            const std::unique_ptr<void, int (*)(void*)> library(::dlopen(path->c_str(), RTLD_LAZY | RTLD_NOLOAD),
                                                                ::dlclose);
            found.push_back({known.name, known.version(library.get(), *path)});
        }
    }
    return found;
}

} // namespace lathe::worker
