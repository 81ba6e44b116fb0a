// The most telling element of each block of a plane, for blocks of every size. Drawing these over a sample of the
// plane costs pixels and not elements, and hides no mark. They take about 20 MB at most.
#pragma once

#include "plane.hpp"
#include "statistics.hpp"

namespace lathe::ui {

class Peaks {
public:
    /// The element with the greatest mark and, among those, the greatest magnitude. All zero for none.
    struct Peak {
        double value;
        std::uint32_t column; ///< Within its block, like `row`.
        std::uint32_t row : 28;
        Mark mark : 4;
    };
    /// Its blocks are 2^rowShift by 2^columnShift cells.
    struct Level {
        unsigned rowShift = 0;
        unsigned columnShift = 0;
        std::size_t rows = 0;
        std::size_t columns = 0;
        std::vector<Peak> peaks;
    };

    /// Reads the whole plane, unless `pace` says no. With `onlyMarks`, a block of plain values has no peak.
    Peaks(Reader& reader, const Plane& plane, bool onlyMarks, const Pace& pace);

    /// The coarsest whose blocks are about a pixel of this many cells, or else the finest.
    [[nodiscard]] const Level& levelFor(double rowsInPixel, double columnsInPixel) const;
    [[nodiscard]] std::size_t marked() const { return marked_; }
    /// The marked cells, when they are so few that they might be overlooked.
    [[nodiscard]] const std::vector<Place>& rarities() const { return rarities_; }

private:
    void addRun(const Reader::Batch& batch, Place first, bool downwards, bool onlyMarks);

    std::vector<Level> levels_;
    std::vector<Place> rarities_;
    std::size_t marked_ = 0;
};

} // namespace lathe::ui
