// The window's colours, fonts and scale, in a light and a dark theme.
#pragma once

#include <QColor>
#include <QFont>
#include <QObject>

#include <cstdint>
#include <string_view>

namespace lathe::ui {

/// What a colour means. Each theme gives every tone a colour.
enum class Tone : std::uint8_t {
    window,
    panel,
    raised,
    border,
    text,
    muted,
    accent,
    onAccent,
    selection,
    good,
    warning,
    bad,
    keyword,
    type,
    builtin,
    literal,
};

class Theme : public QObject {
    Q_OBJECT
public:
    static constexpr int leastPercent = 70;
    static constexpr int mostPercent = 250;

    /// Loads the embedded fonts on first use, so a QApplication must exist.
    static Theme& instance();

    /// Restyles the whole application. `percent` scales the interface.
    void apply(bool dark, int percent);
    [[nodiscard]] bool dark() const { return dark_; }
    [[nodiscard]] int percent() const { return percent_; }

signals:
    void changed();

private:
    Theme();

    bool dark_ = true;
    int percent_ = 100;
};

[[nodiscard]] QColor colour(Tone tone);
/// In a theme that need not be the present one.
[[nodiscard]] QColor colourIn(bool dark, Tone tone);
/// `over`, laid on `under` at this strength.
[[nodiscard]] QColor blend(const QColor& under, const QColor& over, float strength);
/// `tone` laid thinly over a panel.
[[nodiscard]] QColor tint(Tone tone, float strength = 0.14F);
/// Follows from the id alone, so a device has the same colour in every view and on every day.
[[nodiscard]] QColor deviceColour(std::string_view id);

/// A length at the interface's present scale.
[[nodiscard]] int scaled(int pixels);
[[nodiscard]] QFont textFont(int pixels = 13, QFont::Weight weight = QFont::Normal);
[[nodiscard]] QFont codeFont(int pixels = 13);

} // namespace lathe::ui
