// Places numbers along an axis, and finds round ones to label.
#pragma once

#include <QString>

#include <functional>
#include <limits>
#include <vector>

namespace lathe::ui {

struct Axis {
    QString title;
    bool logarithmic = false;
    bool whole = false; ///< Whether only whole numbers are labelled.
    std::function<QString(double)> label = [](double value) { return QString::number(value); };
    std::vector<double> ticks; ///< In place of round ones, for an XyChart. It is widened to hold them.
};

class Scale {
public:
    explicit Scale(bool logarithmic = false) : logarithmic_(logarithmic) {}

    /// False for NaN and infinity, and on a logarithmic scale for zero and below. Charts leave such values out.
    [[nodiscard]] bool places(double value) const;
    /// Widens the scale to hold a value that it places.
    void include(double value);
    /// Adds a share of its length at each end. A scale that holds a single value gets a length.
    void pad(double share);

    [[nodiscard]] bool empty() const { return low_ > high_; }
    [[nodiscard]] double low() const { return low_; }
    [[nodiscard]] double high() const { return high_; }
    /// 0 at the low end and 1 at the high one.
    [[nodiscard]] double fraction(double value) const;
    /// Rising, and no more than `most`.
    [[nodiscard]] std::vector<double> ticks(int most, bool whole = false) const;
    /// The same, but so few that their labels differ.
    [[nodiscard]] std::vector<double> ticksFor(const Axis& axis, int most) const;

private:
    bool logarithmic_;
    double low_ = std::numeric_limits<double>::infinity();
    double high_ = -std::numeric_limits<double>::infinity();
};

} // namespace lathe::ui
