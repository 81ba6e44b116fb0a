#include "timeline.hpp"

#include <algorithm>

namespace lathe {
namespace {

constexpr unsigned fan_bits = 3;
constexpr std::size_t fan = std::size_t{1} << fan_bits;

/// How many nodes stand over `leaves` at a height; height 0 is the leaves themselves.
std::size_t width_at(std::size_t leaves, std::size_t height) {
    return leaves == 0 ? 0 : ((leaves - 1) >> (fan_bits * height)) + 1;
}

/// Where the grain that holds `time` ends.
std::int64_t end_of_grain(std::int64_t time, std::int64_t grain) {
    return time - time % grain + std::min(grain, std::numeric_limits<std::int64_t>::max() - time);
}

bool contains(std::string_view text, std::string_view part) {
    const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; };
    return std::search(text.begin(), text.end(), part.begin(), part.end(),
                       [&](char a, char b) { return lower(a) == lower(b); }) != text.end();
}

void index_counter(Timeline::Counter& counter) {
    for (const Timeline::Point& point : counter.points) {
        counter.low = std::min(counter.low, point.value);
        counter.high = std::max(counter.high, point.value);
    }
    for (std::size_t below = counter.points.size(); below > 1; below = counter.peaks.back().size()) {
        std::vector<double> level(width_at(below, 1), counter.low);
        for (std::size_t index = 0; index < below; ++index) {
            const double value = counter.peaks.empty() ? counter.points[index].value : counter.peaks.back()[index];
            level[index / fan] = std::max(level[index / fan], value);
        }
        counter.peaks.push_back(std::move(level));
    }
}

void fold_points(const Timeline::Counter& counter, std::size_t height, std::size_t index, TimeRange range,
                 std::int64_t grain, std::vector<Timeline::Step>& steps) {
    const std::vector<Timeline::Point>& points = counter.points;
    const std::size_t after = std::min((index + 1) << (fan_bits * height), points.size());
    const std::int64_t start = points[index << (fan_bits * height)].time;
    if (start > range.end || (after < points.size() && points[after].time <= range.start)) {
        return;
    }
    const Timeline::Point& last = points[after - 1];
    if (last.time - start > grain) {
        for (std::size_t child = index * fan; child < std::min((index + 1) * fan, width_at(points.size(), height - 1));
             ++child) {
            fold_points(counter, height - 1, child, range, grain, steps);
        }
        return;
    }
    const double peak = height == 0 ? last.value : counter.peaks[height - 1][index];
    if (!steps.empty() && start < end_of_grain(steps.back().time, grain)) {
        steps.back().peak = std::max(steps.back().peak, peak);
        steps.back().value = last.value;
    } else {
        steps.push_back({start, peak, last.value});
    }
}

template <typename Element>
std::size_t bytes_of(const std::vector<Element>& elements) {
    return elements.capacity() * sizeof(Element);
}

} // namespace

/// Walks down a row's tree, but not into a node that is no longer than the grain. The nodes of a level do not overlap,
/// so each level has at most one longer node for each grain, however many events there are.
class Timeline::Folding {
public:
    Folding(const Timeline& timeline, const Row& row, TimeRange range, std::int64_t grain, const Matches* matches,
            std::vector<Piece>& pieces)
        : timeline_(timeline), row_(row), range_(range), grain_(grain), matches_(matches), pieces_(pieces) {}

