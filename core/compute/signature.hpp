// What a compiler reports about a kernel: its parameters and the resources it needs.
#pragma once

#include "element_type.hpp"
#include "geometry.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lathe {

enum class ParameterKind : std::uint8_t {
    value,       ///< A scalar, a vector or a struct.
    buffer,      ///< A pointer to global or constant memory.
    local,       ///< A pointer to local memory, of which the launch gives only the size.
    untyped,     ///< From a binary: at most its size is known.
    unsupported, ///< An image, a sampler, a reference, a pointer to pointers.
};

struct Parameter {
    std::string name;
    std::string type_name; ///< For people: "const float*", "int4", "Params".
    ParameterKind kind = ParameterKind::value;
    /// Of the value, or of what the pointer points to. Nothing for a struct and for void.
    std::optional<ElementType> element;
    unsigned lanes = 1;   ///< 4 for float4.
    std::size_t size = 0; ///< The bytes of the value, or of one thing pointed to. 0 when unknown.
    bool read_only = false;

    bool operator==(const Parameter&) const = default;
};

struct KernelInfo {
    std::string name;   ///< As users write it: "saxpy", "reduce<float, 256>".
    std::string symbol; ///< As the driver knows it.
    std::vector<Parameter> parameters;
    bool parameters_known = true; ///< False for a binary that tells nothing of them.
    std::optional<GroupSize> required_group_size;
    std::size_t max_group_size = 0; ///< 0 when only the device limits it.
    std::optional<std::size_t> registers;
    std::optional<std::size_t> spill_bytes;   ///< Stores plus loads.
    std::optional<std::size_t> private_bytes; ///< Per item, outside registers.
    std::optional<std::size_t> local_bytes;   ///< Per group, without what a launch adds.
    std::string file;                         ///< Where it is defined; empty when unknown.
    int line = 0;
};

/// "saxpy(int n, float a, const float* x, float* y)".
[[nodiscard]] std::string to_string(const KernelInfo& kernel);

/// The element type and lanes of a built-in scalar or vector type, as OpenCL C or a C++ demangler spells it.
struct BuiltinType {
    ElementType element;
    unsigned lanes;
};
[[nodiscard]] std::optional<BuiltinType> builtin_type(std::string_view name);

} // namespace lathe
