// Writes text files that may be asked for gzipped, such as traces and tuning results.
#pragma once

#include <filesystem>
#include <string_view>

namespace lathe {

/// As write_file(), but gzipped when the name ends in .gz.
void write_plain_or_gzipped(const std::filesystem::path& path, std::string_view text);

} // namespace lathe
