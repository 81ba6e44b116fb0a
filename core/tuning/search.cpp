#include "search.hpp"

#include "strategies.hpp"

#include <lathe/base/error.hpp>
#include <lathe/base/suggestion.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace lathe::tuning {
namespace {

class Exhaustive final : public Proposer {
public:
    explicit Exhaustive(Space space) : space_(std::move(space)) {}

    std::optional<Point> propose(const History& history, Random& /*random*/) override {
        while (space_.listed() && static_cast<double>(next_) < space_.size().valid) {
            if (Point point = space_.at(next_++); !history.taken.contains(point)) {
                return point;
            }
        }
        return std::nullopt;
    }

private:
    Space space_;
    std::uint64_t next_ = 0;
};

std::unique_ptr<Proposer> make_proposer(const Space& space, Strategy strategy) {
    switch (strategy) {
    case Strategy::exhaustive:
        return std::make_unique<Exhaustive>(space);
    case Strategy::random:
        return nullptr;
    case Strategy::annealing:
        return make_annealing(space);
    case Strategy::genetic:
        return make_genetic(space);
    default:
        return make_model_search(space);
    }
}

} // namespace

const std::vector<std::string>& strategy_names() {
    static const std::vector<std::string> names{"auto", "exhaustive", "random", "annealing", "genetic"};
    return names;
}

Strategy parse_strategy(std::string_view name) {
    const auto found = std::ranges::find(strategy_names(), name);
    if (found == strategy_names().end()) {
        throw Error(ErrorCategory::input,
                    fmt::format("there is no strategy '{}'{}", name, suggestion(name, strategy_names())));
    }
    return static_cast<Strategy>(found - strategy_names().begin());
}

std::uint64_t planned_evaluations(const SearchOptions& options, const SpaceSize& size) {
    constexpr std::uint64_t small_space = 1000;
    constexpr std::uint64_t usual_budget = 200;
    const std::uint64_t all = size.exact ? static_cast<std::uint64_t>(size.valid) : std::uint64_t{1} << 53U;
    if (options.budget > 0) {
        return std::min(options.budget, all);
    }
    return all <= small_space || options.strategy == Strategy::exhaustive ? all : usual_budget;
}

std::vector<std::size_t> fastest_first(const std::vector<Observation>& observations) {
    std::vector<std::size_t> order(observations.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t index) { return observations[index].time; });
    return order;
}

Search::Search(const Space& space, const SearchOptions& options)
    : Search(space, options, make_proposer(space, options.strategy)) {}

Search::Search(Space space, const SearchOptions& options, std::unique_ptr<Proposer> proposer)
    : space_(std::move(space)), random_(options.seed), history_{.planned = planned_evaluations(options, space_.size())},
      proposer_(std::move(proposer)) {}

std::optional<Point> Search::any_free_point() {
    // After a resume the first draws are the stored points again, so there must be more draws than those.
    for (std::size_t draws = 64 + 2 * history_.taken.size(); draws > 0; --draws) {
        if (std::optional<Point> point = space_.sample(random_); !point || !history_.taken.contains(*point)) {
            return point;
        }
    }
    return Exhaustive(space_).propose(history_, random_);
}

std::optional<Point> Search::propose() {
    if (history_.taken.size() >= history_.planned) {
        return std::nullopt;
    }
    std::optional<Point> point = proposer_ ? proposer_->propose(history_, random_) : std::nullopt;
    point = point ? point : any_free_point();
    if (point) {
        claim(*point);
    }
    return point;
}

void Search::claim(const Point& point) {
    if (history_.taken.insert(point).second) {
        history_.pending.push_back(point);
    }
}

void Search::tell(const Point& point, double time) {
    if (std::erase(history_.pending, point) > 0 || history_.taken.insert(point).second) {
        history_.observations.push_back({point, failed});
        if (time >= 0) {
            history_.observations.back().time = time;
        }
    }
}

std::vector<Observation> search(const Space& space, const SearchOptions& options,
                                const std::function<double(const Point&)>& evaluate) {
    Search state(space, options);
    while (const std::optional<Point> point = state.propose()) {
        state.tell(*point, evaluate(*point));
    }
    return state.history().observations;
}

} // namespace lathe::tuning
