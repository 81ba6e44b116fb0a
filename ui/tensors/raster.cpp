#include "raster.hpp"

#include <QDeadlineTimer>

#include <cmath>

namespace lathe::ui {
namespace {

/// What a cell looks like, or the cells that share a pixel.
struct Dot {
    std::array<std::uint8_t, 3> shades{};
    Mark mark = Mark::absent;
};

/// One direction of a picture as dots: cells where they are larger than pixels, and pixels otherwise.
struct Ruler {
    double start;
    double cellsInPixel;
    std::size_t firstCell;
    std::size_t taps;               ///< The cells that are read for each dot.
    std::vector<std::size_t> cells; ///< `taps` for each dot.
    std::vector<std::size_t> dotOfPixel;

    Ruler(double from, double length, int pixels, std::size_t limit)
        : start(from), cellsInPixel(length / pixels), firstCell(clamped(from + cellsInPixel / 2, limit)),
          // Two smooth a picture's edges. Far apart they would only double the memory that is touched.
          taps(shrinks() && cellsInPixel <= 8 ? 2 : 1), dotOfPixel(pixels) {
        for (int pixel = 0; pixel < pixels; ++pixel) {
            const std::size_t middle = clamped(from + (pixel + 0.5) * cellsInPixel, limit);
            if (taps == 2) {
                const double margin = std::max(cellsInPixel / 4, 0.5);
                cells.push_back(clamped(from + pixel * cellsInPixel + margin, limit));
                cells.push_back(clamped(from + (pixel + 1) * cellsInPixel - margin, limit));
            } else if (shrinks() || cells.empty() || cells.back() != middle) {
                cells.push_back(middle);
            }
            dotOfPixel[pixel] = dots() - 1;
        }
    }

    static std::size_t clamped(double place, std::size_t limit) {
        return static_cast<std::size_t>(std::clamp(place, 0.0, real(limit - 1)));
    }
    [[nodiscard]] bool shrinks() const { return cellsInPixel > 1; }
    [[nodiscard]] std::size_t dots() const { return cells.size() / taps; }
    /// Outside [0, dots()) for a cell that does not show.
    [[nodiscard]] double dotOf(std::size_t cell) const {
        return shrinks() ? (real(cell) + 0.5 - start) / cellsInPixel : real(cell) - real(firstCell);
    }
};

class Painter {
public:
    Painter(const Study& study, Aspect aspect, const ColourMap& colours, const RasterRequest& request)
        : study_(study), plane_(study.plane), aspect_(aspect), colours_(colours), request_(request),
          reader_(study.reader(aspect)), shading_(study.shading(aspect)), wrongShading_(study.wrongShading()),
          down_(request.region.top(), request.region.height(), request.size.height(), plane_.rows()),
          across_(request.region.left(), request.region.width(), request.size.width(), plane_.columns()),
          width_(across_.dots()), dots_(down_.dots() * width_), sums_(width_) {
        for (std::size_t tap = 0; tap < across_.cells.size(); ++tap) {
            const Direction::Share share = plane_.across.at(across_.cells[tap]);
            if (share.tile < plane_.tiles) {
                offsets_.push_back(share.offset);
                tiles_.push_back(share.tile);
                owners_.push_back(tap / across_.taps);
            }
        }
    }

    Raster paint(const Patience& patience) {
        constexpr std::size_t coarsest = 32;
        QDeadlineTimer deadline(patience.milliseconds);
        for (std::size_t step = coarsest; step >= 1; step /= 2) {
            for (std::size_t row = step == coarsest ? 0 : step; row < down_.dots();
                 row += std::min(2 * step, coarsest)) {
                if (!patience.goesOn()) {
                    return {};
                }
                readRow(row);
            }
            if (step > 2 && deadline.hasExpired()) {
                patience.takeSketch({request_, colourDots(step), {}, true});
                deadline.setRemainingTime(std::max(patience.milliseconds, 100));
            }
        }
        if (const auto& peaks = study_.peaks.at(aspect_); peaks && (down_.shrinks() || across_.shrinks())) {
            addPeaks(*peaks);
        }
        return {request_, colourDots(1), request_.numbered ? writeNumbers() : std::vector<Raster::Number>()};
    }

private:
    struct Sum {
        std::array<unsigned, 3> shades{};
        unsigned count = 0; ///< At most four.
        Mark mark = Mark::absent;
    };

