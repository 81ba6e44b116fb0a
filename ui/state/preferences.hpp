// What the window remembers between starts. Each call reads or writes the disk.
#pragma once

#include <QObject>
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

/// What the user chooses in the settings, beside the theme.
struct Settings {
    int codePixels = 13;
    int tabWidth = 4;
    bool wrapsLines = false;
    bool runsAfterEdits = false;
    int timeoutSeconds = 10; ///< For one launch.

    static constexpr int leastCodePixels = 8;
    static constexpr int mostCodePixels = 32;
    static constexpr int mostTabWidth = 16;
    static constexpr int mostTimeoutSeconds = 86'400;
};

class SettingsWatcher : public QObject {
    Q_OBJECT
public:
    static SettingsWatcher& instance();

signals:
    void changed(const lathe::ui::Settings& settings);
};

/// A value that is no number, or is out of its range, gives way to the default.
[[nodiscard]] Settings loadSettings();
/// Also tells SettingsWatcher, so that every window follows.
void storeSettings(const Settings& chosen);

/// Invalid when nothing is kept under that name.
[[nodiscard]] QVariant loadPreference(const QString& name);
void storePreference(const QString& name, const QVariant& value);

/// The latest first.
[[nodiscard]] std::vector<std::filesystem::path> recentExperiments();
void addRecentExperiment(const std::filesystem::path& path);
void forgetRecentExperiments();

} // namespace lathe::ui
