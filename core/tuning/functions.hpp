// The functions that every expression may call.
#pragma once

#include "value.hpp"

#include <span>

namespace lathe::expr {

struct Function {
    std::string_view name;
    std::size_t least_arguments;
    std::size_t most_arguments;
    Value (*call)(std::span<const Value> arguments); ///< Throws an input Error that names the cause.
};

[[nodiscard]] std::span<const Function> functions();

/// Null when there is none.
[[nodiscard]] const Function* find_function(std::string_view name);

} // namespace lathe::expr
