#include "settings_sheet.hpp"

#include "../look/controls.hpp"
#include "../look/theme.hpp"
#include "../state/strings.hpp"
#include "storage_panel.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QPushButton>
#include <QScrollArea>
#include <QSpinBox>
#include <QToolButton>

namespace lathe::ui {
namespace {

/// Keeps a control and a setting the same, whichever changes.
template <typename Control, typename Value>
void bindSetting(Control* control, void (Control::*show)(Value), void (Control::*changed)(Value),
                 Value Settings::*setting) {
    const auto follow = [=](const Settings& settings) {
        const QSignalBlocker quiet(control);
        (control->*show)(settings.*setting);
    };
    follow(loadSettings());
    QObject::connect(&SettingsWatcher::instance(), &SettingsWatcher::changed, control, follow);
    QObject::connect(control, changed, control, [setting](Value value) {
        Settings settings = loadSettings();
        settings.*setting = value;
        storeSettings(settings);
    });
}

} // namespace

SettingsSheet::SettingsSheet(QWidget* window) : Sheet(window, {680, 550}), form_(new QFormLayout) {
    setObjectName("settings");
    form_->setHorizontalSpacing(18);
    form_->setVerticalSpacing(7);
    form_->setFieldGrowthPolicy(QFormLayout::FieldsStayAtSizeHint);
    addHeading(Tr::tr("APPEARANCE"));
    addAppearance();
    addHeading(Tr::tr("EDITOR"));
    addSetting(Tr::tr("Font size"), &Settings::codePixels, Settings::leastCodePixels, Settings::mostCodePixels, " px");
    addSetting(Tr::tr("Tab width"), &Settings::tabWidth, 1, Settings::mostTabWidth, {});
    addSetting(Tr::tr("Long lines"), Tr::tr("Wrap them"), &Settings::wrapsLines);
    addHeading(Tr::tr("RUNNING"));
    addSetting(Tr::tr("After an edit"), Tr::tr("Run as soon as it compiles"), &Settings::runsAfterEdits);
    addSetting(Tr::tr("Time limit for a launch"), &Settings::timeoutSeconds, 1, Settings::mostTimeoutSeconds, " s");
    addHeading(Tr::tr("STORAGE"));

    QFrame* page = makeFrame("backdrop");
    QVBoxLayout* column = makeColumn(page, {18, 0, 18, 12}, 7);
    column->addLayout(form_);
    column->addWidget(new StoragePanel);
    column->addStretch();
    auto* scroller = new QScrollArea;
    scroller->setWidget(page);
    scroller->setWidgetResizable(true);

    QPushButton* defaults = makeButton(Tr::tr("Restore defaults"), "small");
    QHBoxLayout* header = makeRow(nullptr, {18, 12, 10, 4});
    header->addWidget(makeLabel(Tr::tr("Settings"), "title"), 1);
    header->addWidget(defaults);
    header->addWidget(makeCloser());
    QVBoxLayout* layout = makeColumn(panel(), {6, 6, 6, 6});
    layout->addLayout(header);
    layout->addWidget(scroller, 1);
    connect(defaults, &QPushButton::clicked, this, [] {
        storeSettings({});
        Theme::instance().apply(Appearance().dark, Appearance().percent);
    });
}

void SettingsSheet::addHeading(const QString& text) {
    QLabel* heading = makeLabel(text, "heading");
    heading->setContentsMargins(0, 10, 0, 0);
    heading->setIndent(0);
    form_->addRow(heading);
}

void SettingsSheet::addAppearance() {
    Theme* theme = &Theme::instance();
    QComboBox* shade = makePicker(Tr::tr("Theme"), "setting");
    shade->addItems({Tr::tr("Light"), Tr::tr("Dark")});
    form_->addRow(Tr::tr("Theme"), shade);
    QSpinBox* scale = addNumber(Tr::tr("Scale"), Theme::leastPercent, Theme::mostPercent, "%");
    scale->setSingleStep(10);
    setFocusProxy(shade);

    const auto follow = [theme, shade, scale] {
        const QSignalBlocker quiet(scale);
        shade->setCurrentIndex(theme->dark() ? 1 : 0);
        scale->setValue(theme->percent());
    };
    connect(theme, &Theme::changed, this, follow);
    follow();
    connect(shade, &QComboBox::activated, this, [theme](int index) { theme->apply(index == 1, theme->percent()); });
    connect(scale, &QSpinBox::valueChanged, this, [theme](int percent) { theme->apply(theme->dark(), percent); });
}

QSpinBox* SettingsSheet::addNumber(const QString& name, int least, int most, const QString& unit) {
    QSpinBox* number = withRole(new QSpinBox, "setting");
    number->setObjectName(name);
    number->setAccessibleName(name);
    number->setRange(least, most);
    number->setSuffix(unit);
    number->setKeyboardTracking(false);
    form_->addRow(name, number);
    return number;
}

void SettingsSheet::addSetting(const QString& name, int Settings::*setting, int least, int most, const QString& unit) {
    bindSetting(addNumber(name, least, most, unit), &QSpinBox::setValue, &QSpinBox::valueChanged, setting);
}

void SettingsSheet::addSetting(const QString& name, const QString& text, bool Settings::*setting) {
    auto* box = new QCheckBox(text);
    form_->addRow(name, box);
    bindSetting<QAbstractButton>(box, &QCheckBox::setChecked, &QCheckBox::toggled, setting);
}

} // namespace lathe::ui
