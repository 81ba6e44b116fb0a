// The two spellings of a type that an experiment may use: Lathe's ("f32") and C's ("float", "unsigned int", "int4").
#pragma once

#include <lathe/compute/signature.hpp>

namespace lathe {

/// By either spelling.
[[nodiscard]] std::optional<BuiltinType> named_type(std::string_view name);

/// "f16", "bf16", "f32" and so on.
[[nodiscard]] std::vector<std::string> element_type_names();

/// C's spelling for one of Lathe's names. Any other text is returned as it is.
[[nodiscard]] std::string c_spelling(const std::string& name);

} // namespace lathe
