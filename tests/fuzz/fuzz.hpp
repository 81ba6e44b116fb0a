// What the fuzz targets share.
#pragma once

#include <lathe/base/error.hpp>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace lathe::fuzz {

/// Each target defines it. It may throw an Error, and nothing else.
void try_input(std::string_view input);

inline void require(bool holds, const char* what) {
    if (!holds) {
        std::fprintf(stderr, "broken: %s\n", what);
        std::abort();
    }
}

/// Whether `action` ended without an Error.
template <typename Action>
bool accepted(const Action& action) {
    try {
        action();
        return true;
    } catch (const Error& error) {
        require(*error.what() != '\0', "an error has a message");
        return false;
    }
}

} // namespace lathe::fuzz
