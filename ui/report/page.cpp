#include "page.hpp"

#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>

namespace lathe::ui {
namespace {

constexpr int dotsPerInch = 96;

QPageSize pageSizeOf(Paper paper) {
    return {paper == Paper::a4 ? QPageSize::A4 : QPageSize::Letter};
}

} // namespace

QFont TextStyle::font() const {
    QFont font =
        face == Face::code ? codeFont() : textFont(pixels, face == Face::strong ? QFont::DemiBold : QFont::Normal);
    font.setPixelSize(pixels);
    // Hinted glyphs have widths that hold at one scale only.
    font.setHintingPreference(QFont::PreferNoHinting);
    // The fonts would join "->" and "<=", and give signs and brackets forms that cannot be copied from a PDF.
    font.setStyleStrategy(QFont::PreferNoShaping);
    return font;
}

void Page::paint(QPainter& painter) const {
    Canvas canvas(painter, false);
    for (const Mark& mark : marks) {
        if (const auto* line = std::get_if<Text>(&mark.what)) {
            painter.setFont(line->style.font());
            painter.setPen(canvas.ink(line->style.tone));
            painter.drawText(QPointF(mark.box.left(), mark.box.center().y() + 0.36 * line->style.pixels), line->text);
        } else if (const auto* tone = std::get_if<Tone>(&mark.what)) {
            painter.fillRect(mark.box, canvas.ink(*tone));
        } else {
            std::get<std::shared_ptr<const Chart>>(mark.what)->draw(canvas, mark.box);
        }
    }
}

QSizeF Pages::size() const {
    return pageSizeOf(paper).sizePixels(dotsPerInch);
}

QByteArray Pages::asPdf() const {
    QBuffer file;
    file.open(QIODevice::WriteOnly);
    QPdfWriter writer(&file);
    writer.setResolution(dotsPerInch);
    writer.setPageSize(pageSizeOf(paper));
    writer.setPageMargins({});
    writer.setTitle(title);
    writer.setCreator("Lathe");
    QPainter painter(&writer);
    for (const Page& page : pages) {
        if (&page != pages.data()) {
            writer.newPage();
        }
        page.paint(painter);
    }
    painter.end();
    return file.data();
}

} // namespace lathe::ui
