#include "bitcode.hpp"

#include <lathe/base/error.hpp>

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include <memory>

namespace lathe::oclgrind_device {
namespace {

// SPIR's address spaces.
constexpr unsigned constant_space = 2;
constexpr unsigned local_space = 3;

template <typename T>
auto owned(T* object, void (*dispose)(T*)) {
    return std::unique_ptr<T, void (*)(T*)>(object, dispose);
}

LLVMValueRef handle_of(const llvm::Value* value) {
    return reinterpret_cast<LLVMValueRef>(const_cast<llvm::Value*>(value));
}

std::string name_of(LLVMValueRef value) {
    std::size_t length = 0;
    const char* name = LLVMGetValueName2(value, &length);
    return {name, length};
}

bool is(LLVMTypeRef type, LLVMTypeKind kind) {
    return LLVMGetTypeKind(type) == kind;
}

std::size_t bytes_of(LLVMTypeRef type, LLVMModuleRef module) {
    return LLVMTypeIsSized(type) != 0 ? LLVMABISizeOfType(LLVMGetModuleDataLayout(module), type) : 0;
}

/// The operands of a function's metadata of this name.
std::vector<LLVMValueRef> metadata(LLVMValueRef function, std::string_view name) {
    LLVMContextRef context = LLVMGetModuleContext(LLVMGetGlobalParent(function));
    const unsigned kind = LLVMGetMDKindIDInContext(context, name.data(), static_cast<unsigned>(name.size()));
    std::size_t count = 0;
    const auto entries = owned(LLVMGlobalCopyAllMetadata(function, &count), LLVMDisposeValueMetadataEntries);
    std::vector<LLVMValueRef> operands;
    for (unsigned index = 0; index < count; ++index) {
        if (LLVMValueMetadataEntriesGetKind(entries.get(), index) == kind) {
            LLVMValueRef node = LLVMMetadataAsValue(context, LLVMValueMetadataEntriesGetMetadata(entries.get(), index));
            operands.resize(LLVMGetMDNodeNumOperands(node));
            LLVMGetMDNodeOperands(node, operands.data());
        }
    }
    return operands;
}

Parameter read_parameter(LLVMValueRef kernel, unsigned index) {
    const auto text = [&](std::string_view name) {
        unsigned length = 0;
        const char* start = LLVMGetMDString(metadata(kernel, name).at(index), &length);
        return std::string(start, length);
    };
    const auto space = LLVMConstIntGetZExtValue(metadata(kernel, "kernel_arg_addr_space").at(index));
    Parameter parameter{text("kernel_arg_name"), text("kernel_arg_type"),
                        space == 0             ? ParameterKind::value
                        : space == local_space ? ParameterKind::local
                                               : ParameterKind::buffer};
    parameter.read_only = parameter.kind == ParameterKind::buffer &&
                          (space == constant_space || text("kernel_arg_type_qual").find("const") != std::string::npos);
    parameter.type_name.insert(0, parameter.read_only ? "const " : space == local_space ? "local " : "");

    // Typedefs are resolved here, and a vector is spelt as its scalar with an attribute.
    const std::string base = text("kernel_arg_base_type");
    if (base == "sampler_t" || (base.starts_with("image") && base.ends_with("_t")) || base.ends_with("**")) {
        parameter.kind = ParameterKind::unsupported;
    }
    // A struct comes by a pointer too.
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(kernel, index));
    type = is(type, LLVMPointerTypeKind) ? LLVMGetElementType(type) : type;
    parameter.size = base == "void*" ? 0 : bytes_of(type, LLVMGetGlobalParent(kernel));
    if (const auto builtin = builtin_type(base.substr(0, base.find_first_of(" *")))) {
        parameter.element = builtin->element;
        parameter.lanes = is(type, LLVMVectorTypeKind) ? LLVMGetVectorSize(type) : 1;
    }
    return parameter;
}

KernelInfo read_kernel(LLVMValueRef kernel) {
    KernelInfo info{name_of(kernel), name_of(kernel)};
    info.parameters.resize(LLVMCountParams(kernel));
    for (unsigned index = 0; index < info.parameters.size(); ++index) {
        info.parameters[index] = read_parameter(kernel, index);
    }
    if (const auto size = metadata(kernel, "reqd_work_group_size"); size.size() == 3) {
        info.required_group_size = GroupSize(LLVMConstIntGetZExtValue(size[0]), LLVMConstIntGetZExtValue(size[1]),
                                             LLVMConstIntGetZExtValue(size[2]));
    }
    const Place place = place_of(reinterpret_cast<const llvm::Value*>(kernel));
    info.file = place.file;
    info.line = place.line;
    return info;
}

void add_subscripts(LLVMValueRef pointer, AccessForm& form) {
    while (LLVMIsAGetElementPtrInst(pointer) != nullptr) {
        LLVMValueRef base = LLVMGetOperand(pointer, 0);
        LLVMTypeRef type = LLVMGetGEPSourceElementType(pointer);
        for (int operand = 2; operand < LLVMGetNumOperands(pointer); ++operand) {
            LLVMValueRef index = LLVMGetOperand(pointer, operand);
            if (is(type, LLVMStructTypeKind)) {
                type = LLVMStructGetTypeAtIndex(type, static_cast<unsigned>(LLVMConstIntGetZExtValue(index)));
                continue;
            }
            // A variable's first axis is judged by its address, and an array of one may stand for any length.
            const bool first_axis = operand == 2 && LLVMIsAGlobalVariable(base) != nullptr;
            if (is(type, LLVMArrayTypeKind) && !first_axis && LLVMGetArrayLength(type) > 1) {
                form.subscripts.push_back({reinterpret_cast<const llvm::Value*>(index), LLVMGetArrayLength(type)});
            }
            type = LLVMGetElementType(type);
        }
        // Arithmetic on a pointer may rightly start from just past an array.
        pointer = LLVMIsNull(LLVMGetOperand(pointer, 1)) != 0 ? base : nullptr;
    }
}

} // namespace