    [[nodiscard]] bool coloured() const { return plane_.channels > 1 && aspect_ != errorAspect; }
    [[nodiscard]] std::uint8_t shadeOf(double value, Mark mark) const {
        return (mark == Mark::value ? shading_ : wrongShading_).shadeOf(value);
    }

    void readRow(std::size_t row) {
        std::fill(sums_.begin(), sums_.end(), Sum());
        for (std::size_t tap = 0; tap < down_.taps; ++tap) {
            const Direction::Share share = plane_.down.at(down_.cells[row * down_.taps + tap]);
            if (share.tile >= plane_.tiles) {
                continue;
            }
            const auto end = std::lower_bound(tiles_.begin(), tiles_.end(), plane_.tiles - share.tile);
            const auto offsets = std::span(offsets_).first(end - tiles_.begin());
            for (std::size_t channel = 0; channel < plane_.channels && !offsets.empty(); ++channel) {
                add(reader_.pick(plane_.base + share.offset + channel * plane_.channelStride, offsets), channel);
            }
        }
        for (std::size_t column = 0; column < width_; ++column) {
            const Sum& sum = sums_[column];
            Dot& dot = dots_[row * width_ + column];
            dot.mark = sum.mark;
            for (std::size_t channel = 0; channel < (coloured() ? 3 : 1); ++channel) {
                dot.shades[channel] = static_cast<std::uint8_t>(
                    sum.count == 3 ? sum.shades[channel] / 3 : sum.shades[channel] >> (sum.count / 2));
            }
        }
    }

    /// Values are averaged, and of errors the greatest stays.
    void add(const Reader::Batch& batch, std::size_t channel) {
        if (batch.plain && aspect_ != errorAspect) {
            // Copies, which the compiler can keep in registers.
            const Shading shading = shading_;
            const std::span<const double> values = batch.values;
            const std::size_t* owners = owners_.data();
            Sum* sums = sums_.data();
            for (std::size_t index = 0; index < values.size(); ++index) {
                Sum& sum = sums[owners[index]];
                sum.shades[channel] += shading.shadeOf(values[index]);
                sum.count += channel == 0 ? 1 : 0;
                sum.mark = std::max(sum.mark, Mark::value);
            }
            return;
        }
        for (std::size_t index = 0; index < batch.values.size(); ++index) {
            Sum& sum = sums_[owners_[index]];
            const Mark mark = batch.marks[index];
            const unsigned shade = shadeOf(batch.values[index], mark);
            if (aspect_ != errorAspect) {
                sum.shades[channel] += shade;
                sum.count += channel == 0 ? 1 : 0;
            } else if (mark > sum.mark || (mark == sum.mark && shade > sum.shades[0])) {
                sum.shades[0] = shade;
            }
            sum.mark = std::max(sum.mark, mark);
        }
    }

    void addPeaks(const Peaks& peaks) {
        const Peaks::Level& level = peaks.levelFor(down_.cellsInPixel, across_.cellsInPixel);
        const QRectF& region = request_.region;
        // Scattered marks get three pixels each way, since one is easily missed.
        const bool sparse = peaks.marked() <= dots_.size() / 50;
        const int zero = shading_.shadeOf(0);
        const std::size_t lastRow = Ruler::clamped(region.bottom(), plane_.rows()) >> level.rowShift;
        const std::size_t firstColumn = Ruler::clamped(region.left(), plane_.columns()) >> level.columnShift;
        const std::size_t lastColumn = Ruler::clamped(region.right(), plane_.columns()) >> level.columnShift;
        for (std::size_t row = Ruler::clamped(region.top(), plane_.rows()) >> level.rowShift; row <= lastRow; ++row) {
            for (std::size_t column = firstColumn; column <= lastColumn; ++column) {
                const Peaks::Peak& peak = level.peaks[row * level.columns + column];
                if (peak.mark != Mark::absent) {
                    stamp(down_.dotOf((row << level.rowShift) + peak.row),
                          across_.dotOf((column << level.columnShift) + peak.column),
                          {shadeOf(peak.value, peak.mark), peak.mark}, sparse && peak.mark != Mark::value, zero);
                }
            }
        }
    }

