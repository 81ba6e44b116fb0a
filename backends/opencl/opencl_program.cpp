#include "opencl_program.hpp"

#include "opencl_queue.hpp"
#include "opencl_signature.hpp"

#include <lathe/compute/listing.hpp>
#include <lathe/profiler/recorder.hpp>
#include <lathe/source/function_outline.hpp>

#include <fmt/format.h>

#include <elf.h>

#include <algorithm>
#include <charconv>
#include <cstring>

namespace lathe::opencl {
namespace {

class OpenClProgram final : public driver::Program {
public:
    explicit OpenClProgram(Owned<cl_program> program) : program_(std::move(program)) {}

    [[nodiscard]] std::unique_ptr<driver::Kernel> kernel(const KernelInfo& info) const override {
        return std::make_unique<OpenClKernel>(
            create("clCreateKernel", clCreateKernel, program_.get(), info.symbol.c_str()));
    }

    [[nodiscard]] std::vector<std::string> binaries() const override {
        const auto sizes = query_list<std::size_t>(clGetProgramInfo, program_.get(), CL_PROGRAM_BINARY_SIZES);
        std::vector<std::string> binaries(sizes.size());
        std::vector<char*> targets;
        for (std::size_t index = 0; index < sizes.size(); ++index) {
            binaries[index].resize(sizes[index]);
            targets.push_back(binaries[index].data());
        }
        check(clGetProgramInfo(program_.get(), CL_PROGRAM_BINARIES, targets.size() * sizeof(char*), targets.data(),
                               nullptr),
              "clGetProgramInfo");
        return binaries;
    }

private:
    Owned<cl_program> program_;
};

/// NVIDIA's driver reports 256 for every kernel, and yet runs any group whose registers fit. Warps are dealt to the
/// four quarters of a compute unit, and an item's registers come in eights.
std::size_t largest_nvidia_group(const KernelInfo& kernel) {
    if (kernel.required_group_size) {
        return kernel.required_group_size->total();
    }
    constexpr std::size_t quarter_registers = 16'384;
    constexpr std::size_t warp = 32;
    const std::size_t registers = (std::max<std::size_t>(kernel.registers.value_or(1), 1) + 7) / 8 * 8;
    return std::min<std::size_t>(4 * warp * (quarter_registers / (warp * registers)), 1024);
}

/// NVIDIA's compiler ignores #line, and counts the lines of the whole text as "<kernel>".
std::string build_log(cl_program program, cl_device_id device) {
    std::string log = query_text(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
    constexpr std::string_view whole = "<kernel>:";
    const std::string text =
        log.find(whole) == std::string::npos ? "" : query_text(clGetProgramInfo, program, CL_PROGRAM_SOURCE);
    const std::vector<Token> tokens = tokenize(text);
    for (std::size_t at = log.find(whole); at != std::string::npos; at = log.find(whole, at + 1)) {
        int line = 0;
        const char* end = std::from_chars(log.data() + at + whole.size(), log.data() + log.size(), line).ptr;
        if (const Place place = original_place(tokens, line); !place.file.empty()) {
            const std::string own = fmt::format("{}:{}", place.file, place.line);
            log.replace(at, static_cast<std::size_t>(end - log.data()) - at, own);
            at += own.size() - 1;
        }
    }
    return log;
}

/// The ELF files inside a driver's binary. PoCL's holds a shared object for each kernel.
std::vector<std::string_view> embedded_objects(std::string_view binary) {
    std::vector<std::string_view> objects;
    for (std::size_t at = binary.find(ELFMAG); at != std::string_view::npos; at = binary.find(ELFMAG, at + 1)) {
        Elf64_Ehdr header{};
        std::memcpy(&header, binary.data() + at, std::min(sizeof header, binary.size() - at));
        const std::size_t size = header.e_shoff + std::size_t{header.e_shnum} * header.e_shentsize;
        if (header.e_ident[EI_CLASS] == ELFCLASS64 && size >= sizeof header && size <= binary.size() - at) {
            objects.push_back(binary.substr(at, size));
        }
    }
    return objects;
}

} // namespace

OpenClCompiler::OpenClCompiler(cl_context context, std::vector<cl_device_id> devices,
                               std::span<const Hardware> hardware)
    : context_(context), devices_(std::move(devices)), identity_("opencl") {
    for (std::size_t index = 0; index < devices_.size(); ++index) {
        identity_ += fmt::format("\n{}\n{}\n{}", hardware[index].name, hardware[index].driver,
                                 query_text(clGetDeviceInfo, devices_[index], CL_DEVICE_VERSION));
    }
    nvidia_ = query_text(clGetDeviceInfo, devices_.front(), CL_DEVICE_EXTENSIONS).find("cl_nv_compiler_options") !=
              std::string::npos;
    identity_ += nvidia_ ? "\ngroups limited by registers" : "";
}

void OpenClCompiler::build_program(cl_program program, const std::string& options) const {
    const cl_int status = clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr);
    if (status == CL_SUCCESS) {
        return;
    }
    if (status != CL_BUILD_PROGRAM_FAILURE && status != CL_INVALID_BUILD_OPTIONS && status != CL_INVALID_BINARY) {
        fail(status, "clBuildProgram");
    }
    std::string log;
    for (cl_device_id device : devices_) {
        log += build_log(program, device) + "\n";
    }
    throw CompileError(status == CL_BUILD_PROGRAM_FAILURE ? log : log + status_name(status));
}

Owned<cl_program> OpenClCompiler::from_source(const std::string& text, const std::vector<std::string>& flags) const {
    const auto attempt = [&](const std::string& whole, std::string_view own_options) {
        const char* start = whole.c_str();
        const std::size_t length = whole.size();
        Owned<cl_program> program =
            create("clCreateProgramWithSource", clCreateProgramWithSource, context_, 1, &start, &length);
        build_program(program.get(), fmt::format("{} {}", own_options, fmt::join(flags, " ")));
        return program;
    };
    if (!nvidia_) {
        return attempt(text, "-cl-kernel-arg-info");
    }
    // A hit in the driver's own cache has an empty log, with no warnings and no registers, so no two texts are alike.
    const std::string unique = fmt::format("{}\n// {}\n", text, now_ns());
    try {
        return attempt(unique, "-cl-kernel-arg-info -cl-nv-verbose -nv-line-info");
    } catch (const CompileError& error) {
        // For a kernel with no parameters, the driver writes argument info that its own assembler refuses.
        if (error.log().find("Parsing error") == std::string::npos) {
            throw;
        }
        return attempt(unique, "-cl-nv-verbose -nv-line-info");
    }
}

Owned<cl_program> OpenClCompiler::from_binaries(const std::vector<std::string>& binaries) const {
    std::vector<std::size_t> sizes;
    std::vector<const unsigned char*> starts;
    for (std::size_t index = 0; index < devices_.size(); ++index) {
        const std::string& binary = binaries.at(std::min(index, binaries.size() - 1));
        sizes.push_back(binary.size());
        starts.push_back(reinterpret_cast<const unsigned char*>(binary.data()));
    }
    cl_int status = CL_SUCCESS;
    Owned<cl_program> program(clCreateProgramWithBinary(context_, static_cast<cl_uint>(devices_.size()),
                                                        devices_.data(), sizes.data(), starts.data(), nullptr,
                                                        &status));
    if (status != CL_SUCCESS) {
        throw CompileError(fmt::format("this is not a binary for this device and driver ({})", status_name(status)));
    }
    build_program(program.get(), "");
    return program;
}

driver::Built OpenClCompiler::build(const driver::Unit& unit) const {
    const bool binary = is_binary(unit.language);
    Owned<cl_program> program = binary ? from_binaries({unit.text}) : from_source(unit.text, unit.flags);
    Compilation compilation{.kernels = read_kernels(program.get(), devices_),
                            .log = build_log(program.get(), devices_.front())};
    compilation.diagnostics = parse_diagnostics(compilation.log);
    read_ptxas_report(compilation.log, compilation.kernels);
    if (nvidia_) {
        for (KernelInfo& kernel : compilation.kernels) {
            kernel.max_group_size = largest_nvidia_group(kernel);
        }
    }
    if (binary) {
        compilation.binaries = {unit.text};
    } else {
        resolve_types(compilation.kernels, context_, devices_.front(),
                      [&](const std::string& probe) { return from_source(unit.text + probe, unit.flags); });
        const std::vector<FunctionOutline> outlines = outline_functions(unit.text);
        for (KernelInfo& kernel : compilation.kernels) {
            if (const FunctionOutline* outline = find_outline(outlines, kernel.name, kernel.parameters.size())) {
                kernel.file = outline->place.file;
                kernel.line = outline->place.line;
            }
        }
    }
    return {std::move(compilation), std::make_unique<OpenClProgram>(std::move(program))};
}

std::unique_ptr<driver::Program> OpenClCompiler::load(const Compilation& compilation) const {
    return std::make_unique<OpenClProgram>(from_binaries(compilation.binaries));
}

std::vector<Assembly> OpenClCompiler::disassemble(const Compilation& compilation) const {
    const std::string& binary = compilation.binaries.at(0);
    if (nvidia_) {
        return {parse_listing("PTX", binary.substr(0, binary.find('\0')))};
    }
    Assembly all{"machine code", {}};
    for (const std::string_view object : embedded_objects(binary)) {
        if (const auto part = run_disassembler({}, {"objdump", "-d", "--no-show-raw-insn", "-j", ".text"}, object)) {
            all.lines.insert(all.lines.end(), part->lines.begin(), part->lines.end());
        }
    }
    return all.lines.empty() ? std::vector<Assembly>{} : std::vector{all};
}

} // namespace lathe::opencl
