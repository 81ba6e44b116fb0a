// Follows the files that a compiler reads because of its options, and that a Source therefore does not hold.
#pragma once

#include "source.hpp"

namespace lathe {

/// A word that changes when any file does that `flags` name, that lies in a folder they name, or that is included
/// from those. Empty when they name none. Where there is too much to follow, it is new every time.
[[nodiscard]] std::string option_files_id(const Source& source, const std::vector<std::string>& flags);

} // namespace lathe
