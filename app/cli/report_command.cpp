// lathe report: result files as a document, or as data for other programs.
#include "json_output.hpp"
#include "syntax.hpp"

#include <lathe/base/suggestion.hpp>
#include <lathe/base/text.hpp>
#include <lathe/ui/report/composing.hpp>

#include <QApplication>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <clocale>

namespace lathe::cli {
namespace {

struct ReportOptions {
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
    std::vector<std::string> labels;
    std::vector<std::string> omitted;
    std::string format;
    std::string title;
    std::string notes;
    std::string paper;
    std::string threshold = "5";
};

[[noreturn]] void refuse(const std::string& cause) {
    throw Error(ErrorCategory::input, cause);
}

std::set<ui::Section> sections_of(const std::vector<std::string>& lists) {
    std::vector<std::string> known;
    for (const QString& name : ui::sectionNames()) {
        known.push_back(name.toStdString());
    }
    std::set<ui::Section> sections;
    for (const std::string& list : lists) {
        for (const QString& part : QString::fromStdString(list).split(',', Qt::SkipEmptyParts)) {
            const QString name = part.trimmed().toLower();
            if (!ui::sectionNames().contains(name)) {
                refuse(fmt::format("'{}' is no section{}", name.toStdString(), suggestion(name.toStdString(), known)));
            }
            sections.insert(static_cast<ui::Section>(ui::sectionNames().indexOf(name)));
        }
    }
    return sections;
}

ui::Material material_of(const ReportOptions& own) {
    if (!own.labels.empty() && own.labels.size() != own.inputs.size()) {
        refuse(fmt::format("give --label once for each result: there are {} labels for {}", own.labels.size(),
                           own.inputs.size()));
    }
    const std::size_t digits = own.threshold.size() - (own.threshold.ends_with('%') ? 1 : 0);
    const double percent = parse_number<double>(own.threshold.substr(0, digits)).value_or(0);
    if (!(percent > 0 && percent < 100)) {
        refuse("--threshold must be a percentage above 0 and below 100");
    }
    ui::Material material{QString::fromStdString(own.title),
                          QString::fromStdString(own.notes),
                          {},
                          sections_of(own.omitted),
                          percent / 100};
    if (const QString paper = QString::fromStdString(own.paper).toLower(); paper == "a4" || paper == "letter") {
        material.paper = paper == "a4" ? ui::Paper::a4 : ui::Paper::letter;
    } else if (!paper.isEmpty()) {
        refuse(fmt::format("--paper takes a4 or letter, but got '{}'", own.paper));
    }
    for (std::size_t index = 0; index < own.inputs.size(); ++index) {
        material.add(ui::ReportSource::read(own.inputs[index]));
        if (!own.labels.empty()) {
            material.sources.back().label = QString::fromStdString(own.labels[index]);
        }
    }
    return material;
}

int report_command(const ReportOptions& own, const Options& options) {
    if (own.outputs.empty()) {
        refuse("--out is required; see 'lathe report --help'");
    }
    std::vector<ui::ReportFormat> formats;
    formats.reserve(own.outputs.size());
    for (const std::string& output : own.outputs) {
        formats.push_back(ui::chooseFormat(output, QString::fromStdString(own.format)));
    }
    const ui::Material material = material_of(own);
    for (const std::string& output : own.outputs) {
        material.protectSources(output);
    }

    // Charts need fonts, and fonts an application.
    std::string program = "lathe";
    std::string option = "-platform";
    std::string platform = "offscreen";
    std::array arguments{program.data(), option.data(), platform.data(), static_cast<char*>(nullptr)};
    int count = 3;
    const QApplication application(count, arguments.data());
    std::setlocale(LC_NUMERIC, "C");
    ui::Theme::instance();

    Json files = Json::array();
    for (std::size_t index = 0; index < formats.size(); ++index) {
        const std::vector<std::filesystem::path> written =
            ui::writeReport(material, own.outputs[index], formats[index]);
        for (const std::filesystem::path& file : written) {
            files.push_back(file.string());
        }
        if (!options.json) {
            fmt::print("Wrote {}{}\n", written.front().string(),
                       written.size() > 1 ? ", with its pictures in " + written.back().parent_path().string() : "");
        }
    }
    if (options.json) {
        print_object({{"files", files}});
    }
    return 0;
}

} // namespace

Command declare_report(Syntax& syntax) {
    const auto own = std::make_shared<ReportOptions>();
    syntax.arguments("RESULT", own->inputs, "Results of 'lathe bench', T4 results or Kernel Tuner caches");
    syntax.repeatable("--out", own->outputs, "FILE",
                      "A .html, .pdf, .md, .csv or .json file to write; may be repeated");
    syntax.option("--format", own->format, "NAME",
                  "html, pdf, markdown, csv, json or google, whatever the file's name");
    syntax.option("--title", own->title, "TEXT", "By default, the results' own");
    syntax.option("--notes", own->notes, "TEXT", "Plain text for the top of the report");
    syntax.repeatable("--label", own->labels, "TEXT", "What to call a result; once for each, in order");
    syntax.repeatable("--without", own->omitted, "SECTIONS",
                      "Leave out: " + ui::sectionNames().join(", ").toStdString());
    syntax.option("--threshold", own->threshold, "PERCENT", "Smaller changes count as the same; 5% by default");
    syntax.option("--paper", own->paper, "NAME", "a4 or letter; by default, your locale's");
    return [own](const Options& options) { return report_command(*own, options); };
}

} // namespace lathe::cli