    /// Visits the eight siblings from `first` on.
    void visit(std::size_t height, std::size_t first) {
        const std::size_t size = row_.last - row_.first;
        const std::size_t last = std::min(first + fan, width_at(size, height));
        if (height == 0) {
            for (std::size_t index = row_.first + first; index < row_.first + last; ++index) {
                const Event& event = timeline_.events_[index];
                if (event.time.end >= range_.start && event.time.start <= range_.end) {
                    add({event.time, event.time.length(), static_cast<EventId>(index), 1, event.kind,
                         matches_ == nullptr || matches_->holds(event)});
                }
            }
            return;
        }
        const std::size_t level = row_.levels[height - 1];
        const std::size_t reach = std::size_t{1} << (fan_bits * height);
        for (std::size_t index = first; index < last; ++index) {
            const Node& node = timeline_.nodes_[level + index];
            if (node.time.end < range_.start || node.time.start > range_.end) {
                continue;
            }
            if (node.time.length() > grain_) {
                visit(height - 1, index * fan);
            } else {
                add({node.time, std::min(static_cast<std::int64_t>(node.busy), node.time.length()),
                     static_cast<EventId>(row_.first + index * reach),
                     static_cast<std::uint32_t>(std::min(reach, size - index * reach)), node.kind,
                     matches_ == nullptr || matches_->nodes[level + index]});
            }
        }
    }

private:
    void add(const Piece& piece) {
        const bool small = piece.time.length() <= grain_;
        if (small && piece.time.start < open_until_) {
            Piece& open = pieces_.back();
            open.kind = piece.busy > heaviest_ ? piece.kind : open.kind;
            heaviest_ = std::max(heaviest_, piece.busy);
            open.time.end = piece.time.end;
            open.busy += piece.busy;
            open.count += piece.count;
            open.matches = open.matches || piece.matches;
            return;
        }
        // Grains count from the timeline's start, so panning never changes what is folded together.
        open_until_ = small ? end_of_grain(piece.time.start, grain_) : 0;
        heaviest_ = piece.busy;
        pieces_.push_back(piece);
    }

    const Timeline& timeline_;
    const Row& row_;
    TimeRange range_;
    std::int64_t grain_;
    const Matches* matches_;
    std::vector<Piece>& pieces_;
    std::int64_t open_until_ = 0; ///< Short pieces that start before it join the last one.
    std::int64_t heaviest_ = 0;
};

void Timeline::index() {
    std::size_t nodes = 0;
    for (const Row& row : rows_) {
        for (std::size_t below = row.last - row.first; below > fan; nodes += below) {
            below = width_at(below, 1);
        }
    }
    nodes_.reserve(nodes);
    for (Row& row : rows_) {
        index_row(row);
    }
    for (Counter& counter : counters_) {
        index_counter(counter);
    }
    const auto caused = [](const Event& event) { return event.cause != no_event; };
    effects_.reserve(std::count_if(events_.begin(), events_.end(), caused));
    for (const Event& event : events_) {
        if (caused(event)) {
            effects_.push_back(id_of(event));
        }
    }
    std::stable_sort(effects_.begin(), effects_.end(),
                     [this](EventId a, EventId b) { return events_[a].cause < events_[b].cause; });
}

void Timeline::index_row(Row& row) {
    const auto child_at = [&](std::size_t height, std::size_t index) {
        if (height > 0) {
            return nodes_[row.levels[height - 1] + index];
        }
        const Event& event = events_[row.first + index];
        return Node{event.time, static_cast<float>(event.time.length()), event.kind};
    };
    for (std::size_t below = row.last - row.first; below > fan; below = width_at(below, 1)) {
        const std::size_t height = row.levels.size();
        row.levels.push_back(nodes_.size());
        for (std::size_t first = 0; first < below; first += fan) {
            Node node = child_at(height, first);
            float heaviest = node.busy;
            for (std::size_t index = first + 1; index < std::min(first + fan, below); ++index) {
                const Node child = child_at(height, index);
                node.kind = child.busy > heaviest ? child.kind : node.kind;
                heaviest = std::max(heaviest, child.busy);
                node.time.end = child.time.end;
                node.busy += child.busy;
            }
            nodes_.push_back(node);
        }
    }
}

std::size_t Timeline::row_of(EventId event) const {
    return std::partition_point(rows_.begin(), rows_.end(), [&](const Row& row) { return row.last <= event; }) -
           rows_.begin();
}

std::span<const EventId> Timeline::effects(EventId event) const {
    const auto first =
        std::partition_point(effects_.begin(), effects_.end(), [&](EventId id) { return events_[id].cause < event; });
    return {first, std::partition_point(first, effects_.end(), [&](EventId id) { return events_[id].cause == event; })};
}

std::span<const Timeline::Event> Timeline::within(std::size_t row, TimeRange range) const {
    const auto end = events_.begin() + rows_[row].last;
    const auto first = std::partition_point(events_.begin() + rows_[row].first, end,
                                            [&](const Event& event) { return event.time.end < range.start; });
    return {first, std::partition_point(first, end, [&](const Event& event) { return event.time.start <= range.end; })};
}

