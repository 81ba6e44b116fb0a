// What the window remembers between starts. Each call reads or writes the disk.
#pragma once

#include <QVariant>

#include <filesystem>
#include <vector>

namespace lathe::ui {

struct Appearance {
    bool dark = true;
    int percent = 100;
    QByteArray geometry;
};

[[nodiscard]] Appearance loadAppearance();
void storeAppearance(const Appearance& appearance);

/// Invalid when nothing is kept under that name.
[[nodiscard]] QVariant loadPreference(const QString& name);
void storePreference(const QString& name, const QVariant& value);

/// The latest first.
[[nodiscard]] std::vector<std::filesystem::path> recentExperiments();
void addRecentExperiment(const std::filesystem::path& path);

} // namespace lathe::ui
