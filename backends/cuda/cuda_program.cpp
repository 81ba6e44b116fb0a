#include "cuda_program.hpp"

#include "cuda_queue.hpp"
#include "disassembly.hpp"

#include <lathe/compute/cxx_signature.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lathe::cuda {
namespace {

class CudaProgram final : public driver::Program {
public:
    CudaProgram(CUcontext context, const std::string& image) : context_(context) {
        activate(context_);
        std::array<char, 16384> log{};
        std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
        std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
        const CUresult status =
            cuModuleLoadDataEx(&module_, image.c_str(), options.size(), options.data(), values.data());
        try {
            check(status, "cuModuleLoadDataEx");
        } catch (const Error& error) {
            const bool image_at_fault = status == CUDA_ERROR_INVALID_IMAGE || status == CUDA_ERROR_NO_BINARY_FOR_GPU ||
                                        status == CUDA_ERROR_INVALID_PTX ||
                                        status == CUDA_ERROR_UNSUPPORTED_PTX_VERSION ||
                                        status == CUDA_ERROR_INVALID_SOURCE;
            if (image_at_fault) {
                throw CompileError(fmt::format("{}\n{}", log.data(), error.what()));
            }
            throw;
        }
    }
    ~CudaProgram() override {
        // Unloading does not wait for the module's kernels.
        if (cuCtxSetCurrent(context_) == CUDA_SUCCESS && cuCtxSynchronize() == CUDA_SUCCESS) {
            cuModuleUnload(module_);
        }
    }

    [[nodiscard]] std::unique_ptr<driver::Kernel> kernel(const KernelInfo& info) const override {
        activate(context_);
        CUfunction function = nullptr;
        check(cuModuleGetFunction(&function, module_, info.symbol.c_str()), "cuModuleGetFunction");
        return std::make_unique<CudaKernel>(function);
    }

    [[nodiscard]] std::unique_ptr<driver::Memory> symbol(const SymbolInfo& info) const override {
        activate(context_);
        CUdeviceptr address = 0;
        check(cuModuleGetGlobal(&address, nullptr, module_, info.symbol.c_str()), "cuModuleGetGlobal");
        return std::make_unique<CudaMemory>(address, nullptr);
    }

    [[nodiscard]] CUmodule module() const { return module_; }

private:
    CUcontext context_;
    CUmodule module_ = nullptr;
};

#if CUDA_VERSION >= 12040

KernelInfo read_kernel(CUfunction function) {
    const char* symbol = nullptr;
    check(cuFuncLoad(function), "cuFuncLoad");
    check(cuFuncGetName(&symbol, function), "cuFuncGetName");
    const DemangledFunction demangled = demangled_function(symbol);
    KernelInfo info{demangled.name, symbol, demangled.parameters.value_or(std::vector<Parameter>{})};
    std::size_t offset = 0;
    std::size_t size = 0;
    for (std::size_t index = 0; cuFuncGetParamInfo(function, index, &offset, &size) == CUDA_SUCCESS; ++index) {
        if (index >= info.parameters.size()) {
            info.parameters.push_back({.type_name = fmt::format("{} bytes", size), .kind = ParameterKind::untyped});
        }
        if (Parameter& parameter = info.parameters[index];
            parameter.kind == ParameterKind::value || parameter.kind == ParameterKind::untyped) {
            parameter.size = size;
        }
    }
    name_parameters(info, {});
    CudaKernel(function).describe(info);
    return info;
}

std::vector<KernelInfo> read_kernels(CUmodule module) {
    unsigned count = 0;
    check(cuModuleGetFunctionCount(&count, module), "cuModuleGetFunctionCount");
    std::vector<CUfunction> functions(count);
    check(count == 0 ? CUDA_SUCCESS : cuModuleEnumerateFunctions(functions.data(), count, module),
          "cuModuleEnumerateFunctions");
    std::vector<KernelInfo> kernels;
    std::transform(functions.begin(), functions.end(), std::back_inserter(kernels), read_kernel);
    return kernels;
}

#else

std::vector<KernelInfo> read_kernels(CUmodule /*module*/) {
    throw Error(ErrorCategory::framework, "listing a binary's kernels needs a build with CUDA 12.4 or later");
}

#endif

class BinaryCompiler final : public driver::Compiler {
public:
    BinaryCompiler(CUcontext context, const Hardware& hardware)
        : context_(context), identity_(fmt::format("cuda binary {} {}", hardware.architecture, hardware.driver)) {}

    [[nodiscard]] std::string identity() const override { return identity_; }
    [[nodiscard]] driver::Built build(const driver::Unit& unit) const override {
        const bool is_ptx = unit.text.find('\0') >= unit.text.size() - 1;
        const std::string image(is_ptx ? without_byte_order_mark(unit.text) : unit.text);
        auto program = std::make_unique<CudaProgram>(context_, image);
        Compilation compilation{
            .kernels = read_kernels(program->module()), .binaries = {image}, .listing = is_ptx ? image : ""};
        return {std::move(compilation), std::move(program)};
    }
    [[nodiscard]] std::vector<Assembly> disassemble(const Compilation& compilation) const override {
        return cuda::disassemble(compilation);
    }

private:
    CUcontext context_;
    std::string identity_;
};

} // namespace

std::unique_ptr<driver::Program> load_program(CUcontext context, const std::string& image) {
    return std::make_unique<CudaProgram>(context, image);
}

std::unique_ptr<driver::Compiler> make_binary_compiler(CUcontext context, const Hardware& hardware) {
    return std::make_unique<BinaryCompiler>(context, hardware);
}

} // namespace lathe::cuda
