// Learns a C++ or CUDA kernel's parameter types from the compiler. The source is compiled together with
// <lathe/signature_probe.h>, whose templates put each parameter's type and size into a symbol's mangled name.
#pragma once

#include "signature.hpp"

#include <lathe/source/function_outline.hpp>

namespace lathe {

/// The text of <lathe/signature_probe.h>, to go before a source.
[[nodiscard]] const std::string& signature_probe_text();

/// The parameters, without names, in a symbol that has lathe_probe::described among its template arguments.
/// Throws a program Error when it cannot be read.
[[nodiscard]] std::vector<Parameter> probed_parameters(const std::string& symbol);

/// The symbol itself when it is not mangled.
[[nodiscard]] std::string demangled(const std::string& symbol);

struct DemangledFunction {
    std::string name;                                 ///< With its namespaces and template arguments.
    std::optional<std::vector<Parameter>> parameters; ///< Without names or the sizes of structs. Nothing for C linkage.
};
[[nodiscard]] DemangledFunction demangled_function(const std::string& symbol);

/// Fills in the kernel's place and its parameters' names. One that the text does not name becomes "arg3".
void name_parameters(KernelInfo& kernel, const std::vector<FunctionOutline>& outlines);

} // namespace lathe
