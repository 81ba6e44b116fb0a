#include "theme.hpp"

#include <lathe/compute/device_host.hpp>

#include <QApplication>
#include <QDir>
#include <QFontDatabase>
#include <QPalette>
#include <QRegularExpression>

#include <array>

// Resources of a static library are linked only when something names them, and only from the global namespace.
static void linkResources() {
    Q_INIT_RESOURCE(window);
}

namespace lathe::ui {
namespace {

struct Swatch {
    const char* name; ///< As the style sheet spells it.
    QRgb light;
    QRgb dark;
};

// In the order of Tone.
constexpr std::array<Swatch, 16> swatches{{
    {"window", 0xf2f4f7, 0x14161b},
    {"panel", 0xffffff, 0x1b1e25},
    {"raised", 0xf4f6f9, 0x252932},
    {"border", 0xd9dee6, 0x30353f},
    {"text", 0x1d2330, 0xdfe3ea},
    {"muted", 0x646d7e, 0x8f98a8},
    {"accent", 0x2563e0, 0x5c9bff},
    {"onAccent", 0xffffff, 0x0b1526},
    {"selection", 0xdbe7fd, 0x283c5e},
    {"good", 0x117d4f, 0x4ecb8d},
    {"warning", 0x9c6400, 0xe9b550},
    {"bad", 0xcc3038, 0xff7373},
    {"keyword", 0x8a3cc4, 0xc79bf2},
    {"type", 0x0b7580, 0x5fcbd0},
    {"builtin", 0x1f5ccc, 0x82b4ff},
    {"literal", 0xa85410, 0xeeb078},
}};

QPalette palette() {
    QPalette result(colour(Tone::raised), colour(Tone::window));
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                            QPalette::HighlightedText}) {
        result.setColor(role, colour(Tone::text));
        result.setColor(QPalette::Disabled, role, colour(Tone::muted));
    }
    result.setColor(QPalette::Base, colour(Tone::panel));
    result.setColor(QPalette::AlternateBase, colour(Tone::raised));
    result.setColor(QPalette::ToolTipBase, colour(Tone::raised));
    result.setColor(QPalette::Highlight, colour(Tone::selection));
    result.setColor(QPalette::PlaceholderText, colour(Tone::muted));
    result.setColor(QPalette::Link, colour(Tone::accent));
    return result;
}

/// window.qss, with each @tone replaced by its colour and each length in dp by scaled pixels.
QString styleSheet() {
    QFile file(":/lathe/look/window.qss");
    file.open(QIODevice::ReadOnly);
    QString sheet = QString::fromUtf8(file.readAll());
    for (std::size_t index = 0; index < swatches.size(); ++index) {
        const auto tone = static_cast<Tone>(index);
        sheet.replace(QString("@%1-tint").arg(swatches[index].name), tint(tone).name());
        sheet.replace(QString("@%1").arg(swatches[index].name), colour(tone).name());
    }
    static const QRegularExpression length(R"((\d+)dp)");
    for (auto match = length.match(sheet); match.hasMatch(); match = length.match(sheet, match.capturedStart())) {
        sheet.replace(match.capturedStart(), match.capturedLength(),
                      QString("%1px").arg(scaled(match.captured(1).toInt())));
    }
    return sheet;
}

} // namespace

Theme::Theme() {
    linkResources();
    for (const QFileInfo& font : QDir(":/lathe/fonts").entryInfoList()) {
        QFile file(font.filePath());
        file.open(QIODevice::ReadOnly);
        QByteArray data = file.readAll();
        // Code must show <= and != as they are typed. Qt 6.4 cannot turn ligatures off, so their table is hidden.
        if (const qsizetype table = data.indexOf("GSUB"); table >= 0 && font.fileName().contains("Mono")) {
            data.replace(table, 4, "GSUA");
        }
        QFontDatabase::addApplicationFontFromData(data);
    }
    QApplication::setStyle("Fusion");
}

Theme& Theme::instance() {
    static Theme theme;
    return theme;
}

void Theme::apply(bool dark, int percent) {
    dark_ = dark;
    percent_ = std::clamp(percent, leastPercent, mostPercent);
    QApplication::setFont(textFont());
    QApplication::setPalette(palette());
    qApp->setStyleSheet(styleSheet());
    emit changed();
}

QColor colour(Tone tone) {
    return colourIn(Theme::instance().dark(), tone);
}

QColor colourIn(bool dark, Tone tone) {
    const Swatch& swatch = swatches.at(static_cast<std::size_t>(tone));
    return {dark ? swatch.dark : swatch.light};
}

QColor blend(const QColor& under, const QColor& over, float strength) {
    const auto mix = [&](float a, float b) { return a + (b - a) * strength; };
    return QColor::fromRgbF(mix(under.redF(), over.redF()), mix(under.greenF(), over.greenF()),
                            mix(under.blueF(), over.blueF()));
}

QColor tint(Tone tone, float strength) {
    return blend(colour(Tone::panel), colour(tone), strength);
}

QColor deviceColour(std::string_view id) {
    constexpr std::array<QRgb, 9> colours{0x3aa6e8, 0xe69f00, 0x1fb586, 0xcc79a7, 0xe0662a,
                                          0x9a86f0, 0xb5ad2a, 0x8a9bb0, 0x5a78e0};
    const std::string name = framework_of(id);
    if (name == "emulator") {
        return {colours[7]};
    }
    const std::size_t framework = name == "native" ? 0 : name == "opencl" ? 1 : 2;
    const std::size_t index = QByteArrayView(id.substr(id.find(':') + 1)).toUInt() + (host_of(id).empty() ? 0 : 1);
    return {colours.at((framework + 3 * index + index / 3) % colours.size())};
}

int scaled(int pixels) {
    return (pixels * Theme::instance().percent() + 50) / 100;
}

QFont textFont(int pixels, QFont::Weight weight) {
    QFont font("Inter");
    font.setPixelSize(scaled(pixels));
    font.setWeight(weight);
    font.setHintingPreference(QFont::PreferVerticalHinting);
    return font;
}

QFont codeFont(int pixels) {
    QFont font("JetBrains Mono");
    font.setPixelSize(scaled(pixels));
    return font;
}

} // namespace lathe::ui
