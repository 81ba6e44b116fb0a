// A page of a report: marks at their places, in pixels at 96 to the inch. The window and the PDF paint the same pages.
#pragma once

#include "../charts/figure.hpp"

#include <variant>

namespace lathe::ui {

struct TextStyle {
    enum class Face : std::uint8_t { plain, strong, code };

    int pixels = 13;
    Face face = Face::plain;
    Tone tone = Tone::text;

    [[nodiscard]] QFont font() const;
    /// From one line to the next.
    [[nodiscard]] double leading() const { return pixels * 1.45; }
};

struct Page {
    /// One line, from the left of its box and centred in its height.
    struct Text {
        QString text;
        TextStyle style;
    };
    struct Mark {
        QRectF box;
        std::variant<Text, Tone, std::shared_ptr<const Chart>> what; ///< A tone fills the box.
    };

    std::vector<Mark> marks;

    /// Dark on white.
    void paint(QPainter& painter) const;
};

enum class Paper : std::uint8_t { a4, letter };

struct Pages {
    QString title;
    Paper paper = Paper::a4;
    std::vector<Page> pages;

    [[nodiscard]] QSizeF size() const;
    /// With text as text, and charts as vectors.
    [[nodiscard]] QByteArray asPdf() const;
};

} // namespace lathe::ui
