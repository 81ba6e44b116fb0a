#include "type_names.hpp"

#include <array>

namespace lathe {

std::optional<BuiltinType> named_type(std::string_view name) {
    for (const ElementType type : all_element_types()) {
        if (to_string(type) == name) {
            return BuiltinType{type, 1};
        }
    }
    return builtin_type(name);
}

std::vector<std::string> element_type_names() {
    std::vector<std::string> names;
    for (const ElementType type : all_element_types()) {
        names.emplace_back(to_string(type));
    }
    return names;
}

std::string c_spelling(const std::string& name) {
    constexpr std::array spellings{"half",          "__nv_bfloat16",  "float",        "double",
                                   "signed char",   "short",          "int",          "long",
                                   "unsigned char", "unsigned short", "unsigned int", "unsigned long"};
    for (const ElementType type : all_element_types()) {
        if (to_string(type) == name) {
            return spellings.at(static_cast<std::size_t>(type));
        }
    }
    return name;
}

} // namespace lathe
