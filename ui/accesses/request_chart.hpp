// One request of a warp, drawn over the sectors of global memory or over the banks of shared memory.
#pragma once

#include "../charts/chart.hpp"

#include <lathe/inspection/block_trace.hpp>
#include <lathe/inspection/warp_requests.hpp>

namespace lathe::ui {

class RequestChart : public Chart {
public:
    /// Bytes that one or more lanes ask for. An item is a place among pieces().
    struct Piece {
        std::uint64_t address = 0;
        std::size_t row = 0; ///< A cache line, or a pass over the banks.
        std::vector<int> lanes;
        bool delayed = false; ///< Another lane has its bank first.
    };

    /// Addresses are offsets in `memory`.
    RequestChart(MemoryLayout memory, const Request& request, std::uint32_t bytes);

    [[nodiscard]] const std::vector<Piece>& pieces() const { return pieces_; }
    [[nodiscard]] const RequestCost& cost() const { return cost_; }
    /// "32 sectors, where 4 would do".
    [[nodiscard]] QString headline() const;
    [[nodiscard]] QString describe(std::size_t item) const;
    void draw(Canvas& canvas, const QRectF& area) const override;

private:
    [[nodiscard]] bool shared() const { return memory_.space == MemorySpace::shared; }
    void placeInLines(const Request& request);
    void placeInPasses(const Request& request);
    void drawColumns(Canvas& canvas, const QRectF& head) const;

    MemoryLayout memory_;
    std::uint32_t bytes_;
    RequestCost cost_;
    std::vector<Piece> pieces_;
    QStringList rows_;
};

} // namespace lathe::ui
