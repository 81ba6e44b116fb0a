// The CUDA compiler module: chooses NVRTC's target, options and headers.
#include "disassembly.hpp"
#include "host_headers.hpp"
#include "nvrtc_build.hpp"
#include "nvrtc_program.hpp"
#include "ptx_assembler.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/files.hpp>
#include <lathe/base/suggestion.hpp>
#include <lathe/compute/cxx_signature.hpp>
#include <lathe/compute/module.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>

namespace lathe::cuda {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> architecture_names() {
    std::vector<std::string> names;
    for (const int number : nvrtc_architectures()) {
        names.push_back(fmt::format("sm_{}", number));
    }
    return names;
}

/// A real architecture makes ptxas run, with its checks and its report. A GPU newer than NVRTC gets PTX.
std::string target_for(std::string_view architecture) {
    const std::vector<int> known = nvrtc_architectures();
    int number = 0;
    const char* end = architecture.starts_with("sm_")
                          ? std::from_chars(architecture.begin() + 3, architecture.end(), number).ptr
                          : architecture.end();
    const std::string_view suffix(end, architecture.end());
    if (std::count(known.begin(), known.end(), number) > 0 && (suffix.empty() || suffix == "a" || suffix == "f")) {
        return std::string(architecture);
    }
    if (number > known.back() && suffix.empty()) {
        return fmt::format("compute_{}", known.back());
    }
    throw Error(ErrorCategory::framework, fmt::format("this NVRTC cannot compile for '{}'{}", architecture,
                                                      suggestion("", architecture_names())));
}

/// Lathe's own headers, and the toolkit's if they are installed.
std::vector<fs::path> include_directories() {
    std::vector<fs::path> directories{shared_directory() / "include"};
    for (const fs::path& root : {fs::path(nvrtc_directory()).parent_path(), fs::path(environment("CUDA_HOME")),
                                 fs::path(environment("CUDA_PATH")), fs::path("/usr/local/cuda"), fs::path("/usr")}) {
        std::error_code ignored;
        if (root.is_absolute() && fs::exists(root / "include/cuda_fp16.h", ignored) &&
            fs::exists(root / "include/crt", ignored)) {
            directories.insert(directories.end(), {root / "include", root / "include/cccl"});
            break;
        }
    }
    return directories;
}

class NvrtcCompiler final : public driver::Compiler {
public:
    explicit NvrtcCompiler(std::string_view architecture)
        : target_(target_for(architecture)), directories_(include_directories()) {
        identity_ = fmt::format("nvrtc {} {} {}\n{}", nvrtc_version(), target_, directories_.back().string(),
                                signature_probe_text());
        for (const fs::path& header :
             std::set<fs::path>(fs::directory_iterator(directories_.front() / "lathe/nvrtc"), {})) {
            identity_ += content_id(read_file(header).view());
        }
    }

    [[nodiscard]] std::string identity() const override { return identity_; }
    [[nodiscard]] driver::Built build(const driver::Unit& unit) const override {
        if (is_binary(unit.language)) {
            return {assemble_ptx(unit, target_), nullptr};
        }
        const std::string text = "\n#include <lathe/nvrtc/prelude.h>\n" + replace_host_headers(unit.text, directories_);
        return {build_with_nvrtc(text, options_for(unit), unit.kernels), nullptr};
    }
    [[nodiscard]] std::vector<Assembly> disassemble(const Compilation& compilation) const override {
        return cuda::disassemble(compilation);
    }

private:
    [[nodiscard]] std::vector<std::string> options_for(const driver::Unit& unit) const {
        // nvcc's -O levels are the host compiler's, and NVRTC refuses them.
        std::vector<std::string> options;
        std::copy_if(unit.flags.begin(), unit.flags.end(), std::back_inserter(options),
                     [](const auto& f) { return !f.starts_with("-O"); });
        const auto add_unless_given = [&](const std::string& option,
                                          std::initializer_list<std::string_view> spellings) {
            for (const std::string_view spelling : spellings) {
                if (std::any_of(options.begin(), options.end(),
                                [&](const auto& own) { return own.starts_with(spelling); })) {
                    return;
                }
            }
            options.push_back(option);
        };
        const bool hopper_only = target_ == "sm_90" && (unit.text.find("wgmma") != std::string::npos ||
                                                        unit.text.find("setmaxnreg") != std::string::npos);
        add_unless_given("-arch=" + target_ + (hopper_only ? "a" : ""), {"-arch", "--gpu-architecture"});
        add_unless_given("-std=c++20", {"-std", "--std"});
        add_unless_given("-lineinfo", {"-lineinfo", "--generate-line-info", "-G"});
        options.emplace_back("-diag-suppress=47"); // Sources and the toolkit define again what the prelude has.
        if (nvrtc_version() >= 12090) {
            options.emplace_back("--no-cache"); // The driver's cache would hide ptxas's report on a second compile.
        }
        for (const fs::path& directory : directories_) {
            options.push_back("-I" + directory.string());
        }
        options.push_back("-I" + (directories_.front() / "lathe/nvrtc").string()); // For the toolkit's own <cstdio>.
        return options;
    }

    std::string target_;
    std::vector<fs::path> directories_;
    std::string identity_;
};

void contribute(Contribution& contribution) {
    contribution.architectures = architecture_names();
    contribution.compiler = [](std::string_view architecture) { return std::make_unique<NvrtcCompiler>(architecture); };
}

} // namespace
} // namespace lathe::cuda

LATHE_MODULE(lathe::cuda::contribute)
