// What a compiler says about a source, parsed from its log.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lathe {

enum class Severity : std::uint8_t { error, warning, note };

[[nodiscard]] std::string_view to_string(Severity severity);

struct Diagnostic {
    std::string file; ///< As the Source names it.
    int line = 0;     ///< From 1; 0 when the message has no place.
    int column = 0;   ///< From 1; 0 when the compiler gave none.
    Severity severity = Severity::error;
    std::string message;
    std::string missing_name;   ///< An undeclared name in capitals: probably a define that the host code supplied.
    std::string missing_header; ///< A header that was not found.

    bool operator==(const Diagnostic&) const = default;
};

/// "file:line:column: error: message".
[[nodiscard]] std::string to_string(const Diagnostic& diagnostic);

/// Understands the logs of GCC, Clang, PoCL, NVIDIA's OpenCL, NVRTC and ptxas. Keeps the first 200 messages.
[[nodiscard]] std::vector<Diagnostic> parse_diagnostics(std::string_view log);

/// Moves each error that lies in a header of the system to the line of the user's own that led there, where the
/// notes around it tell.
void point_at_own_files(std::vector<Diagnostic>& diagnostics, const std::vector<std::string>& own_files);

} // namespace lathe
