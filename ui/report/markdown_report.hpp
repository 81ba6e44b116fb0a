// A report as GitHub's Markdown, with its charts as SVG files in a folder beside it.
#pragma once

#include "report.hpp"

namespace lathe::ui {

struct MarkdownReport {
    QByteArray text;
    std::vector<std::pair<QString, QByteArray>> pictures; ///< By their names in the folder.
};

/// `folder` is the name by which the text refers to its pictures' folder.
[[nodiscard]] MarkdownReport reportAsMarkdown(const Report& report, const QString& folder);

} // namespace lathe::ui
