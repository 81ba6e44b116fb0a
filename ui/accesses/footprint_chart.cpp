#include "footprint_chart.hpp"

#include "../state/strings.hpp"

#include <lathe/base/units.hpp>

#include <QPainter>

#include <numeric>
#include <set>

namespace lathe::ui {
namespace {

constexpr double legendHeight = 24;
constexpr double panelHead = 38; ///< The title, and the numbers of the columns.
constexpr double panelFoot = 20;
constexpr double rowLabelWidth = 44;
constexpr double largestCell = 22;

using Places = std::set<std::int64_t>;

bool fitsWhole(const Places& places) {
    return !places.empty() && *places.rbegin() - *places.begin() < std::int64_t{FootprintChart::mostShown};
}

/// The places to show of one axis. The block's own frame is kept where it fits, so that the picture stands still
/// while the selection moves.
std::vector<std::int64_t> framed(std::int64_t length, const Places& ofBlock, const Places& selected) {
    const Places& places = ofBlock.size() <= FootprintChart::mostShown || selected.empty() ? ofBlock : selected;
    std::vector<std::int64_t> shown;
    if (const bool all = length <= std::int64_t{warp_lanes} + 2; all || fitsWhole(places)) {
        shown.resize(static_cast<std::size_t>(all ? length : *places.rbegin() - *places.begin() + 1));
        std::iota(shown.begin(), shown.end(), all ? 0 : *places.begin());
    } else {
        std::copy_n(places.begin(), std::min(places.size(), FootprintChart::mostShown), std::back_inserter(shown));
    }
    return shown;
}

/// Where each place starts, in cells, and where the last one ends. A narrow gap stands for what is left out.
std::vector<double> startsOf(const std::vector<std::int64_t>& places) {
    std::vector<double> starts{0};
    for (std::size_t index = 1; index <= places.size(); ++index) {
        starts.push_back(starts.back() + (index < places.size() && places[index] != places[index - 1] + 1 ? 1.4 : 1));
    }
    return starts;
}

void drawTouchLegend(Canvas& canvas, const QRectF& area) {
    double left = area.left() + 6;
    for (const auto& entry : {std::pair(Tr::tr("read"), Tone::accent), std::pair(Tr::tr("written"), Tone::warning),
                              std::pair(Tr::tr("outside the memory"), Tone::bad)}) {
        canvas.box({left, area.center().y() - 5, 10, 10}, canvas.ink(entry.second), 2);
        const double width = Canvas::widthOf(entry.first) + 2;
        canvas.write({left + 15, area.top(), width, area.height()}, Qt::AlignLeft, entry.first,
                     canvas.ink(Tone::muted));
        left += width + 30;
    }
}

} // namespace

FootprintChart::FootprintChart(const BlockTrace& trace, const TraceSelection& selection) {
    for (std::size_t memory = 0; memory < trace.memories.size(); ++memory) {
        addPanel(trace, memory, selection);
    }
}

void FootprintChart::addPanel(const BlockTrace& trace, std::size_t memory, const TraceSelection& selection) {
    const MemoryLayout& layout = trace.memories[memory];
    Panel panel{.title = toQt(layout.name),
                .remark = (layout.space == MemorySpace::shared ? Tr::tr("%1 shared") : QString("%1"))
                              .arg(toQt(to_string(layout.shape))),
                .folded = layout.shape.size() < 2,
                .elements = static_cast<std::int64_t>(element_count(layout.shape))};
    panel.width = std::max<std::int64_t>(1, panel.folded ? std::min<std::int64_t>(warp_lanes, panel.elements)
                                                         : static_cast<std::int64_t>(layout.shape.back()));
    std::map<std::int64_t, Touch> touched;
    std::array<Places, 2> rows; // Of the block, and of the selection.
    std::array<Places, 2> columns;
    for (const TracedAccess& access : trace.accesses) {
        const TracedSite& site = trace.sites[access.site];
        if (site.memory != memory) {
            continue;
        }
        const bool selected = access.thread - selection.firstThread < selection.threads &&
                              access.phase == selection.phase.value_or(access.phase);
        const ElementRange range = trace.elements_of(access);
        for (std::int64_t element = range.first; element < range.end; ++element) {
            const bool outside = element < 0 || element >= panel.elements;
            for (std::size_t whose = 0; !outside && whose < (selected ? 2U : 1U); ++whose) {
                rows[whose].insert(element / panel.width);
                columns[whose].insert(element % panel.width);
            }
            if (selected) {
                Touch& touch = touched.try_emplace(element, Touch{memory, element, {}, {}, outside}).first->second;
                std::optional<TracedAccess>& first = site.kind == AccessKind::read ? touch.read : touch.write;
                first = first.value_or(access);
            }
        }
    }
    panel.rows = framed((panel.elements + panel.width - 1) / panel.width, rows[0], rows[1]);
    panel.columns = framed(panel.width, columns[0], columns[1]);
    if (rows[1].size() > mostShown || columns[1].size() > mostShown) {
        panel.remark += ", " + Tr::plural("the start of %1 element(s)", touched.size());
    }
    for (const auto& entry : touched) {
        if (entry.second.outside) {
            panel.overruns.push_back(touches_.size());
        } else {
            panel.items[entry.first] = touches_.size();
        }
        touches_.push_back(entry.second);
    }
    panels_.push_back(std::move(panel));
}

double FootprintChart::cellSize(const Panel& panel, QSizeF room) {
    return std::min(
        {largestCell, (room.width() - rowLabelWidth - 8) / startsOf(panel.columns).back(),
         (room.height() - panelHead - (panel.overruns.empty() ? 6 : panelFoot)) / startsOf(panel.rows).back()});
}

void FootprintChart::draw(Canvas& canvas, const QRectF& area) const {
    drawTouchLegend(canvas, {area.left(), area.bottom() - legendHeight, area.width(), legendHeight});
    const auto roomWith = [&](std::size_t across) {
        const std::size_t down = (panels_.size() + across - 1) / across;
        return QSizeF(area.width() / static_cast<double>(across),
                      (area.height() - legendHeight) / static_cast<double>(down));
    };
    // As many side by side as makes the smallest cell largest.
    std::size_t across = 1;
    double best = 0;
    for (std::size_t count = 1; count <= panels_.size(); ++count) {
        double smallest = largestCell;
        for (const Panel& panel : panels_) {
            smallest = std::min(smallest, cellSize(panel, roomWith(count)));
        }
        across = smallest > best ? count : across;
        best = std::max(best, smallest);
    }
    for (std::size_t index = 0; index < panels_.size(); ++index) {
        const QSizeF room = roomWith(across);
        const std::size_t row = index / across;
        const QPointF corner(static_cast<double>(index % across) * room.width(),
                             static_cast<double>(row) * room.height());
        drawPanel(canvas, panels_[index], {area.topLeft() + corner, room});
    }
}

void FootprintChart::drawPanel(Canvas& canvas, const Panel& panel, const QRectF& area) const {
    const double titleWidth = Canvas::widthOf(panel.title, Canvas::Face::strong) + 8;
    const QRectF head(area.left() + 6, area.top() + 2, area.width() - 12, 20);
    canvas.write(head, Qt::AlignLeft, panel.title, canvas.ink(Tone::text), Canvas::Face::strong);
    canvas.write(head.adjusted(titleWidth, 0, 0, 0), Qt::AlignLeft, panel.remark, canvas.ink(Tone::muted));

    const double cell = std::max(cellSize(panel, area.size()), 1.0);
    const QPointF origin = area.topLeft() + QPointF(rowLabelWidth, panelHead);
    const std::vector<double> lefts = startsOf(panel.columns);
    const std::vector<double> tops = startsOf(panel.rows);
    const double labelWidth = panel.columns.empty() ? 0 : Canvas::widthOf(QString::number(panel.columns.back())) + 4;
    const auto columnStep =
        static_cast<std::size_t>(std::exp2(std::ceil(std::log2(std::max((labelWidth + 6) / cell, 1.0)))));
    const auto rowStep = static_cast<std::size_t>(std::exp2(std::ceil(std::log2(std::max(15 / cell, 1.0)))));
    for (std::size_t column = 0; column < panel.columns.size(); column += columnStep) {
        canvas.write({origin.x() + (lefts[column] + 0.5) * cell - labelWidth / 2, origin.y() - 16, labelWidth, 16},
                     Qt::AlignHCenter, QString::number(panel.columns[column]), canvas.ink(Tone::muted));
    }
    for (std::size_t row = 0; row < panel.rows.size(); ++row) {
        const double top = origin.y() + tops[row] * cell;
        const std::int64_t first = panel.rows[row] * panel.width;
        if (row % rowStep == 0) {
            canvas.write({area.left() - 4, top + cell / 2 - 8, rowLabelWidth, 16}, Qt::AlignRight,
                         QString::number(panel.folded ? first : panel.rows[row]), canvas.ink(Tone::muted));
        }
        for (std::size_t column = 0; column < panel.columns.size(); ++column) {
            if (const std::int64_t element = first + panel.columns[column]; element < panel.elements) {
                const auto found = panel.items.find(element);
                drawCell(canvas, {origin.x() + lefts[column] * cell, top, cell, cell},
                         found == panel.items.end() ? ChartItem() : found->second);
            }
        }
    }
    const double size = std::min(cell, panelFoot - 6);
    QRectF overrun(origin.x(), origin.y() + tops.back() * cell + 5, size, size);
    for (std::size_t index = 0; index < panel.overruns.size() && overrun.right() < area.right(); ++index) {
        drawCell(canvas, overrun, panel.overruns[index]);
        overrun.translate(size, 0);
    }
}

void FootprintChart::drawCell(Canvas& canvas, const QRectF& cell, const ChartItem& item) const {
    const double gap = cell.width() >= 5 ? 1 : 0;
    const QRectF inner = cell.adjusted(0, 0, -gap, -gap);
    if (!item) {
        canvas.box(inner, canvas.ink(Tone::border, 0.6F));
        return;
    }
    const Touch& touch = touches_[*item];
    canvas.box(inner, canvas.ink(touch.outside ? Tone::bad : touch.write ? Tone::warning : Tone::accent));
    if (touch.read && touch.write && !touch.outside) {
        canvas.painter().setPen(Qt::NoPen);
        canvas.painter().setBrush(canvas.ink(Tone::accent));
        canvas.painter().drawPolygon(QPolygonF{inner.topLeft(), inner.topRight(), inner.bottomLeft()});
    }
    canvas.mark(item, {}, cell);
}

} // namespace lathe::ui
