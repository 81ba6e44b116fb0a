#include "html_report.hpp"

#include "../charts/chart_file.hpp"

#include <QFile>

#include <array>

namespace lathe::ui {
namespace {

constexpr std::array<std::pair<Tone, const char*>, 8> toneNames{{{Tone::text, "text"},
                                                                 {Tone::muted, "muted"},
                                                                 {Tone::good, "good"},
                                                                 {Tone::warning, "warning"},
                                                                 {Tone::bad, "bad"},
                                                                 {Tone::accent, "accent"},
                                                                 {Tone::border, "border"},
                                                                 {Tone::raised, "raised"}}};

QString styleSheet() {
    QFile file(":/lathe/report/report.css");
    file.open(QIODevice::ReadOnly);
    QString sheet = QString::fromUtf8(file.readAll());
    for (const auto& [tone, name] : toneNames) {
        sheet.replace(QString("@") + name, colourIn(false, tone).name());
    }
    return sheet;
}

QString htmlText(const QString& text) {
    return printable(text).toHtmlEscaped();
}

QString element(const QString& tag, const QString& text, Tone tone = Tone::text, bool numeric = false) {
    QStringList classes = numeric ? QStringList{"number"} : QStringList();
    for (const auto& [known, name] : toneNames) {
        if (known == tone && tone != Tone::text) {
            classes << name;
        }
    }
    return "<" + tag + (classes.isEmpty() ? "" : " class=\"" + classes.join(' ') + "\"") + ">" + htmlText(text) + "</" +
           tag + ">";
}

QString htmlCaption(const QString& title, const QString& caption) {
    return "<figcaption>" + element("b", title + ".") + " " + htmlText(caption) + "</figcaption>\n";
}

struct HtmlWriter {
    QString html;
    QString contents;
    int sections = 0;

    void operator()(const Report::Heading& heading) {
        if (heading.level > 1) {
            html += element("h3", heading.text) + "\n";
            return;
        }
        const QString id = QString("section-%1").arg(++sections);
        html += "<h2 id=\"" + id + "\">" + htmlText(heading.text) + "</h2>\n";
        contents += "<a href=\"#" + id + "\">" + htmlText(heading.text) + "</a>";
    }
    void operator()(const Report::Paragraph& paragraph) { html += element("p", paragraph.text, paragraph.tone) + "\n"; }
    void operator()(const Report::Bullets& bullets) {
        html += "<ul>\n";
        for (const QString& item : bullets.items) {
            html += element("li", item) + "\n";
        }
        html += "</ul>\n";
    }
    void operator()(const Report::Facts& facts) {
        html += "<dl>\n";
        for (const auto& [name, value] : facts.rows) {
            html += element("dt", name) + element("dd", value) + "\n";
        }
        html += "</dl>\n";
    }
    void operator()(const Report::Table& table) {
        html += "<figure>\n" + htmlCaption(table.title, table.caption) + "<table>\n<thead><tr>";
        for (const Report::Table::Column& column : table.columns) {
            html += element("th", column.title, Tone::text, column.numeric);
        }
        html += "</tr></thead>\n<tbody>\n";
        for (const auto& row : table.rows) {
            html += "<tr>";
            for (std::size_t column = 0; column < row.size(); ++column) {
                html += element("td", row[column].text, row[column].tone, table.columns.at(column).numeric);
            }
            html += "</tr>\n";
        }
        html += "</tbody>\n</table>\n</figure>\n";
    }
    void operator()(const ChartFigure& figure) {
        QString svg = QString::fromUtf8(chartAsSvg(*figure.chart, {}, {Report::width, figure.height}));
        svg.replace("<title>Chart</title>", element("title", figure.title));
        html += "<figure>\n<svg role=\"img\"" + svg.mid(svg.indexOf("<svg") + 4) +
                htmlCaption(figure.title, figure.caption) + "</figure>\n";
    }
    void operator()(const Report::Listing& listing) {
        constexpr int longestOpen = 80;
        html += (listing.code.count('\n') <= longestOpen ? "<details open>" : "<details>") +
                element("summary", listing.heading()) + "<pre>" + element("code", listing.code) + "</pre></details>\n";
    }
};

} // namespace

QByteArray reportAsHtml(const Report& report) {
    HtmlWriter writer;
    for (const Report::Block& block : report.blocks) {
        std::visit(writer, block);
    }
    return (R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="Lathe">
)" + element("title", report.title) +
            "\n<style>\n" + styleSheet() + "</style>\n</head>\n<body>\n" + element("h1", report.title) + "\n" +
            element("p", report.subtitle, Tone::muted) + "\n<nav>" + writer.contents + "</nav>\n" + writer.html +
            "</body>\n</html>\n")
        .toUtf8();
}

} // namespace lathe::ui
