#include "chart_file.hpp"

#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgGenerator>

namespace lathe::ui {
namespace {

constexpr int dotsPerInch = 96;

void drawPage(QPaintDevice& page, const Chart& chart, const QString& title, QSize size) {
    QPainter painter(&page);
    Canvas canvas(painter, false);
    const QRectF whole({}, size);
    canvas.box(whole, canvas.ink(Tone::panel));
    canvas.write({14, 10, whole.width() - 28, 18}, Qt::AlignLeft, title, canvas.ink(Tone::text), Canvas::Face::strong);
    chart.draw(canvas, whole.adjusted(14, title.isEmpty() ? 12 : 34, -14, -12));
}

} // namespace

QByteArray chartAsSvg(const Chart& chart, const QString& title, QSize size) {
    QBuffer file;
    QSvgGenerator page;
    page.setOutputDevice(&file);
    page.setResolution(dotsPerInch);
    page.setSize(size);
    page.setViewBox(QRect({}, size));
    // Qt does not escape the title, so it is only drawn.
    page.setTitle("Chart");
    page.setDescription("Made by Lathe");
    drawPage(page, chart, title, size);
    // The reader's machine may lack the fonts.
    return file.buffer()
        .replace("font-family=\"Inter\"", "font-family=\"Inter, sans-serif\"")
        .replace("font-family=\"JetBrains Mono\"", "font-family=\"JetBrains Mono, monospace\"");
}

QByteArray chartAsPdf(const Chart& chart, const QString& title, QSize size) {
    QBuffer file;
    file.open(QIODevice::WriteOnly);
    QPdfWriter page(&file);
    page.setResolution(dotsPerInch);
    page.setPageSize(QPageSize(QSizeF(size) / dotsPerInch, QPageSize::Inch, {}, QPageSize::ExactMatch));
    page.setPageMargins({});
    page.setCreator("Lathe");
    drawPage(page, chart, title, size);
    return file.data();
}

} // namespace lathe::ui
