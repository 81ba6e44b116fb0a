// Reads what PTX text declares.
#pragma once

#include <lathe/compute/compilation.hpp>

namespace lathe::cuda {

struct PtxEntry {
    std::string symbol;
    std::vector<std::size_t> parameter_sizes;
    std::size_t max_group_size = 0; ///< From __launch_bounds__; 0 without.
};

struct PtxModule {
    std::vector<PtxEntry> entries;
    std::vector<SymbolInfo> symbols; ///< The source's own variables in constant and global memory.
};

[[nodiscard]] PtxModule read_ptx(std::string_view text);

/// With the entry's limit, and its sizes for the parameters that are passed by value. They have no names yet.
[[nodiscard]] KernelInfo kernel_of(const PtxEntry& entry, std::string name, std::vector<Parameter> parameters);
/// With the name and the types that the entry's symbol holds.
[[nodiscard]] KernelInfo kernel_of(const PtxEntry& entry);

} // namespace lathe::cuda
