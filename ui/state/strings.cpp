#include "strings.hpp"

#include <lathe/base/units.hpp>

namespace lathe::ui {

QString Tr::plural(const char* text, std::uint64_t count) {
    // Qt counts in an int. No language's form depends on more than the last digits of a large number.
    constexpr std::uint64_t billion = 1'000'000'000;
    const auto form = static_cast<int>(count < billion ? count : billion + count % billion);
    return tr(text, nullptr, form).arg(toQt(format_count(count)));
}

} // namespace lathe::ui
