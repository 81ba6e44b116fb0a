// The word and the tone of a comparison's verdict.
#pragma once

#include "../look/theme.hpp"
#include "../state/strings.hpp"

#include <lathe/benchmark/comparing.hpp>

namespace lathe::ui {

/// "Newly wrong".
[[nodiscard]] inline QString verdictText(const CaseComparison& change) {
    return capitalized(toQt(change.verdict()).replace('_', ' '));
}

[[nodiscard]] inline Tone toneOf(const CaseComparison& change) {
    const std::string_view verdict = change.verdict();
    return verdict == "faster" || verdict == "fixed"         ? Tone::good
           : verdict == "slower" || verdict == "newly_wrong" ? Tone::bad
                                                             : Tone::muted;
}

} // namespace lathe::ui
