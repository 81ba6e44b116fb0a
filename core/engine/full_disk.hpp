// Tells a full disk from a kernel's own failure, which a tuning, a benchmark or a grade would keep for good.
#pragma once

#include <lathe/base/error.hpp>

namespace lathe {

/// Throws a storage Error if what a failed compiler or driver printed names a full disk.
void blame_full_disk(std::string_view printed);

/// The same for an error in this process, for which the room that is left also counts.
void blame_full_disk(const Error& error);

} // namespace lathe
