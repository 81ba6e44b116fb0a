// Turns assembler text into an Assembly whose lines point back at the source.
#pragma once

#include "compilation.hpp"

#include <optional>

namespace lathe {

/// For PTX and for GNU assembler text, which both mark lines with .file and .loc. Those directives, debugging
/// sections and Lathe's own probes are left out.
[[nodiscard]] Assembly parse_listing(std::string language, std::string_view text);

/// Runs a disassembler over a binary, whose file is put after `command`. Understands the source lines that nvdisasm
/// prints. Nothing when the program is not installed or fails.
[[nodiscard]] std::optional<Assembly> run_disassembler(std::string language, std::vector<std::string> command,
                                                       std::string_view binary);

/// Reads registers, spills and memory use from what `ptxas -v` printed, as both of NVIDIA's compilers log it.
void read_ptxas_report(std::string_view log, std::vector<KernelInfo>& kernels);

} // namespace lathe
