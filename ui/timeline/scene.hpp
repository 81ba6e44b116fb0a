// Lays a timeline's lanes out and paints one frame of them. The cost follows the pixels, not the events.
#pragma once

#include <lathe/profiler/timeline.hpp>

#include <QImage>

#include <memory>
#include <optional>
#include <set>
#include <unordered_map>

class QPainter;

namespace lathe::ui {

/// From the top: an overview of the whole, a ruler, and the lanes, whose names stand in a gutter on the left.
class Scene {
public:
    /// A line of the lanes.
    struct Strip {
        enum class Holds : std::uint8_t { group, row, counter };
        Holds holds = Holds::group;
        std::size_t index = 0;
        int top = 0; ///< Before scrolling.
        int height = 0;
    };

    double start = 0; ///< The nanoseconds on show. They keep fractions, so that zooming does not drift.
    double length = 1;
    int scroll = 0;
    EventId selected = no_event;
    EventId pointed = no_event;
    std::optional<TimeRange> range;
    std::shared_ptr<const Timeline::Matches> matches;
    std::set<std::size_t> collapsed; ///< Groups.

    explicit Scene(std::shared_ptr<const Timeline> timeline = {}) : timeline_(std::move(timeline)) {}

    /// Call it after a change of size, theme or `collapsed`.
    void layOut(QSize size);
    void paint(QPainter& painter);

    [[nodiscard]] const std::shared_ptr<const Timeline>& timeline() const { return timeline_; }
    [[nodiscard]] QRect overview() const { return overview_; }
    [[nodiscard]] QRect plot() const { return plot_; }
    [[nodiscard]] int contentHeight() const { return strips_.empty() ? 0 : strips_.back().top + strips_.back().height; }
    [[nodiscard]] double xOf(std::int64_t time) const;
    [[nodiscard]] double timeAt(double x) const { return start + (x - plot_.left()) * length / plot_.width(); }
    /// Null off the lanes.
    [[nodiscard]] const Strip* stripAt(int y) const;
    /// Empty while its group is collapsed.
    [[nodiscard]] QRectF boxOf(EventId event) const;
    /// What is drawn at a point, or within a few pixels of it.
    [[nodiscard]] std::optional<Timeline::Piece> pieceAt(QPointF point) const;
    /// The arrows of the last frame.
    [[nodiscard]] std::size_t arrows() const { return arrows_; }

private:
    struct Label {
        QString text;
        int width = 0;
    };

    [[nodiscard]] TimeRange shown() const;
    [[nodiscard]] std::int64_t grain() const;
    [[nodiscard]] QRect areaOf(const Strip& strip) const;
    [[nodiscard]] std::span<const Strip> visibleStrips() const;
    [[nodiscard]] QRgb fill(std::uint32_t kind);
    /// Where the range's length is written on the ruler. Empty when it is out of sight.
    [[nodiscard]] QRect rangeTag() const;
    void stack(int rowHeight);
    void drawOverview();

    void paintOverview(QPainter& painter);
    void paintRuler(QPainter& painter) const;
    void paintGroup(QPainter& painter, const Strip& strip) const;
    void paintName(QPainter& painter, const Strip& strip) const;
    void paintRow(QPainter& painter, const Strip& strip);
    void paintBox(QPainter& painter, const QRect& box, const Timeline::Piece& piece);
    void paintCounter(QPainter& painter, const Strip& strip);
    void paintArrows(QPainter& painter);
    void paintMarks(QPainter& painter) const;
    void paintRange(QPainter& painter) const;

    std::shared_ptr<const Timeline> timeline_;
    QRect overview_;
    QRect plot_;
    std::vector<Strip> strips_;
    std::vector<int> rowTops_; ///< Negative for a row that is hidden.
    int rowHeight_ = 0;
    std::size_t arrows_ = 0;

    // Kept from frame to frame.
    QImage overviewPicture_;
    QImage line_; ///< One pixel high. Narrow events are put here, and stretched over their row all at once.
    std::vector<QRgb> fills_;
    std::unordered_map<std::uint32_t, Label> labels_;
    std::vector<Timeline::Piece> pieces_;
    std::vector<Timeline::Step> steps_;
    std::vector<EventId> unfolded_; ///< Those of this frame that could have an arrow.
};

} // namespace lathe::ui