void Timeline::fold(std::size_t row, TimeRange range, std::int64_t grain, const Matches* matches,
                    std::vector<Piece>& pieces) const {
    pieces.clear();
    Folding(*this, rows_[row], range, std::max<std::int64_t>(grain, 1), matches, pieces)
        .visit(rows_[row].levels.size(), 0);
}

void Timeline::fold_counter(std::size_t counter, TimeRange range, std::int64_t grain, std::vector<Step>& steps) const {
    steps.clear();
    fold_points(counters_[counter], counters_[counter].peaks.size(), 0, range, std::max<std::int64_t>(grain, 1), steps);
}

Timeline::Matches Timeline::search(std::string_view text) const {
    Matches matches{std::vector<bool>(kinds_.size()), std::vector<bool>(details_.size()),
                    std::vector<bool>(nodes_.size())};
    for (std::size_t index = 0; index < kinds_.size(); ++index) {
        matches.kinds[index] = contains(kinds_[index].name, text) || contains(kinds_[index].category, text);
    }
    for (std::size_t index = 0; index < details_.size(); ++index) {
        matches.details[index] = contains(details_[index], text);
    }
    for (const Row& row : rows_) {
        for (EventId event = row.first; event < row.last; ++event) {
            if (!matches.holds(events_[event])) {
                continue;
            }
            ++matches.count;
            std::size_t index = event - row.first;
            for (const std::size_t level : row.levels) {
                index /= fan;
                if (matches.nodes[level + index]) {
                    break;
                }
                matches.nodes[level + index] = true;
            }
        }
    }
    return matches;
}

/// The first match of a row at or beyond the index `from`. It leaps over nodes that hold none.
EventId Timeline::scan(const Row& row, const Matches& matches, std::int64_t from, bool forward) const {
    for (std::int64_t index = from; index >= 0 && index < std::int64_t{row.last - row.first};) {
        std::size_t height = 0;
        while (height < row.levels.size() &&
               !matches.nodes[row.levels[height] + (index >> (fan_bits * (height + 1)))]) {
            ++height;
        }
        if (height == 0 && matches.holds(events_[row.first + index])) {
            return static_cast<EventId>(row.first + index);
        }
        const std::size_t shift = fan_bits * height;
        index = forward ? ((index >> shift) + 1) << shift : ((index >> shift) << shift) - 1;
    }
    return no_event;
}

EventId Timeline::next_match(const Matches& matches, EventId from, bool forward) const {
    const auto place = [this](EventId event) { return std::pair(events_[event].time.start, event); };
    const auto precedes = [&](EventId a, EventId b) { return forward ? place(a) < place(b) : place(b) < place(a); };
    EventId best = no_event;
    for (const Row& row : rows_) {
        const std::span<const Event> events = std::span(events_).subspan(row.first, row.last - row.first);
        // Those that come before `from` or, going forward, are it.
        const auto earlier = [&](const Event& event) {
            return from == no_event ? !forward : precedes(from, id_of(event)) != forward;
        };
        const std::int64_t split = std::partition_point(events.begin(), events.end(), earlier) - events.begin();
        const EventId found = scan(row, matches, forward ? split : split - 1, forward);
        if (found != no_event && (best == no_event || precedes(found, best))) {
            best = found;
        }
    }
    return best == no_event && from != no_event ? next_match(matches, no_event, forward) : best;
}

std::size_t Timeline::memory_bytes() const {
    std::size_t bytes = bytes_of(events_) + bytes_of(nodes_) + bytes_of(effects_) + bytes_of(kinds_) +
                        bytes_of(details_) + bytes_of(queuings_) + bytes_of(lanes_) + bytes_of(rows_);
    for (const Kind& kind : kinds_) {
        bytes += kind.name.capacity() + kind.category.capacity();
    }
    for (const std::string& detail : details_) {
        bytes += detail.capacity();
    }
    for (const Counter& counter : counters_) {
        bytes += bytes_of(counter.points);
        for (const std::vector<double>& level : counter.peaks) {
            bytes += bytes_of(level);
        }
    }
    return bytes;
}

} // namespace lathe
