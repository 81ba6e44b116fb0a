#include "preferences.hpp"

#include "strings.hpp"

#include <QSettings>

namespace lathe::ui {
namespace {

QSettings settings() {
    return {QSettings::IniFormat, QSettings::UserScope, "lathe", "window"};
}

} // namespace

Appearance loadAppearance() {
    const QSettings file = settings();
    return {file.value("dark", true).toBool(), file.value("percent", 100).toInt(),
            file.value("geometry").toByteArray()};
}

void storeAppearance(const Appearance& appearance) {
    QSettings file = settings();
    file.setValue("dark", appearance.dark);
    file.setValue("percent", appearance.percent);
    file.setValue("geometry", appearance.geometry);
}

SettingsWatcher& SettingsWatcher::instance() {
    static SettingsWatcher watcher;
    return watcher;
}

Settings loadSettings() {
    const QSettings file = settings();
    const auto number = [&](const QString& name, int usual, int least, int most) {
        const int kept = file.value(name).toInt();
        return kept >= least && kept <= most ? kept : usual;
    };
    const Settings usual;
    return {number("code_pixels", usual.codePixels, Settings::leastCodePixels, Settings::mostCodePixels),
            number("tab_width", usual.tabWidth, 1, Settings::mostTabWidth), file.value("wrap_lines").toBool(),
            file.value("run_after_edits").toBool(),
            number("timeout", usual.timeoutSeconds, 1, Settings::mostTimeoutSeconds)};
}

void storeSettings(const Settings& chosen) {
    QSettings file = settings();
    file.setValue("code_pixels", chosen.codePixels);
    file.setValue("tab_width", chosen.tabWidth);
    file.setValue("wrap_lines", chosen.wrapsLines);
    file.setValue("run_after_edits", chosen.runsAfterEdits);
    file.setValue("timeout", chosen.timeoutSeconds);
    emit SettingsWatcher::instance().changed(chosen);
}

QVariant loadPreference(const QString& name) {
    return settings().value(name);
}

void storePreference(const QString& name, const QVariant& value) {
    settings().setValue(name, value);
}

std::vector<std::filesystem::path> recentExperiments() {
    std::vector<std::filesystem::path> paths;
    for (const QString& path : settings().value("recent").toStringList()) {
        paths.emplace_back(path.toStdString());
    }
    return paths;
}

void addRecentExperiment(const std::filesystem::path& path) {
    constexpr int most = 12;
    QSettings file = settings();
    QStringList paths = file.value("recent").toStringList();
    paths.removeAll(toQt(path.string()));
    paths.prepend(toQt(path.string()));
    file.setValue("recent", paths.mid(0, most));
}

void forgetRecentExperiments() {
    settings().remove("recent");
}

} // namespace lathe::ui