PreparedCode prepare(std::string_view bitcode) {
    const auto context = owned(LLVMContextCreate(), LLVMContextDispose);
    const auto input =
        owned(LLVMCreateMemoryBufferWithMemoryRange(bitcode.data(), bitcode.size(), "", 0), LLVMDisposeMemoryBuffer);
    LLVMModuleRef parsed = nullptr;
    if (LLVMParseBitcodeInContext2(context.get(), input.get(), &parsed) != 0) {
        throw Error(ErrorCategory::program, "LLVM cannot read what Oclgrind has compiled");
    }
    const auto module = owned(parsed, LLVMDisposeModule);
    const auto options = owned(LLVMCreatePassBuilderOptions(), LLVMDisposePassBuilderOptions);
    if (LLVMErrorRef error = LLVMRunPasses(parsed, "function(mem2reg)", nullptr, options.get())) {
        throw Error(ErrorCategory::program, owned(LLVMGetErrorMessage(error), LLVMDisposeErrorMessage).get());
    }

    const auto output = owned(LLVMWriteBitcodeToMemoryBuffer(parsed), LLVMDisposeMemoryBuffer);
    PreparedCode code{{LLVMGetBufferStart(output.get()), LLVMGetBufferSize(output.get())}};
    for (LLVMValueRef function = LLVMGetFirstFunction(parsed); function != nullptr;
         function = LLVMGetNextFunction(function)) {
        if (LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv && LLVMIsDeclaration(function) == 0) {
            code.kernels.push_back(read_kernel(function));
        }
    }
    return code;
}

Region describe_memory(const llvm::Value* value) {
    LLVMValueRef handle = handle_of(value);
    const unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(handle));
    Region region{name_of(handle), space == local_space      ? MemorySpace::shared
                                   : space == constant_space ? MemorySpace::constant
                                                             : MemorySpace::global};
    LLVMTypeRef type = LLVMGetElementType(LLVMTypeOf(handle));
    if (LLVMIsAGlobalVariable(handle) == nullptr) {
        region.element_bytes = bytes_of(type, LLVMGetGlobalParent(LLVMGetParamParent(handle)));
        return region;
    }
    // A function's variable is FUNCTION.NAME. The compiler's own are strings, and the initial values of arrays.
    const bool compilers = region.name.starts_with('.') || region.name.starts_with("__const.");
    region.name = compilers ? "" : region.name.substr(region.name.find('.') + 1);
    region.bytes = bytes_of(type, LLVMGetGlobalParent(handle));
    for (; is(type, LLVMArrayTypeKind); type = LLVMGetElementType(type)) {
        region.shape.push_back(LLVMGetArrayLength(type));
    }
    region.element_bytes = bytes_of(type, LLVMGetGlobalParent(handle));
    return region;
}

Place place_of(const llvm::Value* instruction) {
    if (instruction == nullptr) {
        return {};
    }
    unsigned length = 0;
    const char* file = LLVMGetDebugLocFilename(handle_of(instruction), &length);
    return {length == 0 ? "" : std::string(file, length),
            static_cast<int>(LLVMGetDebugLocLine(handle_of(instruction)))};
}

AccessForm form_of(const llvm::Value* instruction) {
    LLVMValueRef handle = handle_of(instruction);
    AccessForm form;
    if (LLVMIsAStoreInst(handle) != nullptr) {
        add_subscripts(LLVMGetOperand(handle, 1), form);
    } else if (LLVMIsALoadInst(handle) != nullptr) {
        add_subscripts(LLVMGetOperand(handle, 0), form);
        LLVMUseRef use = LLVMGetFirstUse(handle);
        LLVMValueRef user = use != nullptr && LLVMGetNextUse(use) == nullptr ? LLVMGetUser(use) : nullptr;
        if (LLVMIsAExtractElementInst(user) != nullptr && LLVMIsAConstantInt(LLVMGetOperand(user, 1)) != nullptr) {
            LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInstructionParent(handle)));
            form.bytes = static_cast<std::uint32_t>(bytes_of(LLVMTypeOf(user), module));
            form.offset = form.bytes * static_cast<std::uint32_t>(LLVMConstIntGetZExtValue(LLVMGetOperand(user, 1)));
        }
    }
    return form;
}

std::vector<const llvm::Value*> fences_beside(const llvm::Value* function) {
    std::vector<const llvm::Value*> calls;
    for (const char* name : {"_Z9mem_fencej", "_Z15write_mem_fencej"}) {
        LLVMValueRef fence = LLVMGetNamedFunction(LLVMGetGlobalParent(handle_of(function)), name);
        for (LLVMUseRef use = fence != nullptr ? LLVMGetFirstUse(fence) : nullptr; use != nullptr;
             use = LLVMGetNextUse(use)) {
            calls.push_back(reinterpret_cast<const llvm::Value*>(LLVMGetUser(use)));
        }
    }
    return calls;
}

} // namespace lathe::oclgrind_device
