// What is read from LLVM's form of a kernel, through its C interface.
#pragma once

#include <lathe/compute/access_observer.hpp>
#include <lathe/compute/signature.hpp>

namespace llvm {
class Value;
}

namespace lathe::oclgrind_device {

struct PreparedCode {
    std::string bitcode;
    std::vector<KernelInfo> kernels;
};

/// Moves scalar variables into registers, which spares the interpreter most of its work and changes no other access.
[[nodiscard]] PreparedCode prepare(std::string_view bitcode);

/// All but the address of a variable in local or constant memory, or of an argument that points there.
[[nodiscard]] Region describe_memory(const llvm::Value* value);
[[nodiscard]] Place place_of(const llvm::Value* instruction);

/// What an instruction that touches memory means in the source.
struct AccessForm {
    struct Subscript {
        const llvm::Value* index;
        std::size_t length;
    };
    /// Those whose overrun the address need not show.
    std::vector<Subscript> subscripts;
    /// For v[i].y the whole vector is loaded, and this part of it is used. 0 bytes for all.
    std::uint32_t offset = 0;
    std::uint32_t bytes = 0;
};
[[nodiscard]] AccessForm form_of(const llvm::Value* instruction);

/// The calls of mem_fence and its kin, in the module of `function`.
[[nodiscard]] std::vector<const llvm::Value*> fences_beside(const llvm::Value* function);

} // namespace lathe::oclgrind_device
