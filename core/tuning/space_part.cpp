#include "space_part.hpp"

#include <algorithm>
#include <numeric>

namespace lathe::tuning {
namespace {

constexpr std::size_t most_codes = std::size_t{1} << 22U;
constexpr std::uint64_t estimate_steps = std::uint64_t{1} << 22U;
constexpr std::uint64_t steps_per_attempt = std::uint64_t{1} << 14U;
constexpr int attempts = 256;

} // namespace

std::vector<SpacePart> SpacePart::split(const Restrictions& restrictions, SpaceLimits limits) {
    const std::vector<Parameter>& parameters = restrictions.parameters();
    std::vector<std::vector<std::size_t>> reads;
    for (const expr::Expression& expression : restrictions.expressions()) {
        reads.push_back(restrictions.reads(expression, expression.root()));
    }
    std::vector<std::size_t> open(reads.size());
    std::iota(open.begin(), open.end(), 0);
    std::vector<bool> placed(parameters.size());
    const auto is_placed = [&](std::size_t parameter) -> bool { return placed[parameter]; };
    const auto new_combinations = [&](std::size_t restriction) {
        double product = 1;
        for (const std::size_t parameter : reads[restriction]) {
            product *= placed[parameter] ? 1 : static_cast<double>(parameters[parameter].values.size());
        }
        return product;
    };

    std::vector<SpacePart> parts;
    for (std::size_t first = 0; first < parameters.size(); ++first) {
        if (placed[first]) {
            continue;
        }
        // The restriction that can be tested soonest comes next, so that the search is pruned near its root.
        std::vector<std::size_t> order{first};
        std::vector<std::size_t> which;
        for (placed[first] = true;;) {
            auto next = open.end();
            for (auto other = open.begin(); other != open.end(); ++other) {
                const bool linked = reads[*other].empty() || std::ranges::any_of(reads[*other], is_placed);
                next =
                    linked && (next == open.end() || new_combinations(*other) < new_combinations(*next)) ? other : next;
            }
            if (next == open.end()) {
                break;
            }
            for (const std::size_t parameter : reads[*next]) {
                if (!placed[parameter]) {
                    placed[parameter] = true;
                    order.push_back(parameter);
                }
            }
            which.push_back(*next);
            open.erase(next);
        }
        parts.push_back(SpacePart(restrictions, which, std::move(order), limits));
    }
    return parts;
}

SpacePart::SpacePart(const Restrictions& restrictions, const std::vector<std::size_t>& which,
                     std::vector<std::size_t> order, SpaceLimits& limits)
    : sieve_(restrictions, which, std::move(order)) {
    double cartesian = 1;
    for (const std::size_t parameter : sieve_.order()) {
        extents_.push_back(static_cast<std::uint32_t>(restrictions.parameters()[parameter].values.size()));
        cartesian *= extents_.back();
    }
    Point point(restrictions.parameters().size());
    Sieve::Scratch scratch = sieve_.scratch();
    const auto try_listing = [&](std::uint64_t steps) {
        count_ = 0;
        listed_ = cartesian < 0x1p63;
        scratch.steps = 0;
        exact_ = list(0, 0, point, scratch, {steps, limits.stop});
        listed_ = listed_ && exact_;
        if (!listed_) {
            codes_ = std::vector<std::uint64_t>();
        }
    };
    // A long listing is begun only if it may end: each point costs a step at least.
    try_listing(std::min(limits.steps, estimate_steps));
    if (!exact_) {
        estimate(point);
        if (const double estimated = count_;
            limits.steps > estimate_steps && estimated < static_cast<double>(limits.steps)) {
            try_listing(limits.steps);
            count_ = exact_ ? count_ : std::max(count_, estimated);
        }
    }
    limits.steps -= std::min(limits.steps, scratch.steps);
    if (count_ == 0 && !scratch.first_error.empty()) {
        throw Error(ErrorCategory::input, scratch.first_error);
    }
}

bool SpacePart::list(std::size_t level, std::uint64_t code, Point& point, Sieve::Scratch& scratch,
                     const SpaceLimits& limits) {
    // A small part is finished even when an earlier one has used up the steps.
    if (scratch.steps > steps_per_attempt && (scratch.steps > limits.steps || limits.stop.stop_requested())) {
        return false;
    }
    std::uint32_t& value = point[sieve_.order()[level]];
    for (value = 0; value < extents_[level]; ++value) {
        if (!sieve_.admits(level, point, scratch)) {
            continue;
        }
        const std::uint64_t longer = code * extents_[level] + value;
        if (level + 1 == extents_.size()) {
            count_ += 1;
            listed_ = listed_ && codes_.size() < most_codes;
            if (listed_) {
                codes_.push_back(longer);
            }
        } else if (!list(level + 1, longer, point, scratch, limits)) {
            return false;
        }
    }
    return true;
}

/// Knuth's estimate: along a random path, the product of the numbers of allowed values has the count as its mean.
void SpacePart::estimate(Point& point) {
    Random random;
    Sieve::Scratch scratch = sieve_.scratch();
    double sum = 0;
    double paths = 0;
    std::vector<std::uint32_t> allowed;
    while (scratch.steps < estimate_steps) {
        double product = 1;
        for (std::size_t level = 0; level < extents_.size() && product > 0; ++level) {
            std::uint32_t& value = point[sieve_.order()[level]];
            allowed.clear();
            for (value = 0; value < extents_[level]; ++value) {
                if (sieve_.admits(level, point, scratch)) {
                    allowed.push_back(value);
                }
            }
            product *= static_cast<double>(allowed.size());
            value = allowed.empty() ? 0 : allowed[random() % allowed.size()];
            static_cast<void>(sieve_.admits(level, point, scratch));
        }
        sum += product;
        paths += 1;
    }
    count_ = std::max(count_, std::round(sum / paths));
}

bool SpacePart::contains(const Point& point) const {
    std::uint64_t code = 0;
    Sieve::Scratch scratch = listed_ ? Sieve::Scratch{} : sieve_.scratch();
    for (std::size_t level = 0; level < extents_.size(); ++level) {
        const std::uint32_t value = point[sieve_.order()[level]];
        if (value >= extents_[level] || !(listed_ || sieve_.admits(level, point, scratch))) {
            return false;
        }
        code = code * extents_[level] + value;
    }
    return !listed_ || std::ranges::binary_search(codes_, code);
}

void SpacePart::set(std::uint64_t index, Point& point) const {
    std::uint64_t code = codes_.at(index);
    for (std::size_t level = extents_.size(); level-- > 0; code /= extents_[level]) {
        point[sieve_.order()[level]] = static_cast<std::uint32_t>(code % extents_[level]);
    }
}

bool SpacePart::find(std::size_t level, Point& point, Sieve::Scratch& scratch, Random* random) const {
    if (level == extents_.size()) {
        return true;
    }
    const std::uint64_t start = random != nullptr ? (*random)() % extents_[level] : 0;
    for (std::uint64_t tried = 0; tried < extents_[level] && scratch.steps < steps_per_attempt; ++tried) {
        point[sieve_.order()[level]] = static_cast<std::uint32_t>((start + tried) % extents_[level]);
        if (sieve_.admits(level, point, scratch) && find(level + 1, point, scratch, random)) {
            return true;
        }
    }
    return false;
}

bool SpacePart::set_random(Point& point, Random& random) const {
    if (listed_) {
        if (!codes_.empty()) {
            set(random() % codes_.size(), point);
        }
        return !codes_.empty();
    }
    // Drawing until a point is allowed is uniform. Searching is not, but it also works where few points are allowed.
    for (int attempt = 0; attempt < attempts; ++attempt) {
        for (std::size_t level = 0; level < extents_.size(); ++level) {
            point[sieve_.order()[level]] = static_cast<std::uint32_t>(random() % extents_[level]);
        }
        if (contains(point)) {
            return true;
        }
    }
    for (int attempt = 0; attempt < attempts; ++attempt) {
        if (Sieve::Scratch scratch = sieve_.scratch(); find(0, point, scratch, &random)) {
            return true;
        }
    }
    return false;
}

bool SpacePart::set_default(Point& point) const {
    if (!listed_) {
        Sieve::Scratch scratch = sieve_.scratch();
        Random random;
        return find(0, point, scratch, nullptr) || set_random(point, random);
    }
    std::pair<std::ptrdiff_t, std::size_t> nearest{std::ssize(extents_) + 1, 0};
    for (std::size_t index = 0; index < codes_.size() && nearest.first > 1; ++index) {
        set(index, point);
        const auto changed = std::ranges::count_if(sieve_.order(), [&](std::size_t at) { return point[at] != 0; });
        nearest = std::min(nearest, {changed, index});
    }
    if (!codes_.empty()) {
        set(nearest.second, point);
    }
    return !codes_.empty();
}

} // namespace lathe::tuning
