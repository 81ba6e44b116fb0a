// A report as a list of blocks, before it takes the form of HTML, Markdown or pages. All of its text is plain.
#pragma once

#include "../charts/figure.hpp"

#include <QStringList>

#include <variant>

namespace lathe::ui {

struct Report {
    struct Heading {
        QString text;
        int level = 1; ///< 1 or 2.
    };
    struct Paragraph {
        QString text; ///< Its line breaks are kept.
        Tone tone = Tone::text;
    };
    struct Bullets {
        QStringList items;
    };
    struct Facts {
        std::vector<std::pair<QString, QString>> rows;
    };
    struct Table {
        struct Column {
            QString title;
            bool numeric = false; ///< Aligned to the right, and never wrapped.
        };
        struct Cell {
            QString text;
            Tone tone = Tone::text;
        };

        QString title;
        QString caption;
        std::vector<Column> columns;
        std::vector<std::vector<Cell>> rows; ///< Each has a cell for every column.

        /// Drops the columns in which no row has text.
        void dropEmptyColumns();
    };
    struct Listing {
        QString name;
        QString code;
        QString remark;

        [[nodiscard]] QString heading() const { return remark.isEmpty() ? name : name + ", " + remark; }
    };
    using Block = std::variant<Heading, Paragraph, Bullets, Facts, Table, ChartFigure, Listing>;

    /// Of a figure, in pixels: the text's width on an A4 page.
    static constexpr int width = 660;

    QString title;
    QString subtitle;
    std::vector<Block> blocks;

    /// Puts "Figure 1. " and "Table 1. " before the titles.
    void number();
};

/// Without control characters but for line feeds and tabs, and with every kind of line end as a line feed.
[[nodiscard]] QString printable(QString text);

} // namespace lathe::ui
