// Icons that follow the theme, and the icon and tone of each status.
#pragma once

#include "theme.hpp"

#include <QIcon>

namespace lathe {
enum class Status : std::uint8_t;
enum class Severity : std::uint8_t;
} // namespace lathe

namespace lathe::ui {

/// resources/icons/NAME.svg, drawn in the colour that `tone` has when it is painted.
[[nodiscard]] QIcon themedIcon(const QString& name, Tone tone = Tone::muted);
/// A dot in deviceColour().
[[nodiscard]] QIcon deviceIcon(std::string_view id);
/// "OpenCL" for "opencl" and for "opencl:1".
[[nodiscard]] QString frameworkName(std::string_view id);

[[nodiscard]] Tone toneOf(Status status);
[[nodiscard]] Tone toneOf(Severity severity);
[[nodiscard]] QIcon iconOf(Status status);
[[nodiscard]] QIcon iconOf(Severity severity);

} // namespace lathe::ui
