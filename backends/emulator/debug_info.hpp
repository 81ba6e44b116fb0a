// What the compiler recorded about a built source: the lines of its instructions and the types of its variables.
#pragma once

#include <lathe/compute/access_observer.hpp>

#include <map>

namespace lathe::emulator {

/// The source's own line behind each site, of a library that is loaded at `base`.
[[nodiscard]] std::vector<Place> locate(std::string_view library, std::uintptr_t base, const std::vector<Site>& sites);

struct ArrayType {
    std::size_t element_bytes = 0;
    std::vector<std::size_t> shape; ///< Empty for a scalar. An unknown length is 0.
    std::string function;           ///< That declares the variable, without its namespace or parameters.
};
/// By the names of the variables, which need not differ.
using ArrayTypes = std::multimap<std::string, ArrayType>;

[[nodiscard]] ArrayTypes read_types(std::string_view library);
/// Gives a region the type of a variable that has its name and its size, if there is one. Among several, that of
/// `function` goes first, which is as Variable::function() gives it.
void add_type(Region& region, std::string_view function, const ArrayTypes& types);

} // namespace lathe::emulator
