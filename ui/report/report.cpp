#include "report.hpp"

#include <algorithm>

namespace lathe::ui {

void Report::Table::dropEmptyColumns() {
    for (auto column = std::ssize(columns); column-- > 0;) {
        if (std::all_of(rows.begin(), rows.end(), [&](const auto& row) { return row.at(column).text.isEmpty(); })) {
            columns.erase(columns.begin() + column);
            for (std::vector<Cell>& row : rows) {
                row.erase(row.begin() + column);
            }
        }
    }
}

void Report::number() {
    int figures = 0;
    int tables = 0;
    for (Block& block : blocks) {
        if (auto* figure = std::get_if<ChartFigure>(&block)) {
            figure->title.prepend(QString("Figure %1. ").arg(++figures));
        } else if (auto* table = std::get_if<Table>(&block)) {
            table->title.prepend(QString("Table %1. ").arg(++tables));
        }
    }
}

QString printable(QString text) {
    text.replace("\r\n", "\n").replace('\r', '\n');
    text.removeIf([](QChar letter) {
        return letter == QChar::ByteOrderMark ||
               (letter.category() == QChar::Other_Control && letter != '\n' && letter != '\t');
    });
    return text;
}

} // namespace lathe::ui
