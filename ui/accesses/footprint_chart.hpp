// The elements that some threads of a block read and write, as one grid for each tensor and shared array.
#pragma once

#include "../charts/chart.hpp"

#include <lathe/inspection/block_trace.hpp>

#include <map>

namespace lathe::ui {

/// Which of a block's accesses are meant.
struct TraceSelection {
    std::uint32_t firstThread = 0;
    std::uint32_t threads = 0;
    std::optional<std::uint32_t> phase; ///< Nothing for all.
};

class FootprintChart : public Chart {
public:
    /// A longer axis shows its start.
    static constexpr std::size_t mostShown = 64;

    /// What the selection does to one element. An item is a place among touches().
    struct Touch {
        std::size_t memory = 0;
        std::int64_t element = 0;
        std::optional<TracedAccess> read; ///< The first, like `write`.
        std::optional<TracedAccess> write;
        bool outside = false;
    };

    FootprintChart(const BlockTrace& trace, const TraceSelection& selection);

    [[nodiscard]] const std::vector<Touch>& touches() const { return touches_; }
    void draw(Canvas& canvas, const QRectF& area) const override;

private:
    struct Panel {
        QString title;
        QString remark;
        bool folded = false; ///< It has one axis, which is broken into rows.
        std::int64_t width = 1;
        std::int64_t elements = 0;
        std::vector<std::int64_t> rows; ///< Those on show, like `columns`.
        std::vector<std::int64_t> columns;
        std::map<std::int64_t, std::size_t> items; ///< By element.
        std::vector<std::size_t> overruns;
    };

    void addPanel(const BlockTrace& trace, std::size_t memory, const TraceSelection& selection);
    [[nodiscard]] static double cellSize(const Panel& panel, QSizeF room);
    void drawPanel(Canvas& canvas, const Panel& panel, const QRectF& area) const;
    void drawCell(Canvas& canvas, const QRectF& cell, const ChartItem& item) const;

    std::vector<Panel> panels_;
    std::vector<Touch> touches_;
};

} // namespace lathe::ui
