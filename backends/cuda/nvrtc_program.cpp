#include "nvrtc_program.hpp"

#include <lathe/base/error.hpp>

#include <dlfcn.h>
#include <nvrtc.h>

#include <algorithm>
#include <filesystem>
#include <memory>

namespace lathe::cuda {
namespace {

void check(nvrtcResult status, const char* call) {
    if (status != NVRTC_SUCCESS) {
        throw Error(ErrorCategory::framework, "NVRTC failed",
                    {static_cast<int>(status), nvrtcGetErrorString(status), call});
    }
}

std::string fetch(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, std::size_t*),
                  nvrtcResult (*get)(nvrtcProgram, char*), const char* call) {
    std::size_t size = 0;
    check(get_size(program, &size), call);
    std::string bytes(size, '\0');
    check(size == 0 ? NVRTC_SUCCESS : get(program, bytes.data()), call);
    return bytes;
}

std::string up_to_terminator(const std::string& text) {
    return text.substr(0, text.find('\0'));
}

} // namespace

NvrtcResult run_nvrtc(const std::string& text, const std::vector<std::string>& options,
                      const std::vector<std::string>& name_expressions) {
    nvrtcProgram program = nullptr;
    check(nvrtcCreateProgram(&program, text.c_str(), "<source>", 0, nullptr, nullptr), "nvrtcCreateProgram");
    const std::unique_ptr<nvrtcProgram, nvrtcResult (*)(nvrtcProgram*)> owner(&program, nvrtcDestroyProgram);
    for (const std::string& expression : name_expressions) {
        check(nvrtcAddNameExpression(program, expression.c_str()), "nvrtcAddNameExpression");
    }
    std::vector<const char*> pointers;
    std::transform(options.begin(), options.end(), std::back_inserter(pointers),
                   [](const auto& o) { return o.c_str(); });
    const nvrtcResult status = nvrtcCompileProgram(program, static_cast<int>(pointers.size()), pointers.data());

    NvrtcResult result{status == NVRTC_SUCCESS};
    result.log = up_to_terminator(fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog, "nvrtcGetProgramLog"));
    if (status == NVRTC_ERROR_COMPILATION || status == NVRTC_ERROR_INVALID_OPTION) {
        return result;
    }
    check(status, "nvrtcCompileProgram");
    result.ptx = up_to_terminator(fetch(program, nvrtcGetPTXSize, nvrtcGetPTX, "nvrtcGetPTX"));
    result.cubin = fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN, "nvrtcGetCUBIN");
    for (const std::string& expression : name_expressions) {
        const char* symbol = nullptr;
        check(nvrtcGetLoweredName(program, expression.c_str(), &symbol), "nvrtcGetLoweredName");
        result.lowered[expression] = symbol;
    }
    return result;
}

int nvrtc_version() {
    int major = 0;
    int minor = 0;
    check(nvrtcVersion(&major, &minor), "nvrtcVersion");
    return major * 1000 + minor * 10;
}

std::vector<int> nvrtc_architectures() {
    int count = 0;
    check(nvrtcGetNumSupportedArchs(&count), "nvrtcGetNumSupportedArchs");
    std::vector<int> architectures(static_cast<std::size_t>(count));
    check(nvrtcGetSupportedArchs(architectures.data()), "nvrtcGetSupportedArchs");
    std::sort(architectures.begin(), architectures.end());
    return architectures;
}

std::string nvrtc_directory() {
    Dl_info library{};
    ::dladdr(reinterpret_cast<void*>(&nvrtcVersion), &library);
    return std::filesystem::path(library.dli_fname).parent_path().string();
}

} // namespace lathe::cuda
