// Takes the host's code out of a CUDA source, for a compiler that accepts only the device's.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace lathe {

struct DeviceCode {
    std::string text;                     ///< Every line and column of what remains is where it was.
    std::set<std::string> host_functions; ///< The names of the functions that were taken out.
};

/// Keeps every directive, everything marked for the device (also through macros), constexpr functions, and the
/// types and constants that these or the expressions in `kernels` lead to.
[[nodiscard]] DeviceCode without_host_code(std::string_view text, const std::vector<std::string>& kernels = {});

/// Whether the text has a main() or a <<<launch>>>, and so cannot compile for the device as it stands.
[[nodiscard]] bool has_host_program(std::string_view text);

/// Whether a header means nothing to a kernel, beyond the C library's types that it brings along.
[[nodiscard]] bool is_host_header(const std::string& name);

} // namespace lathe
