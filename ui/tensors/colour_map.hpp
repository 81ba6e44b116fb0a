// The colours of heat maps. Each ramp rises or falls steadily in lightness, so it reads without telling red from green.
#pragma once

#include <QRgb>

#include <array>
#include <cstdint>

namespace lathe::ui {

/// In rising order of importance: where elements share a pixel, the greatest mark shows.
enum class Mark : std::uint8_t { absent, value, wrong, infinite, nan, unwritten };

struct Cell {
    std::uint8_t shade = 0;
    Mark mark = Mark::absent;
};

enum class Ramp : std::uint8_t { sequential, diverging, grey, error };

class ColourMap {
public:
    explicit ColourMap(Ramp ramp);

    /// Cells that hold no number are hatched or flat in colours that no ramp has; x and y place the hatching.
    [[nodiscard]] QRgb at(Cell cell, int x = 0, int y = 0) const {
        return cell.mark == Mark::value ? values_[cell.shade] : marked(cell, x, y);
    }

private:
    [[nodiscard]] QRgb marked(Cell cell, int x, int y) const;

    std::array<QRgb, 256> values_{};
    std::array<QRgb, 256> wrong_{};
};

/// Places values on a ramp.
class Shading {
public:
    Shading() = default;
    /// With a `knee` above zero the scale is logarithmic on both sides of zero, and straight within the knee.
    Shading(double low, double high, double knee = 0);

    [[nodiscard]] double low() const { return low_; }
    [[nodiscard]] double high() const { return high_; }
    /// The value at a share of the ramp's length.
    [[nodiscard]] double valueAt(double share) const;
    [[nodiscard]] std::uint8_t shadeOf(double value) const {
        const double shade = ((knee_ > 0 ? bent(value) : value / 2) - start_) * scale_;
        return shade > 0 ? static_cast<std::uint8_t>(shade < 255 ? shade : 255) : 0;
    }

private:
    [[nodiscard]] double bent(double value) const;

    double low_ = 0;
    double high_ = 0;
    double knee_ = 0;
    double start_ = 0;
    double scale_ = 0;
};

} // namespace lathe::ui
