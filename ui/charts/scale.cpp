#include "scale.hpp"

#include <algorithm>
#include <cmath>

namespace lathe::ui {
namespace {

std::vector<double> evenTicks(double low, double high, int most, bool whole) {
    const double least = std::max((high / most - low / most) * 1.0001, whole ? 1.0 : 0.0);
    const double decade = std::pow(10, std::floor(std::log10(least)));
    const double step = decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
    std::vector<double> ticks;
    for (int index = 0; index < most; ++index) {
        // Adding zero turns -0 into 0.
        if (const double tick = (std::ceil(low / step) + index) * step + 0.0; tick <= high) {
            ticks.push_back(tick);
        }
    }
    return ticks;
}

std::vector<double> decadeTicks(double low, double high, const std::vector<double>& multiples, int stride) {
    std::vector<double> ticks;
    const auto last = static_cast<int>(std::ceil(std::log10(high)));
    for (auto power = static_cast<int>(std::floor(std::log10(low))); power <= last; power += stride) {
        for (const double multiple : multiples) {
            if (const double tick = multiple * std::pow(10, power); tick >= low && tick <= high) {
                ticks.push_back(tick);
            }
        }
    }
    return ticks;
}

} // namespace

bool Scale::places(double value) const {
    // The bounds leave room to pad and to subtract.
    return std::abs(value) < 1e150 && (!logarithmic_ || value > 1e-150);
}

void Scale::include(double value) {
    if (places(value)) {
        low_ = std::min(low_, value);
        high_ = std::max(high_, value);
    }
}

void Scale::pad(double share) {
    if (empty()) {
        low_ = high_ = 1;
    }
    if (logarithmic_) {
        const double factor = high_ > low_ ? std::pow(high_ / low_, share) : 1.25;
        low_ /= factor;
        high_ *= factor;
    } else {
        const double margin = high_ > low_ ? (high_ - low_) * share : std::max(std::abs(low_) / 4, 1.0);
        low_ -= margin;
        high_ += margin;
    }
}

double Scale::fraction(double value) const {
    if (high_ <= low_) {
        return 0;
    }
    return logarithmic_ ? std::log(value / low_) / std::log(high_ / low_) : (value - low_) / (high_ - low_);
}

std::vector<double> Scale::ticks(int most, bool whole) const {
    most = std::max(most, 2);
    if (high_ <= low_) {
        return empty() ? std::vector<double>() : std::vector{low_};
    }
    if (!logarithmic_ || high_ < 5 * low_) {
        std::vector<double> even = evenTicks(low_, high_, most, whole);
        // A logarithmic scale crowds them towards its top.
        double last = -1;
        std::erase_if(even, [&](double tick) {
            const bool crowded = logarithmic_ && fraction(tick) - last < 0.9 / most;
            last = crowded ? last : fraction(tick);
            return crowded;
        });
        return even;
    }
    std::vector<double> found = decadeTicks(low_, high_, {1, 2, 5}, 1);
    if (std::ssize(found) > most) {
        found = decadeTicks(low_, high_, {1, 3}, 1);
    }
    for (int stride = 1; std::ssize(found) > most; ++stride) {
        found = decadeTicks(low_, high_, {1}, stride);
    }
    return found;
}

std::vector<double> Scale::ticksFor(const Axis& axis, int most) const {
    std::vector<double> found = ticks(most, axis.whole);
    while (std::ranges::adjacent_find(found, {}, axis.label) != found.end()) {
        const std::vector<double> fewer = ticks(--most, axis.whole);
        found = most < 2 || fewer.empty() ? std::vector{found.front()} : fewer;
    }
    return found;
}

} // namespace lathe::ui
