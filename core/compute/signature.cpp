#include "signature.hpp"

#include <fmt/format.h>

#include <map>
#include <span>

namespace lathe {

std::string format_extent(const std::array<std::size_t, 3>& counts, unsigned rank) {
    return fmt::format("{}", fmt::join(std::span(counts).first(rank), "×"));
}

std::string to_string(const KernelInfo& kernel) {
    std::vector<std::string> parameters;
    parameters.reserve(kernel.parameters.size());
    for (const Parameter& parameter : kernel.parameters) {
        parameters.push_back(parameter.type_name + " " + parameter.name);
    }
    return fmt::format("{}({})", kernel.name, fmt::join(parameters, ", "));
}

std::optional<BuiltinType> builtin_type(std::string_view name) {
    using T = ElementType;
    static const std::map<std::string_view, ElementType> scalars{{"bool", T::u8},
                                                                 {"char", T::i8},
                                                                 {"signed char", T::i8},
                                                                 {"uchar", T::u8},
                                                                 {"unsigned char", T::u8},
                                                                 {"short", T::i16},
                                                                 {"ushort", T::u16},
                                                                 {"unsigned short", T::u16},
                                                                 {"int", T::i32},
                                                                 {"uint", T::u32},
                                                                 {"unsigned int", T::u32},
                                                                 {"long", T::i64},
                                                                 {"long long", T::i64},
                                                                 {"longlong", T::i64},
                                                                 {"ulong", T::u64},
                                                                 {"unsigned long", T::u64},
                                                                 {"unsigned long long", T::u64},
                                                                 {"ulonglong", T::u64},
                                                                 {"half", T::f16},
                                                                 {"__half", T::f16},
                                                                 {"_Float16", T::f16},
                                                                 {"__nv_bfloat16", T::bf16},
                                                                 {"float", T::f32},
                                                                 {"double", T::f64}};
    if (name == "dim3") {
        return BuiltinType{T::u32, 3};
    }
    // CUDA 13 has double4_16a and double4_32a for the two alignments.
    name.remove_suffix(name.ends_with("_16a") || name.ends_with("_32a") ? 4 : 0);
    for (const auto& [suffix, lanes] :
         {std::pair<std::string_view, unsigned>{"", 1}, {"1", 1}, {"2", 2}, {"3", 3}, {"4", 4}, {"8", 8}, {"16", 16}}) {
        const auto found =
            name.ends_with(suffix) ? scalars.find(name.substr(0, name.size() - suffix.size())) : scalars.end();
        if (found != scalars.end()) {
            return BuiltinType{found->second, lanes};
        }
    }
    return std::nullopt;
}

} // namespace lathe
