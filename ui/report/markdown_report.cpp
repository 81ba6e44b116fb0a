#include "markdown_report.hpp"

#include "../charts/chart_file.hpp"
#include "../state/strings.hpp"

#include <lathe/base/markdown_text.hpp>

#include <QRegularExpression>
#include <QUrl>

namespace lathe::ui {
namespace {

QString markdownText(const QString& text) {
    return toQt(markdown_text(printable(text).trimmed().toStdString()));
}

/// For text that starts a line, where a dash or a number could also begin a list or a rule.
QString asLine(const QString& text) {
    static const QRegularExpression opening(R"(^(\d+(?=[.)](?: |$))|(?=[-+=])))");
    return markdownText(text).replace(opening, R"(\1\)");
}

QString markdownCaption(const QString& title, const QString& caption) {
    return ("**" + markdownText(title) + ".** " + markdownText(caption)).trimmed() + "\n\n";
}

struct MarkdownWriter {
    QString folder;
    QString text;
    std::vector<std::pair<QString, QByteArray>> pictures;

    void operator()(const Report::Heading& heading) {
        text += QString(heading.level + 1, '#') + " " + markdownText(heading.text) + "\n\n";
    }
    void operator()(const Report::Paragraph& paragraph) {
        QStringList lines = printable(paragraph.text).split('\n', Qt::SkipEmptyParts);
        std::transform(lines.begin(), lines.end(), lines.begin(), asLine);
        text += lines.join("  \n") + "\n\n";
    }
    void operator()(const Report::Bullets& bullets) {
        for (const QString& item : bullets.items) {
            text += "- " + asLine(item) + "\n";
        }
        text += "\n";
    }
    void operator()(const Report::Facts& facts) {
        for (const auto& [name, value] : facts.rows) {
            text += "- **" + markdownText(name) + ":** " + markdownText(value) + "\n";
        }
        text += "\n";
    }
    void operator()(const Report::Table& table) {
        text += markdownCaption(table.title, table.caption) + "|";
        QString rule = "\n|";
        for (const Report::Table::Column& column : table.columns) {
            text += " " + markdownText(column.title) + " |";
            rule += column.numeric ? " ---: |" : " --- |";
        }
        text += rule;
        for (const auto& row : table.rows) {
            text += "\n|";
            for (const Report::Table::Cell& cell : row) {
                const char* stress = cell.tone == Tone::bad && !cell.text.isEmpty() ? "**" : "";
                text += QString(" ") + stress + markdownText(cell.text) + stress + " |";
            }
        }
        text += "\n\n";
    }
    void operator()(const ChartFigure& figure) {
        const QString name = QString("figure-%1.svg").arg(pictures.size() + 1);
        pictures.emplace_back(name, chartAsSvg(*figure.chart, {}, {Report::width, figure.height}));
        text += "![" + markdownText(figure.title) + "](" + QString::fromLatin1(QUrl::toPercentEncoding(folder)) + "/" +
                name + ")\n\n" + markdownCaption(figure.title, figure.caption);
    }
    void operator()(const Report::Listing& listing) {
        QString code = printable(listing.code);
        QString fence = "```";
        while (code.contains(fence)) {
            fence += '`';
        }
        const char* language = listing.name.endsWith(".toml") ? "toml" : listing.name.endsWith(".cu") ? "cuda" : "cpp";
        text += "<details><summary>" + printable(listing.heading()).simplified().toHtmlEscaped() + "</summary>\n\n" +
                fence + language + "\n" + code + (code.endsWith('\n') ? "" : "\n") + fence + "\n\n</details>\n\n";
    }
};

} // namespace

MarkdownReport reportAsMarkdown(const Report& report, const QString& folder) {
    MarkdownWriter writer{folder, "# " + markdownText(report.title) + "\n\n" + asLine(report.subtitle) + "\n\n"};
    for (const Report::Block& block : report.blocks) {
        std::visit(writer, block);
    }
    return {writer.text.chopped(1).toUtf8(), std::move(writer.pictures)};
}

} // namespace lathe::ui
