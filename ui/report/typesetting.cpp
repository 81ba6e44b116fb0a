#include "typesetting.hpp"

#include <QFontMetricsF>
#include <QTextLayout>

namespace lathe::ui {
namespace {

using Face = TextStyle::Face;

constexpr double fullWidth = Report::width;
constexpr double cellPadding = 5;
constexpr TextStyle bodyStyle{13};
constexpr TextStyle cellStyle{11};
constexpr TextStyle strongCellStyle{11, Face::strong};

/// Adds wrapped text to a strip, which grows to hold it. Gives its bottom.
double write(Strip& strip, const QString& text, const TextStyle& style, QPointF corner, double width,
             bool toTheRight = false) {
    // A strip must fit on a page.
    constexpr int mostLines = 40;
    QStringList lines = wrapped(text, style, width);
    if (lines.size() > mostLines) {
        lines.resize(mostLines);
        lines.back() = "…";
    }
    for (const QString& line : lines) {
        const double indent = toTheRight ? width - widthOf(line, style) : 0;
        strip.marks.push_back(
            {{corner.x() + indent, corner.y(), width - indent, style.leading()}, Page::Text{line, style}});
        corner.ry() += style.leading();
    }
    strip.height = std::max(strip.height, corner.y());
    return corner.y();
}

void rule(Strip& strip, double top, Tone tone, double thickness) {
    strip.marks.push_back({{0, top, fullWidth, thickness}, tone});
    strip.height = std::max(strip.height, top + thickness);
}

void writeCaption(Strip& strip, const QString& title, const QString& caption) {
    write(strip, title + ".", strongCellStyle, {0, strip.height}, fullWidth);
    if (!caption.isEmpty()) {
        write(strip, caption, {11, Face::plain, Tone::muted}, {0, strip.height}, fullWidth);
    }
}

/// Columns get their natural widths. Where that is too much, the widest of those with text give way and wrap.
std::vector<double> columnWidths(const Report::Table& table) {
    std::vector<double> widths(table.columns.size());
    for (std::size_t column = 0; column < widths.size(); ++column) {
        for (const QString& word : table.columns[column].title.split(' ')) {
            widths[column] = std::max(widths[column], widthOf(word, strongCellStyle));
        }
        for (const auto& row : table.rows) {
            widths[column] = std::max(widths[column], widthOf(row.at(column).text, cellStyle));
        }
        widths[column] += 2 * cellPadding + 1;
    }
    const auto totalUnder = [&](double cap) {
        double total = 0;
        for (std::size_t column = 0; column < widths.size(); ++column) {
            total += table.columns[column].numeric ? widths[column] : std::min(widths[column], cap);
        }
        return total;
    };
    double cap = fullWidth;
    while (cap > 50 && totalUnder(cap) > fullWidth) {
        cap -= 2;
    }
    const double spare = fullWidth - totalUnder(cap);
    const double squeeze = std::min(1.0, fullWidth / totalUnder(cap));
    for (std::size_t column = 0; column < widths.size(); ++column) {
        widths[column] = (table.columns[column].numeric ? widths[column] : std::min(widths[column], cap)) * squeeze +
                         std::max(spare, 0.0) / static_cast<double>(widths.size());
    }
    return widths;
}

class Typesetter {
public:
    std::vector<Strip> strips;

    /// A strip to a line, so that it can run over a page's end; but no line is left alone there.
    void flow(const QString& text, const TextStyle& style, double spaceAbove, double indent = 0) {
        const QStringList lines = wrapped(text, style, fullWidth - indent);
        for (qsizetype index = 0; index < lines.size(); ++index) {
            strips.push_back({{{{indent, 0, fullWidth - indent, style.leading()}, Page::Text{lines[index], style}}},
                              style.leading(),
                              index == 0 ? spaceAbove : 0,
                              index + 1 < lines.size() && (index == 0 || index + 2 == lines.size())});
        }
    }

