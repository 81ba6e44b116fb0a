#include "suggestion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace lathe {
namespace {

/// Levenshtein distance, ignoring case.
std::size_t distance(std::string_view a, std::string_view b) {
    const auto lower = [](char c) { return std::tolower(static_cast<unsigned char>(c)); };
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), std::size_t{0});
    for (const char c : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const std::size_t replaced = diagonal + (lower(c) == lower(b[j - 1]) ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

} // namespace

std::string suggestion(std::string_view given, const std::vector<std::string>& known) {
    constexpr std::size_t longest_compared = 128;
    constexpr std::size_t most_listed = 24;
    given = given.substr(0, longest_compared);
    const std::string* nearest = nullptr;
    std::size_t least = given.size() / 2 + 1;
    for (const std::string& name : known) {
        if (const std::size_t apart = distance(given, std::string_view(name).substr(0, longest_compared));
            apart < least) {
            least = apart;
            nearest = &name;
        }
    }
    if (nearest != nullptr) {
        return fmt::format("; did you mean '{}'?", *nearest);
    }
    if (known.empty() || known.size() > most_listed) {
        return {};
    }
    return fmt::format("; expected {}{}", known.size() > 1 ? "one of " : "", fmt::join(known, ", "));
}

} // namespace lathe
