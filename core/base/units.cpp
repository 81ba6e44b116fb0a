#include "units.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

namespace lathe {
namespace {

template <std::size_t N>
std::string scaled(double value, double step, const std::array<const char*, N>& prefixes, std::string_view unit) {
    std::size_t index = 0;
    for (; value >= 999.5 && index + 1 < N; ++index) {
        value /= step;
    }
    return fmt::format("{} {}{}", format_number(value), prefixes.at(index), unit);
}

} // namespace

std::string format_number(double value) {
    const double size = std::abs(value);
    if (size == 0 || !std::isfinite(value)) {
        return std::isnan(value) ? "nan" : fmt::format("{:g}", value);
    }
    if (size < 1e-4 || size >= 1e6) {
        return fmt::format("{:.2e}", value);
    }
    // The factor makes 9.996 count as 10.0, which it is about to be rounded to.
    const int decimals = 2 - static_cast<int>(std::floor(std::log10(size / 0.9995)));
    const double unit = std::pow(10.0, -decimals);
    return decimals >= 0 ? fmt::format("{:.{}f}", value, decimals)
                         : fmt::format("{:.0f}", std::round(value / unit) * unit);
}

std::string format_time(double milliseconds) {
    if (milliseconds < 0.09995) {
        return format_number(milliseconds * 1000) + " µs";
    }
    return milliseconds < 999.5 ? format_number(milliseconds) + " ms" : format_number(milliseconds / 1000) + " s";
}

std::string format_bytes(std::uint64_t bytes) {
    if (bytes < 1024) {
        return fmt::format("{} B", bytes);
    }
    return scaled(static_cast<double>(bytes), 1024, std::array{"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"}, "B");
}

std::string format_rate(double per_second, std::string_view unit) {
    return scaled(per_second, 1000, std::array{"", "k", "M", "G", "T", "P"}, unit);
}

std::string format_count(std::uint64_t count) {
    std::string text = std::to_string(count);
    for (std::size_t end = text.size(); end > 3; end -= 3) {
        text.insert(end - 3, 1, ',');
    }
    return text;
}

std::string format_count(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

} // namespace lathe