    void operator()(const Report::Heading& heading) {
        Strip strip{.spaceAbove = heading.level == 1 ? 26.0 : 16.0, .keepWithNext = true};
        write(strip, heading.text, {heading.level == 1 ? 18 : 14, Face::strong}, {}, fullWidth);
        if (heading.level == 1) {
            rule(strip, strip.height + 2, Tone::border, 1);
        }
        strips.push_back(std::move(strip));
    }
    void operator()(const Report::Paragraph& paragraph) { flow(paragraph.text, {13, Face::plain, paragraph.tone}, 8); }
    void operator()(const Report::Bullets& bullets) {
        double space = 8;
        for (const QString& item : bullets.items) {
            const std::size_t first = strips.size();
            flow(item, bodyStyle, std::exchange(space, 3), 16);
            write(strips.at(first), "•", bodyStyle, {3, 0}, 12);
        }
    }
    void operator()(const Report::Facts& facts) {
        constexpr TextStyle nameStyle{12, Face::plain, Tone::muted};
        constexpr double names = 150;
        double space = 8;
        for (const auto& [name, value] : facts.rows) {
            Strip strip{.spaceAbove = std::exchange(space, 1)};
            write(strip, name, nameStyle, {}, names - 10);
            write(strip, value, {12}, {names, 0}, fullWidth - names);
            strip.keepWithNext = strip.spaceAbove > 1 && facts.rows.size() > 1;
            strips.push_back(std::move(strip));
        }
    }
    void operator()(const Report::Table& table) {
        Strip caption{.spaceAbove = 16, .keepWithNext = true};
        writeCaption(caption, table.title, table.caption);
        strips.push_back(std::move(caption));

        const std::vector<double> widths = columnWidths(table);
        const auto rowOf = [&](const auto& cellAt, Face face) {
            Strip strip;
            double left = 0;
            for (std::size_t column = 0; column < widths.size(); left += widths[column++]) {
                const Report::Table::Cell cell = cellAt(column);
                write(strip, cell.text, {11, face, cell.tone}, {left + cellPadding, 2},
                      widths[column] - 2 * cellPadding, table.columns[column].numeric);
            }
            strip.height += 2;
            return strip;
        };
        Strip header =
            rowOf([&](std::size_t column) { return Report::Table::Cell{table.columns[column].title}; }, Face::strong);
        header.spaceAbove = 5;
        header.keepWithNext = true;
        rule(header, 0, Tone::text, 1);
        rule(header, header.height, Tone::text, 0.5);
        const auto repeated = std::make_shared<const Strip>(header);
        strips.push_back(std::move(header));
        for (std::size_t row = 0; row < table.rows.size(); ++row) {
            Strip strip = rowOf([&](std::size_t column) { return table.rows[row].at(column); }, Face::plain);
            if (row % 2 == 1) {
                strip.marks.insert(strip.marks.begin(), {{0, 0, fullWidth, strip.height}, Tone::raised});
            }
            strip.header = repeated;
            strip.keepWithNext = row + 1 < table.rows.size() && (row < 2 || row + 2 == table.rows.size());
            strips.push_back(std::move(strip));
        }
        rule(strips.back(), strips.back().height, Tone::text, 1);
    }
    void operator()(const ChartFigure& figure) {
        Strip strip{{{{0, 0, fullWidth, figure.height - 24.0}, figure.chart}}, figure.height - 18.0, 18};
        writeCaption(strip, figure.title, figure.caption);
        strips.push_back(std::move(strip));
    }
    void operator()(const Report::Listing& listing) {
        constexpr TextStyle style{9, Face::code};
        constexpr double gutter = 32;
        Strip name{.spaceAbove = 14, .keepWithNext = true};
        write(name, listing.heading(), strongCellStyle, {}, fullWidth);
        name.height += 3;
        strips.push_back(std::move(name));
        const QString code = printable(listing.code).replace('\t', "    ");
        const QStringList lines = (code.endsWith('\n') ? code.chopped(1) : code).split('\n');
        const auto columns = static_cast<qsizetype>((fullWidth - gutter - 6) / widthOf("0", style));
        for (qsizetype index = 0; index < lines.size(); ++index) {
            for (qsizetype start = 0; start == 0 || start < lines[index].size(); start += columns) {
                // The grounds overlap, or a viewer would show seams between them.
                Strip strip{{{{0, 0, fullWidth, style.leading() + 0.6}, Tone::raised},
                             {{gutter, 0, fullWidth - gutter, style.leading()},
                              Page::Text{lines[index].mid(start, columns), style}}},
                            style.leading(),
                            0,
                            index < 2 && index + 1 < lines.size()};
                if (start == 0) {
                    write(strip, QString::number(index + 1), {9, Face::code, Tone::muted}, {}, gutter - 8, true);
                }
                strips.push_back(std::move(strip));
            }
        }
    }
};

} // namespace

double widthOf(const QString& text, const TextStyle& style) {
    return QFontMetricsF(style.font()).horizontalAdvance(text);
}

QStringList wrapped(const QString& text, const TextStyle& style, double width) {
    QTextOption option;
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    option.setUseDesignMetrics(true);
    QStringList lines;
    for (const QString& paragraph : printable(text).replace('\t', ' ').split('\n')) {
        QTextLayout layout(paragraph, style.font());
        layout.setTextOption(option);
        layout.beginLayout();
        for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
            line.setLineWidth(width);
            lines << paragraph.mid(line.textStart(), line.textLength()).trimmed();
        }
        layout.endLayout();
    }
    return lines.isEmpty() ? QStringList{""} : lines;
}

std::vector<Strip> typeset(const Report& report) {
    Typesetter typesetter;
    typesetter.flow(report.title, {26, Face::strong}, 0);
    typesetter.flow(report.subtitle, {13, Face::plain, Tone::muted}, 2);
    for (auto block = report.blocks.begin(); block != report.blocks.end(); ++block) {
        // A heading and its opening words stay with the chart that they introduce.
        if (block - report.blocks.begin() >= 2 && std::holds_alternative<Report::Heading>(block[-2]) &&
            std::holds_alternative<Report::Paragraph>(block[-1]) && std::holds_alternative<ChartFigure>(*block)) {
            typesetter.strips.back().keepWithNext = true;
        }
        std::visit(typesetter, *block);
    }
    return std::move(typesetter.strips);
}

} // namespace lathe::ui
