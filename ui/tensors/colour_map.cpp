#include "colour_map.hpp"

#include "../look/theme.hpp"

#include <cmath>
#include <vector>

namespace lathe::ui {
namespace {

std::array<QRgb, 256> rampOf(const std::vector<QRgb>& stops) {
    std::array<QRgb, 256> colours{};
    for (std::size_t shade = 0; shade < colours.size(); ++shade) {
        const std::size_t place = shade * (stops.size() - 1);
        const std::size_t stop = std::min(place / 255, stops.size() - 2);
        const auto along = static_cast<int>(place - stop * 255);
        const auto mix = [&](int (*channel)(QRgb)) {
            return (channel(stops[stop]) * (255 - along) + channel(stops[stop + 1]) * along) / 255;
        };
        colours[shade] = qRgb(mix(qRed), mix(qGreen), mix(qBlue));
    }
    return colours;
}

std::vector<QRgb> stopsOf(Ramp ramp) {
    switch (ramp) {
    case Ramp::sequential:
        return {0x1c1044, 0x3a2f7d, 0x37578e, 0x2a7b8e, 0x229c88, 0x48bd70, 0x9fd847, 0xfbe93a};
    case Ramp::diverging:
        // Zero is nearest to the window's own colour, so that what stands out is what is large.
        if (Theme::instance().dark()) {
            return {0xb5e2ff, 0x4a9df0, 0x24508f, 0x0d0f14, 0x8a4418, 0xee8a2e, 0xffe2a6};
        }
        return {0x123a7a, 0x2f74c0, 0x92bfe3, 0xf3f1ec, 0xf4b978, 0xd66f1b, 0x80360a};
    case Ramp::grey:
        return {0x000000, 0xffffff};
    default:
        return {tint(Tone::muted, 0.13F).rgb(), tint(Tone::muted, 0.6F).rgb()};
    }
}

} // namespace

ColourMap::ColourMap(Ramp ramp)
    : values_(rampOf(stopsOf(ramp))), wrong_(Theme::instance().dark() ? rampOf({0xe0453f, 0xff9a3c, 0xfff2a8})
                                                                      : rampOf({0xff9a3c, 0xe0352f, 0x6b0a1e})) {}

QRgb ColourMap::marked(Cell cell, int x, int y) const {
    switch (cell.mark) {
    case Mark::wrong:
        return wrong_[cell.shade];
    case Mark::infinite:
        return (x / 3 + y / 3) % 2 == 0 ? 0xff22e3f2 : 0xff0a8794;
    case Mark::nan:
        return 0xffff2fd6;
    case Mark::unwritten:
        return (x + y) % 8 < 3 ? 0xffc4c9d2 : 0xff565d6b;
    default:
        return 0;
    }
}

Shading::Shading(double low, double high, double knee) : low_(low), high_(high), knee_(knee), start_(bent(low)) {
    const double length = bent(high) - start_;
    scale_ = length > 0 ? 256 / length : 0;
}

double Shading::bent(double value) const {
    // Halved, since the span of two finite doubles need not be finite.
    return knee_ > 0 ? std::copysign(std::log(std::abs(value) + knee_) - std::log(knee_), value) : value / 2;
}

double Shading::valueAt(double share) const {
    const double place = start_ * (1 - share) + bent(high_) * share;
    return knee_ > 0 && place != 0 ? std::copysign(std::exp(std::abs(place) + std::log(knee_)) - knee_, place)
                                   : place * 2;
}

} // namespace lathe::ui
