#include "pages_view.hpp"

#include "../state/strings.hpp"

#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>

namespace lathe::ui {
namespace {

constexpr int gap = 18;

} // namespace

PagesView::PagesView() {
    setFrameShape(QFrame::NoFrame);
    setAccessibleName(Tr::tr("The report's pages"));
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    verticalScrollBar()->setSingleStep(40);
    connect(&Theme::instance(), &Theme::changed, this, &PagesView::fitScrollBar);
}

void PagesView::setPages(std::shared_ptr<const Pages> pages, const QString& whenEmpty) {
    pages_ = std::move(pages);
    whenEmpty_ = whenEmpty;
    fitScrollBar();
}

double PagesView::zoom() const {
    return std::clamp((viewport()->width() - 2 * gap) / pages_->size().width(), 0.1, scaled(115) / 100.0);
}

double PagesView::pitch() const {
    return std::ceil(pages_->size().height() * zoom()) + gap;
}

void PagesView::fitScrollBar() {
    const int height = pages_ ? static_cast<int>(pitch() * static_cast<double>(pages_->pages.size())) + gap : 0;
    verticalScrollBar()->setPageStep(viewport()->height());
    verticalScrollBar()->setMaximum(std::max(height - viewport()->height(), 0));
    viewport()->update();
}

void PagesView::resizeEvent(QResizeEvent* /*event*/) {
    fitScrollBar();
}

void PagesView::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Home || event->key() == Qt::Key_End) {
        verticalScrollBar()->setValue(event->key() == Qt::Key_Home ? 0 : verticalScrollBar()->maximum());
    } else {
        QAbstractScrollArea::keyPressEvent(event);
    }
}

void PagesView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), colour(Tone::window));
    if (!pages_) {
        painter.setPen(colour(Tone::muted));
        painter.drawText(viewport()->rect().adjusted(60, 0, -60, -40), Qt::AlignCenter | Qt::TextWordWrap, whenEmpty_);
        return;
    }
    const int scrolled = verticalScrollBar()->value();
    for (auto index = static_cast<std::size_t>(scrolled / pitch()); index < pages_->pages.size(); ++index) {
        const QSizeF size = pages_->size() * zoom();
        const QRect sheet = QRectF({std::round((viewport()->width() - size.width()) / 2),
                                    gap + pitch() * static_cast<double>(index) - scrolled},
                                   size)
                                .toRect();
        if (sheet.top() > viewport()->height()) {
            break;
        }
        painter.fillRect(sheet.adjusted(-1, -1, 1, 1), colour(Tone::border));
        painter.fillRect(sheet, Qt::white);
        painter.save();
        painter.translate(sheet.topLeft());
        painter.scale(zoom(), zoom());
        pages_->pages[index].paint(painter);
        painter.restore();
    }
}

} // namespace lathe::ui
