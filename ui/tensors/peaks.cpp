#include "peaks.hpp"

#include <cmath>

namespace lathe::ui {
namespace {

constexpr std::size_t mostBlocks = std::size_t{1} << 20U;
constexpr std::size_t fewestBlocks = 4096;
constexpr std::size_t mostRarities = 24;

using Level = Peaks::Level;

/// Without its peaks. Blocks have the proportions that a pixel has in cells, which differ from 1 in a thin plane.
Level levelOf(const Plane& plane, int size) {
    const auto skew =
        static_cast<int>(std::lround(std::log2(real(plane.columns()) / real(plane.rows()) / plane.aspect())));
    Level level{static_cast<unsigned>(std::max(size - std::max(skew, 0), 0)),
                static_cast<unsigned>(std::max(size - std::max(-skew, 0), 0))};
    level.rows = ((plane.rows() - 1) >> level.rowShift) + 1;
    level.columns = ((plane.columns() - 1) >> level.columnShift) + 1;
    return level;
}

inline void offer(Level& level, Place place, double value, Mark mark) {
    Peaks::Peak& peak =
        level.peaks[(place.row >> level.rowShift) * level.columns + (place.column >> level.columnShift)];
    if (mark > peak.mark || (mark == peak.mark && std::abs(value) > std::abs(peak.value))) {
        const auto within = [](std::size_t index, unsigned shift) {
            return static_cast<std::uint32_t>(index & ((std::size_t{1} << shift) - 1));
        };
        peak = Peaks::Peak{value, within(place.column, level.columnShift),
                           within(place.row, level.rowShift) & 0xFFF'FFFFU, mark};
    }
}

void coarsen(const Level& fine, Level& coarse) {
    coarse.peaks.resize(coarse.rows * coarse.columns);
    for (std::size_t row = 0; row < fine.rows; ++row) {
        for (std::size_t column = 0; column < fine.columns; ++column) {
            const Peaks::Peak& peak = fine.peaks[row * fine.columns + column];
            offer(coarse, {(row << fine.rowShift) + peak.row, (column << fine.columnShift) + peak.column}, peak.value,
                  peak.mark);
        }
    }
}

} // namespace

Peaks::Peaks(Reader& reader, const Plane& plane, bool onlyMarks, const Pace& pace) {
    int size = 1;
    while (levelOf(plane, size).rows * levelOf(plane, size).columns > mostBlocks) {
        ++size;
    }
    Level& finest = levels_.emplace_back(levelOf(plane, size));
    finest.peaks.resize(finest.rows * finest.columns);

    // Runs go the way in which elements lie closest in memory.
    const bool downwards = !plane.folded() && plane.down.cells > 1 && plane.down.stride < plane.across.stride;
    const Direction& outer = downwards ? plane.across : plane.down;
    const Direction& inner = downwards ? plane.down : plane.across;
    const std::size_t stride = plane.folded() ? inner.tileStride : inner.stride;
    std::size_t sincePace = 0;
    for (std::size_t line = 0; line < outer.length(); ++line) {
        const Direction::Share start = outer.at(line);
        for (std::size_t place = 0; place < inner.length();) {
            const Direction::Share share = inner.at(place);
            if (start.tile + share.tile >= plane.tiles) {
                break;
            }
            const std::size_t left = plane.folded()
                                         ? std::min(inner.tiles - place, plane.tiles - start.tile - share.tile)
                                         : inner.cells - place % (inner.cells + inner.gap);
            const std::size_t count = std::min(left, Reader::batchSize);
            for (std::size_t channel = 0; channel < plane.channels; ++channel) {
                addRun(
                    reader.run(plane.base + start.offset + share.offset + channel * plane.channelStride, stride, count),
                    downwards ? Place{place, line} : Place{line, place}, downwards, onlyMarks);
            }
            place += count + (count == left ? inner.gap : 0);
            if (++sincePace % 256 == 0 && !pace(real(line) / real(outer.length()))) {
                return;
            }
        }
    }
    if (marked_ > mostRarities) {
        rarities_.clear();
    }
    while (levels_.back().peaks.size() > fewestBlocks) {
        Level coarse = levelOf(plane, ++size);
        coarsen(levels_.back(), coarse);
        levels_.push_back(std::move(coarse));
    }
}

void Peaks::addRun(const Reader::Batch& batch, Place first, bool downwards, bool onlyMarks) {
    if (batch.plain && onlyMarks) {
        return;
    }
    Level& finest = levels_.front();
    const std::size_t block = std::size_t{1} << (downwards ? finest.rowShift : finest.columnShift);
    for (std::size_t next = 0; next < batch.values.size();) {
        // Of plain values, only the greatest in each block needs to be offered.
        std::size_t index = next++;
        const std::size_t start = (downwards ? first.row : first.column) + index;
        const std::size_t end =
            batch.plain ? std::min(index + block - (start & (block - 1)), batch.values.size()) : next;
        for (double greatest = std::abs(batch.values[index]); next < end; ++next) {
            const double magnitude = std::abs(batch.values[next]);
            index = magnitude > greatest ? next : index;
            greatest = std::max(greatest, magnitude);
        }
        const Mark mark = batch.marks[index];
        if (mark == Mark::value && (onlyMarks || batch.values[index] == 0)) {
            continue;
        }
        const Place place = downwards ? Place{first.row + index, first.column} : Place{first.row, first.column + index};
        offer(finest, place, batch.values[index], mark);
        if (mark != Mark::value && ++marked_ <= mostRarities) {
            rarities_.push_back(place);
        }
    }
}

const Peaks::Level& Peaks::levelFor(double rowsInPixel, double columnsInPixel) const {
    const auto fits = [](unsigned shift, double cells) { return shift == 0 || std::exp2(shift) <= cells * 1.42; };
    std::size_t index = 0;
    while (index + 1 < levels_.size() && fits(levels_[index + 1].rowShift, rowsInPixel) &&
           fits(levels_[index + 1].columnShift, columnsInPixel)) {
        ++index;
    }
    return levels_[index];
}

} // namespace lathe::ui
