#include "space.hpp"

#include "space_part.hpp"

#include <lathe/base/units.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lathe::tuning {

struct Space::State {
    explicit State(SpaceDefinition definition) : restrictions(std::move(definition)) {
        size = {1, 1};
        for (const Parameter& parameter : restrictions.parameters()) {
            size.cartesian *= static_cast<double>(parameter.values.size());
            ranks.push_back(value_ranks(parameter));
        }
    }

    Restrictions restrictions;
    std::vector<std::vector<std::uint32_t>> ranks;
    SpaceSize size;
    std::vector<SpacePart> parts;
    std::vector<Point> points; ///< Sorted. They are the space when it has no parts.
};

std::string to_string(const SpaceSize& size) {
    return size.exact ? format_count(static_cast<std::uint64_t>(size.valid)) : fmt::format("about {:.3g}", size.valid);
}

Space::Space(SpaceDefinition definition, const SpaceLimits& limits) {
    auto state = std::make_shared<State>(std::move(definition));
    const Restrictions& restrictions = state->restrictions;
    state->parts = SpacePart::split(restrictions, limits);
    for (const SpacePart& part : state->parts) {
        state->size.valid *= part.count();
        state->size.exact = state->size.exact && part.exact() && state->size.valid < 0x1p53;
    }
    if (state->parts.empty()) {
        const auto holds = [&](const expr::Expression& it) { return restrictions.evaluate(it, it.root(), {}).truth(); };
        state->points.resize(std::ranges::all_of(restrictions.expressions(), holds) ? 1 : 0);
        state->size.valid = static_cast<double>(state->points.size());
    }
    state_ = std::move(state);
}

Space::Space(std::vector<Parameter> parameters, std::vector<Point> points) {
    auto state = std::make_shared<State>(SpaceDefinition{std::move(parameters)});
    std::ranges::sort(points);
    points.erase(std::unique(points.begin(), points.end()), points.end());
    state->size.valid = static_cast<double>(points.size());
    state->points = std::move(points);
    state_ = std::move(state);
}

const std::vector<Parameter>& Space::parameters() const {
    return state_->restrictions.parameters();
}

SpaceSize Space::size() const {
    return state_->size;
}

bool Space::contains(const Point& point) const {
    if (state_->parts.empty()) {
        return std::ranges::binary_search(state_->points, point);
    }
    return point.size() == parameters().size() &&
           std::ranges::all_of(state_->parts, [&](const SpacePart& part) { return part.contains(point); });
}

bool Space::listed() const {
    return state_->size.exact && std::ranges::all_of(state_->parts, &SpacePart::listed);
}

Point Space::at(std::uint64_t index) const {
    if (state_->parts.empty()) {
        return state_->points.at(index);
    }
    Point point(parameters().size());
    std::for_each(state_->parts.rbegin(), state_->parts.rend(), [&](const auto& part) {
        const auto count = static_cast<std::uint64_t>(part.count());
        part.set(index % count, point);
        index /= count;
    });
    return point;
}

std::optional<Point> Space::sample(Random& random) const {
    if (state_->parts.empty()) {
        return state_->points.empty() ? std::nullopt : std::optional(at(random() % state_->points.size()));
    }
    Point point(parameters().size());
    const auto set = [&](const SpacePart& part) { return part.set_random(point, random); };
    return std::ranges::all_of(state_->parts, set) ? std::optional(point) : std::nullopt;
}

std::optional<Point> Space::default_point() const {
    if (state_->parts.empty()) {
        return state_->points.empty() ? std::nullopt : std::optional(at(0));
    }
    Point point(parameters().size());
    const auto set = [&](const SpacePart& part) { return part.set_default(point); };
    return std::ranges::all_of(state_->parts, set) ? std::optional(point) : std::nullopt;
}

std::vector<Point> Space::neighbours(const Point& point) const {
    constexpr std::uint32_t reach = 16;
    std::vector<Point> found;
    Point other = point;
    for (std::size_t parameter = 0; parameter < point.size(); ++parameter) {
        const std::vector<std::uint32_t>& ranks = state_->ranks[parameter];
        const std::uint32_t own = ranks[point[parameter]];
        const std::size_t stride = 1 + ranks.size() / (4 * std::size_t{reach});
        for (std::uint32_t value = 0; value < ranks.size(); ++value) {
            const std::uint32_t distance = std::max(ranks[value], own) - std::min(ranks[value], own);
            other[parameter] = value;
            if (distance > 0 && (distance <= reach || distance % stride == 0) && contains(other)) {
                found.push_back(other);
            }
        }
        other[parameter] = point[parameter];
    }
    return found;
}

std::vector<std::uint32_t> value_ranks(const Parameter& parameter) {
    std::vector<std::uint32_t> order(parameter.values.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t index) {
        const expr::Value& value = parameter.values[index];
        return value.is_number() && !std::isnan(value.number()) ? value.number() : HUGE_VAL;
    });
    std::vector<std::uint32_t> ranks(order.size());
    for (std::uint32_t rank = 0; rank < order.size(); ++rank) {
        ranks[order[rank]] = rank;
    }
    return ranks;
}

} // namespace lathe::tuning