    void stamp(double y, double x, Cell cell, bool bold, int zero) {
        if (y < 0 || x < 0 || y >= real(down_.dots()) || x >= real(width_)) {
            return;
        }
        const auto reach = [bold](const Ruler& ruler, double place) {
            const auto dot = static_cast<std::size_t>(place);
            const std::size_t more = bold && ruler.shrinks() ? 1 : 0;
            return std::pair(dot - std::min(dot, more), more == 0 ? dot : std::min(dot + more, ruler.dots() - 1));
        };
        const auto rows = reach(down_, y);
        const auto columns = reach(across_, x);
        const int from = cell.mark == Mark::value ? zero : 0;
        for (std::size_t row = rows.first; row <= rows.second; ++row) {
            for (std::size_t column = columns.first; column <= columns.second; ++column) {
                Dot& dot = dots_[row * width_ + column];
                if (cell.mark > dot.mark ||
                    (cell.mark == dot.mark && std::abs(cell.shade - from) > std::abs(dot.shades[0] - from))) {
                    dot = {{cell.shade}, cell.mark};
                }
            }
        }
    }

    [[nodiscard]] QRgb colourOf(const Dot& dot, int x, int y) const {
        return dot.mark == Mark::value && coloured() ? qRgb(dot.shades[0], dot.shades[1], dot.shades[2])
                                                     : colours_.at({dot.shades[0], dot.mark}, x, y);
    }

    /// Of every `step` rows, only the first need have been read.
    [[nodiscard]] QImage colourDots(std::size_t step) const {
        QImage image(request_.size, QImage::Format_ARGB32_Premultiplied);
        const int width = image.width();
        for (int y = 0; y < image.height(); ++y) {
            auto* line = reinterpret_cast<QRgb*>(image.scanLine(y));
            const Dot* row = &dots_[down_.dotOfPixel[y] / step * step * width_];
            for (int x = 0; x < width; ++x) {
                line[x] = colourOf(row[across_.dotOfPixel[x]], x, y);
            }
        }
        return image;
    }

    std::vector<Raster::Number> writeNumbers() {
        std::vector<Raster::Number> numbers;
        for (std::size_t index = 0; index < dots_.size() && !down_.shrinks() && !across_.shrinks(); ++index) {
            const Place place{down_.cells[index / width_], across_.cells[index % width_]};
            const std::optional<std::size_t> offset = plane_.offsetAt(place);
            if (!offset || dots_[index].mark == Mark::unwritten) {
                continue;
            }
            QStringList lines;
            for (const double value : reader_.run(*offset, plane_.channelStride, plane_.channels).values) {
                lines << shortNumber(value);
            }
            numbers.push_back({place, lines.join('\n'), qGray(colourOf(dots_[index], 0, 0)) > 130});
        }
        return numbers;
    }

    const Study& study_;
    const Plane& plane_;
    Aspect aspect_;
    const ColourMap& colours_;
    const RasterRequest& request_;
    Reader reader_;
    Shading shading_;
    Shading wrongShading_;
    Ruler down_;
    Ruler across_;
    std::size_t width_;
    std::vector<Dot> dots_;
    std::vector<Sum> sums_;
    // For each cell that is read in a row: its share of the offset and of the tile's number, and its dot.
    std::vector<std::size_t> offsets_;
    std::vector<std::size_t> tiles_;
    std::vector<std::size_t> owners_;
};

} // namespace

Raster rasterise(const Study& study, Aspect aspect, const ColourMap& colours, const RasterRequest& request,
                 const Patience& patience) {
    return Painter(study, aspect, colours, request).paint(patience);
}

} // namespace lathe::ui
