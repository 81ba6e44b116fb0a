// Helps with a misspelt name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lathe {

/// What to append to an "unknown name" message: "; did you mean 'x'?" when one of `known` is near, else
/// "; expected one of a, b, c", or nothing when none is known.
[[nodiscard]] std::string suggestion(std::string_view given, const std::vector<std::string>& known);

/// The same over the keys of a map.
template <typename Map>
[[nodiscard]] std::string suggestion_from_keys(std::string_view given, const Map& known) {
    std::vector<std::string> keys;
    keys.reserve(known.size());
    for (const auto& entry : known) {
        keys.emplace_back(entry.first);
    }
    return suggestion(given, keys);
}

/// The same over things that have a `name`.
template <typename Range>
[[nodiscard]] std::string suggestion_from_names(std::string_view given, const Range& known) {
    std::vector<std::string> names;
    names.reserve(known.size());
    for (const auto& entry : known) {
        names.emplace_back(entry.name);
    }
    return suggestion(given, names);
}

} // namespace lathe
