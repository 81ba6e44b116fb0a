#include "event_style.hpp"

#include "../look/theme.hpp"
#include "../state/strings.hpp"

#include <lathe/base/units.hpp>

#include <array>
#include <cmath>

namespace lathe::ui {
namespace {

/// The same in every process, which Qt's own hashes are not.
unsigned checksum(const std::string& name) {
    return qChecksum(QByteArrayView(name));
}

} // namespace

QColor fillOf(const Timeline::Kind& kind) {
    const bool dark = Theme::instance().dark();
    const QColor panel = colour(Tone::panel);
    const float pale = dark ? 0.42F : 0.3F;
    if (kind.activity == Activity::wait) {
        return tint(Tone::muted, dark ? 0.2F : 0.14F);
    }
    if (kind.activity == Activity::compile || kind.activity == Activity::allocation) {
        return tint(kind.activity == Activity::compile ? Tone::keyword : Tone::literal, pale);
    }
    if (kind.device.empty()) {
        constexpr std::array tones{Tone::accent, Tone::type, Tone::keyword, Tone::builtin, Tone::literal};
        const bool own = kind.category == to_string(Activity::range);
        return own ? blend(tint(Tone::muted, pale * 0.6F), colour(Tone::accent), 0.12F)
                   : tint(tones.at(checksum(kind.name) % tones.size()), pale);
    }
    const QColor device = deviceColour(kind.device);
    if (kind.track == Track::host || kind.activity == Activity::range) {
        return blend(panel, device, kind.activity == Activity::op ? pale * 0.8F : pale * 1.15F);
    }
    // Neighbours with different names differ a little, and copies are lighter than kernels.
    const float shade = static_cast<float>(checksum(kind.name) % 4) * 0.05F;
    return blend(device, Qt::white, shade + (kind.track == Track::copy ? 0.42F : 0.0F));
}

QColor colourOf(const Timeline::Group& group) {
    return group.device.empty() ? colour(Tone::muted) : deviceColour(group.device);
}

QString shortName(const Timeline::Kind& kind) {
    QString name = toQt(std::string_view(kind.name).substr(0, 400)).simplified();
    name.remove("(anonymous namespace)::");
    if (kind.activity == Activity::compile) {
        name = Tr::tr("compile %1").arg(name);
    }
    return name.isEmpty() ? Tr::tr("unnamed") : name.startsWith("void ") ? name.mid(5) : name;
}

QString placeOf(const Timeline::Kind& kind) {
    return kind.track == Track::host ? Tr::tr("Host") : toQt(kind.device);
}

QString durationText(double ns) {
    if (ns < 0) {
        return "−" + durationText(-ns);
    }
    return ns < 999.5 ? QString("%1 ns").arg(std::lround(ns)) : toQt(format_time(ns / 1e6));
}

QString momentText(double ns, double step, double magnitude) {
    constexpr std::array units{"ns", "µs", "ms", "s"};
    const int unit = std::clamp(static_cast<int>(std::log10(std::max(magnitude, 1.0)) / 3), 0, 3);
    const int decimals = std::max(3 * unit - static_cast<int>(std::log10(std::max(step, 1.0)) + 1e-9), 0);
    return QString::number(ns / std::pow(1000, unit), 'f', decimals) + ' ' + units.at(unit);
}

} // namespace lathe::ui
