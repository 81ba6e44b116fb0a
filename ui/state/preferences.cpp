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

} // namespace lathe::ui
