// The benchmark results that Lathe keeps, as lists show them.
#pragma once

#include <QDateTime>

#include <filesystem>
#include <vector>

namespace lathe::ui {

struct StoredResult {
    std::filesystem::path path;
    QString title;  ///< The file's name, where it cannot be read.
    QDateTime time; ///< Invalid for a file that Lathe did not name.
};

/// Newest first. Reads the disk.
[[nodiscard]] std::vector<StoredResult> storedResults();

} // namespace lathe::ui
