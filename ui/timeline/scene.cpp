// Where things are in a Scene. scene_painting.cpp paints them.
#include "scene.hpp"

#include "../look/theme.hpp"

#include <algorithm>
#include <cmath>

namespace lathe::ui {

void Scene::layOut(QSize size) {
    const int gutter = scaled(timeline_->lanes().size() > 1 && size.width() > scaled(900) ? 168 : 120);
    overview_ = {gutter, scaled(8), std::max(size.width() - gutter - scaled(10), 1), scaled(24)};
    const int top = overview_.bottom() + scaled(26);
    plot_ = {gutter, top, overview_.width(), std::max(size.height() - top, 1)};
    // Rows are as tall as lets all lanes fit.
    const int lowest = scaled(17);
    int height = timeline_->rows().size() > 100 ? lowest : scaled(34);
    for (stack(height); height > lowest && contentHeight() > plot_.height(); stack(height)) {
        --height;
    }
    overviewPicture_ = {};
    line_ = QImage(plot_.width(), 1, QImage::Format_ARGB32_Premultiplied);
    fills_.assign(timeline_->kinds().size(), 0);
    labels_.clear();
}

void Scene::stack(int rowHeight) {
    using Holds = Strip::Holds;
    rowHeight_ = rowHeight;
    strips_.clear();
    rowTops_.assign(timeline_->rows().size(), -1);
    std::vector<std::vector<std::size_t>> counters(timeline_->groups().size());
    for (std::size_t counter = 0; counter < timeline_->counters().size(); ++counter) {
        counters[timeline_->counters()[counter].group].push_back(counter);
    }
    const auto add = [this](Holds holds, std::size_t index, int height) {
        strips_.push_back({holds, index, contentHeight(), height});
    };
    const int gap = scaled(3);
    auto lane = timeline_->lanes().begin();
    for (std::size_t group = 0; group < counters.size(); ++group) {
        const bool open = !collapsed.contains(group);
        add(Holds::group, group, scaled(23) + gap);
        for (; lane != timeline_->lanes().end() && lane->group == group; ++lane) {
            for (std::size_t row = 0; open && row < lane->rows; ++row) {
                rowTops_[lane->first_row + row] = contentHeight();
                add(Holds::row, lane->first_row + row, rowHeight + (row + 1 == lane->rows ? gap : 0));
            }
        }
        for (std::size_t index = 0; open && index < counters[group].size(); ++index) {
            add(Holds::counter, counters[group][index], rowHeight + gap);
        }
    }
}

double Scene::xOf(std::int64_t time) const {
    // Far outside the window, coordinates would overflow the painter's.
    return plot_.left() + std::clamp((static_cast<double>(time) - start) / length, -4.0, 5.0) * plot_.width();
}

TimeRange Scene::shown() const {
    const auto end = static_cast<double>(timeline_->whole().end);
    return {std::llround(std::clamp(std::floor(start), 0.0, end)),
            std::llround(std::clamp(std::ceil(start + length), 0.0, end))};
}

std::int64_t Scene::grain() const {
    return std::llround(std::max(length / std::max(plot_.width(), 2), 1.0));
}

QRect Scene::areaOf(const Strip& strip) const {
    return {plot_.left(), plot_.top() + strip.top - scroll, plot_.width(),
            strip.holds == Strip::Holds::group ? scaled(23) : rowHeight_ - 1};
}

std::span<const Scene::Strip> Scene::visibleStrips() const {
    const auto first = std::partition_point(strips_.begin(), strips_.end(),
                                            [this](const Strip& strip) { return strip.top + strip.height <= scroll; });
    return {first, std::partition_point(first, strips_.end(),
                                        [this](const Strip& strip) { return strip.top < scroll + plot_.height(); })};
}

const Scene::Strip* Scene::stripAt(int y) const {
    for (const Strip& strip : visibleStrips()) {
        if (y >= plot_.top() && y < areaOf(strip).top() + strip.height) {
            return &strip;
        }
    }
    return nullptr;
}

QRectF Scene::boxOf(EventId event) const {
    const int top = rowTops_[timeline_->row_of(event)];
    const TimeRange time = timeline_->events()[event].time;
    const double left = std::floor(xOf(time.start));
    return top < 0 ? QRectF()
                   : QRectF(left, plot_.top() + top - scroll, std::max(std::floor(xOf(time.end)) - left, 1.0),
                            rowHeight_ - 1);
}

std::optional<Timeline::Piece> Scene::pieceAt(QPointF point) const {
    const Strip* strip = stripAt(static_cast<int>(point.y()));
    if (strip == nullptr || strip->holds != Strip::Holds::row || point.x() < plot_.left()) {
        return std::nullopt;
    }
    std::vector<Timeline::Piece> pieces;
    timeline_->fold(strip->index, shown(), grain(), nullptr, pieces);
    std::optional<Timeline::Piece> nearest;
    double least = scaled(4);
    for (const Timeline::Piece& piece : pieces) {
        const double away = std::max({xOf(piece.time.start) - point.x(), point.x() - xOf(piece.time.end), 0.0});
        if (away < least) {
            least = away;
            nearest = piece;
        }
    }
    return nearest;
}

} // namespace lathe::ui
