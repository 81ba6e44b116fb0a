// The sheet of settings. Each change applies, and is saved, at once.
#pragma once

#include "../shell/sheet.hpp"
#include "../state/preferences.hpp"

class QFormLayout;
class QSpinBox;

namespace lathe::ui {

class SettingsSheet : public Sheet {
public:
    explicit SettingsSheet(QWidget* window);

private:
    void addHeading(const QString& text);
    void addAppearance();
    [[nodiscard]] QSpinBox* addNumber(const QString& name, int least, int most, const QString& unit);
    void addSetting(const QString& name, int Settings::*setting, int least, int most, const QString& unit);
    void addSetting(const QString& name, const QString& text, bool Settings::*setting);

    QFormLayout* form_;
};

} // namespace lathe::ui
