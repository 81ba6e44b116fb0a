// A compiled source's kernels and variables, read from the compiler's assembler text.
#pragma once

#include <lathe/compute/access_observer.hpp>

namespace lathe::emulator {

/// The most shared memory of a block, as on a recent GPU.
inline constexpr std::size_t shared_memory_bytes = std::size_t{227} << 10U;
/// An access that overruns a variable by less than this lands in no other.
inline constexpr std::size_t zone_bytes = 16384;
/// Every `extern __shared__` array is this one.
inline constexpr const char* dynamic_shared_symbol = "lathe_dynamic_shared";
/// Within a built library: each variable's symbol, space and bytes, as text for parse_variables().
inline constexpr const char* variables_symbol = "lathe_variables";

struct Variable {
    std::string symbol;
    MemorySpace space = MemorySpace::global; ///< `constant` for one that cannot be written.
    std::size_t bytes = 0;                   ///< 0 for an `extern __shared__` array.

    /// As the source names it.
    [[nodiscard]] std::string name() const;
    /// The function that declares it, demangled; empty at file scope.
    [[nodiscard]] std::string function() const;
};

struct Linkable {
    /// Every variable is exported and has an empty zone on either side, and the dynamic shared memory is defined.
    std::string assembly;
    std::vector<Variable> variables;
};

[[nodiscard]] Linkable lay_out_variables(const std::string& listing);
/// The variables of a built library, from its `variables_symbol`.
[[nodiscard]] std::vector<Variable> parse_variables(const std::string& text);

/// The symbols of the functions that are __global__ and no templates.
[[nodiscard]] std::vector<std::string> kernel_symbols(const std::string& listing);

} // namespace lathe::emulator
