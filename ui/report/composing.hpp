// Makes a report of its material, and writes it as a file.
#pragma once

#include "material.hpp"
#include "report.hpp"

namespace lathe::ui {

[[nodiscard]] Report compose(const Material& material);

enum class ReportFormat : std::uint8_t { html, pdf, markdown, csv, json, google };

struct FormatInfo {
    ReportFormat format;
    QString name; ///< As the command line spells it.
    QString label;
    QStringList endings; ///< The usual one first.
};

[[nodiscard]] const std::vector<FormatInfo>& reportFormats();
/// By `name`, or when that is empty by the file's ending. Throws an input Error that lists what there is.
[[nodiscard]] ReportFormat chooseFormat(const std::filesystem::path& file, const QString& name = {});

/// Gives the files written: `file`, and for Markdown its pictures in the folder NAME-figures beside it.
/// Needs a QApplication, but no display. Throws an Error.
std::vector<std::filesystem::path> writeReport(const Material& material, const std::filesystem::path& file,
                                               ReportFormat format);

} // namespace lathe::ui
