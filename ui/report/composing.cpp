#include "composing.hpp"

#include "../state/findings.hpp"
#include "../state/strings.hpp"
#include "benchmark_charts.hpp"
#include "data_export.hpp"
#include "html_report.hpp"
#include "markdown_report.hpp"
#include "pagination.hpp"
#include "sections.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/error.hpp>
#include <lathe/base/files.hpp>

#include <QDateTime>
#include <QLocale>

namespace lathe::ui {
namespace {

QString subtitleOf(const Material& material) {
    std::set<QDate> days;
    QStringList versions;
    for (const ReportSource& source : material.sources) {
        const std::int64_t time = source.benchmark                     ? source.benchmark->started_at
                                  : source.tuning->result.rows.empty() ? 0
                                                                       : source.tuning->result.rows.back().finished_at;
        if (time > 0) {
            days.insert(QDateTime::fromMSecsSinceEpoch(time).date());
        }
        if (source.benchmark && !source.benchmark->version.empty()) {
            versions << toQt(source.benchmark->version);
        }
    }
    versions.removeDuplicates();
    if (days.empty()) {
        return "Made with Lathe " + toQt(version());
    }
    const auto text = [](const QDate& day) { return QLocale::c().toString(day, "d MMMM yyyy"); };
    return (days.size() > 1 ? "Measured from " + text(*days.begin()) + " to " : "Measured on ") + text(*days.rbegin()) +
           (versions.isEmpty() ? "" : " with Lathe " + versions.join(" and "));
}

void addFigures(Report& report, const QString& heading, const std::vector<ChartFigure>& figures) {
    if (!figures.empty()) {
        report.blocks.emplace_back(Report::Heading{heading});
        report.blocks.insert(report.blocks.end(), figures.begin(), figures.end());
    }
}

void write(const std::filesystem::path& file, const QByteArray& contents) {
    write_file(file, {{contents.data(), static_cast<std::size_t>(contents.size())}});
}

} // namespace

Report compose(const Material& material) {
    const CaseList list(resultsOf(material));
    const auto comparisons =
        material.has(Section::comparison) ? comparisonsOf(material) : std::vector<SourceComparison>();
    Report report{material.titleInUse(), subtitleOf(material)};
    for (const QString& paragraph : printable(material.notes).split("\n\n")) {
        if (!paragraph.trimmed().isEmpty()) {
            report.blocks.emplace_back(Report::Paragraph{paragraph.trimmed()});
        }
    }
    if (material.has(Section::summary)) {
        report.blocks.emplace_back(Report::Heading{"Summary"});
        report.blocks.emplace_back(Report::Bullets{headlines(material, list, comparisons)});
        addFastest(report, list);
    }
    addComparisons(report, comparisons);
    addResults(report, material, list);
    if (material.has(Section::distributions)) {
        addFigures(report, "Distributions", distributionFigures(list));
    }
    if (material.has(Section::roofline)) {
        addFigures(report, "Roofline", rooflineFigures(list));
    }
    if (material.has(Section::tuning)) {
        addTunings(report, material);
    }
    if (material.has(Section::method)) {
        addMethod(report, material, list);
    }
    if (material.has(Section::environment)) {
        addEnvironment(report, list);
    }
    if (material.has(Section::source)) {
        addSource(report, material);
    }
    report.number();
    return report;
}

const std::vector<FormatInfo>& reportFormats() {
    static const std::vector<FormatInfo> formats{
        {ReportFormat::html, "html", "HTML", {".html", ".htm"}},
        {ReportFormat::pdf, "pdf", "PDF", {".pdf"}},
        {ReportFormat::markdown, "markdown", Tr::tr("Markdown with pictures"), {".md", ".markdown"}},
        {ReportFormat::csv, "csv", "CSV", {".csv"}},
        {ReportFormat::json, "json", "JSON", {".json"}},
        {ReportFormat::google, "google", Tr::tr("JSON as Google Benchmark writes it"), {".json"}}};
    return formats;
}

ReportFormat chooseFormat(const std::filesystem::path& file, const QString& name) {
    for (const FormatInfo& info : reportFormats()) {
        if (name.isEmpty() ? info.endings.contains(toQt(file.extension().string()), Qt::CaseInsensitive)
                           : info.name == name.toLower()) {
            return info.format;
        }
    }
    throw Error(ErrorCategory::input,
                name.isEmpty()
                    ? "cannot tell the format of " + file.string() +
                          ": its name must end in .html, .pdf, .md, .csv or .json"
                    : "'" + name.toStdString() + "' is no format; there are html, pdf, markdown, csv, json and google");
}

std::vector<std::filesystem::path> writeReport(const Material& material, const std::filesystem::path& file,
                                               ReportFormat format) {
    material.protectSources(file);
    std::vector<std::filesystem::path> written{file};
    switch (format) {
    case ReportFormat::html:
        write(file, reportAsHtml(compose(material)));
        break;
    case ReportFormat::pdf:
        write(file, paginate(compose(material), material.paper).asPdf());
        break;
    case ReportFormat::markdown: {
        const std::string folder = file.stem().string() + "-figures";
        const MarkdownReport markdown = reportAsMarkdown(compose(material), toQt(folder));
        for (const auto& [name, picture] : markdown.pictures) {
            write(written.emplace_back(file.parent_path() / folder / name.toStdString()), picture);
        }
        write(file, markdown.text);
        break;
    }
    case ReportFormat::csv:
        write_file(file, {dataAsCsv(material)});
        break;
    case ReportFormat::json:
        write_file(file, {dataAsJson(material)});
        break;
    case ReportFormat::google:
        write_file(file, {dataAsGoogleBenchmark(material)});
        break;
    }
    return written;
}

} // namespace lathe::ui
