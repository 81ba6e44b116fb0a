// Sets a report's blocks as strips of the text's width, which pagination then stacks on pages.
#pragma once

#include "page.hpp"
#include "report.hpp"

namespace lathe::ui {

/// What is never split between pages: a line, a table's row, a figure with its caption.
struct Strip {
    std::vector<Page::Mark> marks; ///< From its top left corner.
    double height = 0;
    double spaceAbove = 0; ///< Dropped at the top of a page.
    bool keepWithNext = false;
    std::shared_ptr<const Strip> header; ///< Repeated above it when it starts a page.
};

/// Lines no wider than `width`, broken between words where that is possible.
[[nodiscard]] QStringList wrapped(const QString& text, const TextStyle& style, double width);
[[nodiscard]] double widthOf(const QString& text, const TextStyle& style);

[[nodiscard]] std::vector<Strip> typeset(const Report& report);

} // namespace lathe::ui
