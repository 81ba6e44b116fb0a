#include "verdict_panel.hpp"

#include "../limits/limit_tabs.hpp"
#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../state/strings.hpp"
#include "../state/workspace.hpp"

#include <QPainter>
#include <QPushButton>
#include <QTextLayout>

namespace lathe::ui {
namespace {

/// Writes at the left of `room`, on a baseline that all sizes share, and takes what it used off `room`.
void write(QPainter& painter, QRect& room, const QString& text, const QFont& font, Tone tone, int gap = 14) {
    if (text.isEmpty() || room.width() <= 0) {
        return;
    }
    painter.setFont(font);
    painter.setPen(colour(tone));
    const QString shown = painter.fontMetrics().elidedText(text, Qt::ElideRight, room.width());
    painter.drawText(room.left(), room.top() + room.height() * 4 / 5, shown);
    room.setLeft(room.left() + painter.fontMetrics().horizontalAdvance(shown) + scaled(gap));
}

/// Two lines at most; the tool tip has the whole text.
void writeParagraph(QPainter& painter, QRect room, const QString& text, Tone tone) {
    QTextLayout layout(text.simplified(), textFont());
    layout.beginLayout();
    QTextLine first = layout.createLine();
    first.setLineWidth(room.width());
    layout.endLayout();
    QRect second = room.translated(0, room.height());
    write(painter, room, layout.text().left(first.textLength()).trimmed(), textFont(), tone);
    write(painter, second, layout.text().mid(first.textLength()), textFont(), tone);
}

} // namespace

VerdictPanel::VerdictPanel(Workspace& workspace) : workspace_(workspace), measure_(makeMeasureButton(workspace)) {
    measure_->setParent(this);
    connect(&workspace.runner(), &Runner::peaksChanged, this, &VerdictPanel::refresh);
    connect(&workspace, &Workspace::shownChanged, this, &VerdictPanel::refresh);
    connect(&Theme::instance(), &Theme::changed, this, &VerdictPanel::refresh);
    for (const auto signal : {&Workspace::staleChanged, &Workspace::setupChanged}) {
        connect(&workspace, signal, this, qOverload<>(&QWidget::update));
    }
    refresh();
}

void VerdictPanel::refresh() {
    const SharedRecord& record = workspace_.shown();
    verdict_ = record ? verdict_of(record->run, record->baseline) : Verdict();
    // A tensor's name keeps its case at the start of a sentence.
    const bool named =
        record && std::any_of(record->tensors.begin(), record->tensors.end(), [this](const Evidence& tensor) {
            return verdict_.detail.starts_with(tensor.name + " ");
        });
    detail_ = named ? toQt(verdict_.detail) + '.' : toSentence(verdict_.detail);
    limit_ = record ? explain(record->run, workspace_.runner().peaks()) : Explanation();
    setToolTip(plainToolTip((sentenceOf(limit_.sentence) + '\n' + detail_).trimmed()));
    setAccessibleName(toQt(verdict_.status + " " + verdict_.time + " " + verdict_.change + " " + limit_.sentence + " " +
                           verdict_.detail));
    setFixedHeight(scaled(110));
    offerMeasuring();
    // At once, so that the verdict does not wait for the pictures to be drawn.
    repaint();
}

void VerdictPanel::offerMeasuring() {
    const QRect room = line(63, 20);
    const int sentence = QFontMetrics(textFont()).horizontalAdvance(sentenceOf(limit_.sentence));
    measure_->adjustSize();
    measure_->move(room.left() + sentence + scaled(10), room.center().y() - measure_->height() / 2 + 1);
    measure_->setVisible(limit_.lack == Explanation::Lack::peaks);
}

QRect VerdictPanel::line(int top, int height) const {
    return {scaled(52), scaled(top), width() - scaled(66), scaled(height)};
}

void VerdictPanel::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const SharedRecord& record = workspace_.shown();
    painter.fillRect(rect(),
                     record && !workspace_.stale() ? tint(toneOf(record->run.status), 0.08F) : colour(Tone::panel));
    painter.fillRect(0, height() - 1, width(), 1, colour(Tone::border));
    if (record) {
        painter.setOpacity(workspace_.stale() ? 0.45 : 1);
        paintVerdict(painter, record->run);
    } else {
        paintInvitation(painter);
    }
    painter.end();
    emit painted();
}

void VerdictPanel::paintInvitation(QPainter& painter) const {
    themedIcon("run", Tone::accent).paint(&painter, scaled(16), scaled(14), scaled(26), scaled(26));
    QRect headline = line(12, 28);
    write(painter, headline, Tr::tr("Press Ctrl+R to run"), textFont(20, QFont::DemiBold), Tone::text);
    const std::string& description = workspace_.experiment().description;
    writeParagraph(painter, line(45, 19),
                   description.empty() ? Tr::tr("Lathe will compile it, check its result and time it.")
                                       : toQt(description),
                   Tone::muted);
}

void VerdictPanel::paintVerdict(QPainter& painter, const Run& run) const {
    iconOf(run.status).paint(&painter, scaled(16), scaled(13), scaled(26), scaled(26));
    QRect headline = line(10, 29);
    write(painter, headline, toQt(verdict_.status), textFont(20, QFont::DemiBold), toneOf(run.status), 18);
    write(painter, headline, toQt(verdict_.time), textFont(20, QFont::DemiBold), Tone::text, 6);
    write(painter, headline, toQt(verdict_.noise), textFont(), Tone::muted, 18);
    const Change change = verdict_.comparison ? verdict_.comparison->change : Change::unclear;
    write(painter, headline, toQt(verdict_.change), textFont(14, QFont::DemiBold),
          change == Change::faster   ? Tone::good
          : change == Change::slower ? Tone::warning
                                     : Tone::muted);

    QStringList facts;
    QRect context = line(43, 18);
    if (run.number > 0) {
        facts << Tr::tr("Run %1").arg(run.number);
    }
    facts << toQt(run.choices.variant) << toQt(verdict_.throughput);
    write(painter, context, joinFilled(facts), textFont(12), Tone::text, 10);
    if (run.device) {
        deviceIcon(run.device->id())
            .paint(&painter, context.left() - scaled(2), context.top() + scaled(3), scaled(14), scaled(14));
        context.setLeft(context.left() + scaled(15));
        write(painter, context,
              (run.device->framework == "emulator" ? QString("%1 · %2") : Tr::tr("%1 on %2"))
                  .arg(frameworkName(run.device->framework), toQt(run.device->name)),
              textFont(12), Tone::muted);
    }
    if (limit_.sentence.empty()) {
        writeParagraph(painter, line(65, 18), detail_, run.passed() ? Tone::muted : Tone::text);
    } else if (limit_.bottleneck && limit_.bottleneck->above_peak()) {
        // Its cause needs the second line more than a check that passed does.
        writeParagraph(painter, line(65, 18), sentenceOf(limit_.sentence), Tone::warning);
    } else {
        QRect first = line(64, 18);
        QRect second = line(85, 18);
        write(painter, first, sentenceOf(limit_.sentence), textFont(), limit_.bottleneck ? Tone::text : Tone::muted);
        write(painter, second, detail_.simplified(), textFont(), Tone::muted);
    }
}

} // namespace lathe::ui
