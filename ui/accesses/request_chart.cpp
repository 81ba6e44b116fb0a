#include "request_chart.hpp"

#include "../state/strings.hpp"

#include <lathe/base/units.hpp>
#include <lathe/inspection/wording.hpp>

#include <map>
#include <set>

namespace lathe::ui {
namespace {

constexpr std::uint32_t rowBytes = 128; ///< A cache line, and also one word of every bank.
constexpr std::uint32_t sectorBytes = 32;
constexpr std::uint32_t bankBytes = 4;

/// The lanes from `first` that ask for each address.
std::map<std::uint64_t, std::vector<int>> lanesByAddress(const Request& request, std::uint32_t first,
                                                         std::uint32_t count) {
    std::map<std::uint64_t, std::vector<int>> found;
    for (std::uint32_t lane = first; lane < first + count; ++lane) {
        if ((request.lanes >> lane & 1U) != 0) {
            found[request.addresses[lane]].push_back(static_cast<int>(lane));
        }
    }
    return found;
}

} // namespace

RequestChart::RequestChart(MemoryLayout memory, const Request& request, std::uint32_t bytes)
    : memory_(std::move(memory)), bytes_(piece_bytes(bytes)),
      cost_(shared() ? shared_cost(request, bytes_) : global_cost(request, bytes_)) {
    if (shared()) {
        placeInPasses(request);
    } else {
        placeInLines(request);
    }
}

void RequestChart::placeInLines(const Request& request) {
    for (const auto& entry : lanesByAddress(request, 0, warp_lanes)) {
        const std::uint64_t start = entry.first / rowBytes * rowBytes;
        if (pieces_.empty() || pieces_.back().address < start) {
            rows_ << toQt(format_element(memory_, memory_.element_at(static_cast<std::int64_t>(start))));
        }
        pieces_.push_back({entry.first, static_cast<std::size_t>(rows_.size() - 1), entry.second});
    }
}

void RequestChart::placeInPasses(const Request& request) {
    const std::uint32_t word = std::max(bytes_, bankBytes);
    const std::uint32_t together = rowBytes / word;
    for (std::uint32_t first = 0; first < warp_lanes; first += together) {
        const auto earlier = static_cast<std::size_t>(rows_.size());
        std::map<std::uint64_t, std::set<std::uint64_t>> wordsOfBank;
        for (const auto& entry : lanesByAddress(request, first, together)) {
            std::set<std::uint64_t>& words = wordsOfBank[entry.first / word % together];
            words.insert(entry.first / word);
            pieces_.push_back({entry.first, earlier + words.size() - 1, entry.second, words.size() > 1});
            if (pieces_.back().row == static_cast<std::size_t>(rows_.size())) {
                rows_ << Tr::tr("pass %1").arg(rows_.size() + 1);
            }
        }
    }
}

QString RequestChart::headline() const {
    const QString cost = toQt(format_cost({.space = memory_.space, .requests = 1, .cost = cost_.cost}));
    if (cost_.cost == cost_.ideal) {
        return Tr::tr("%1, the fewest possible").arg(cost);
    }
    return shared() ? Tr::tr("%1, where %2 would do: a %3-way bank conflict")
                          .arg(cost)
                          .arg(cost_.ideal)
                          .arg(cost_.worst_ways)
                    : Tr::tr("%1, where %2 would do").arg(cost).arg(cost_.ideal);
}

QString RequestChart::describe(std::size_t item) const {
    const Piece& piece = pieces_.at(item);
    QStringList lanes;
    for (const int lane : piece.lanes) {
        lanes << QString::number(lane);
    }
    const std::uint64_t within = piece.address % rowBytes;
    return Tr::tr("%1, in %2\n%3 %4")
        .arg(toQt(format_element(memory_, memory_.element_at(static_cast<std::int64_t>(piece.address)))),
             shared() ? Tr::tr("bank %1").arg(within / bankBytes) : Tr::tr("sector %1").arg(within / sectorBytes),
             lanes.size() == 1 ? Tr::tr("Lane") : Tr::tr("Lanes"), lanes.join(", "));
}

void RequestChart::drawColumns(Canvas& canvas, const QRectF& head) const {
    const std::uint32_t count = rowBytes / (shared() ? bankBytes : sectorBytes);
    const double width = head.width() / count;
    for (std::uint32_t column = 0; column < count; column += width < 18 ? 2 : 1) {
        canvas.write({head.left() + column * width - 4, head.top(), width + 8, head.height()}, Qt::AlignHCenter,
                     QString(shared() ? "%1" : Tr::tr("sector %1")).arg(column), canvas.ink(Tone::muted));
    }
}

void RequestChart::draw(Canvas& canvas, const QRectF& area) const {
    const QRectF title(area.left() + 6, area.top() + 2, area.width() - 12, 22);
    canvas.write(title, Qt::AlignLeft, headline(), canvas.ink(cost_.cost == cost_.ideal ? Tone::good : Tone::warning),
                 Canvas::Face::strong);
    canvas.write(title.translated(0, 19), Qt::AlignLeft,
                 shared()
                     ? Tr::tr("A bank serves one word in a pass. Each box is a word, with the lane that wants it.")
                     : Tr::tr("A row is a cache line. A sector moves whole, even if a lane wants only part of it."),
                 canvas.ink(Tone::muted));

    const double labels = Canvas::widthOf(rows_.empty() ? QString() : rows_.back()) + 20;
    const QRectF grid = area.adjusted(labels, 68, -6, -4);
    const double height = std::min(26.0, grid.height() / static_cast<double>(std::max<qsizetype>(rows_.size(), 1)));
    const auto boxOf = [&](std::size_t row, std::uint64_t address, std::uint32_t length) {
        const double byte = grid.width() / rowBytes;
        return QRectF(grid.left() + static_cast<double>(address % rowBytes) * byte,
                      grid.top() + static_cast<double>(row) * height, length * byte - 1, height - 1);
    };
    canvas.write({area.left(), grid.top() - 18, labels - 8, 18}, Qt::AlignRight, shared() ? Tr::tr("bank") : "",
                 canvas.ink(Tone::muted));
    drawColumns(canvas, {grid.left(), grid.top() - 18, grid.width(), 18});
    const std::uint32_t unit = shared() ? bankBytes : sectorBytes;
    const auto labelled = static_cast<std::size_t>(std::ceil(14 / std::max(height, 1.0)));
    for (std::size_t row = 0; row < static_cast<std::size_t>(rows_.size()); ++row) {
        for (std::uint32_t offset = 0; offset < rowBytes; offset += unit) {
            canvas.box(boxOf(row, offset, unit), canvas.ink(Tone::border, 0.6F));
        }
        if (row % labelled == 0) {
            canvas.write({area.left(), boxOf(row, 0, unit).center().y() - 8, labels - 8, 16}, Qt::AlignRight,
                         rows_[static_cast<qsizetype>(row)], canvas.ink(Tone::muted));
        }
    }
    std::set<std::uint64_t> moved;
    for (const Piece& piece : pieces_) {
        if (!shared() && moved.insert(piece.address / sectorBytes).second) {
            canvas.box(boxOf(piece.row, piece.address / sectorBytes * sectorBytes, sectorBytes),
                       canvas.ink(Tone::warning, 0.4F));
        }
    }
    for (std::size_t item = 0; item < pieces_.size(); ++item) {
        const Piece& piece = pieces_[item];
        const QRectF box = boxOf(piece.row, piece.address, bytes_);
        canvas.box(box, canvas.ink(piece.delayed ? Tone::warning : Tone::accent));
        const QString lane = piece.lanes.size() == 1 ? QString::number(piece.lanes.front()) : "•";
        if (height >= 12 && Canvas::widthOf(lane) <= box.width() + 1) {
            canvas.write(box.adjusted(-2, 0, 2, 0), Qt::AlignHCenter, lane, canvas.ink(Tone::onAccent));
        }
        canvas.mark(item, {}, box);
    }
}

} // namespace lathe::ui
