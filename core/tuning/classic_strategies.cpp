// Simulated annealing and a genetic algorithm. Both learn from the history alone, so they resume from stored rows and
// allow open proposals.
#include "strategies.hpp"

#include <algorithm>
#include <cmath>

namespace lathe::tuning {
namespace {

std::optional<Point> free_neighbour(const Space& space, const Point& point, const History& history, Random& random) {
    std::vector<Point> free = space.neighbours(point);
    std::erase_if(free, [&](const Point& other) { return history.taken.contains(other); });
    return free.empty() ? std::nullopt : std::optional(free[random() % free.size()]);
}

class Annealing final : public Proposer {
public:
    explicit Annealing(Space space) : space_(std::move(space)) {}

    std::optional<Point> propose(const History& history, Random& random) override {
        // At first a step that is a third slower is often taken, and at the end hardly one that is 1% slower.
        constexpr double hottest = 0.3;
        constexpr double coldest = 0.005;
        constexpr std::uint64_t longest_cooling = 500;
        const std::uint64_t period = std::min(history.planned, longest_cooling);
        for (; seen_ < history.observations.size(); ++seen_) {
            const Observation& next = history.observations[seen_];
            const double progress = static_cast<double>(seen_ % period) / static_cast<double>(period);
            const double temperature = hottest * std::pow(coldest / hottest, progress);
            if (next.time != failed && uniform(random) < std::pow(current_.time / next.time, 1 / temperature)) {
                current_ = next;
            }
        }
        std::optional<Point> next =
            current_.time == failed ? std::nullopt : free_neighbour(space_, current_.point, history, random);
        if (!next) {
            current_ = {}; // Starts again from a random point.
        }
        return next;
    }

private:
    Space space_;
    Observation current_;
    std::size_t seen_ = 0;
};

/// Steady state: the population is always the fastest points so far.
class Genetic final : public Proposer {
public:
    explicit Genetic(Space space) : space_(std::move(space)) {}

    std::optional<Point> propose(const History& history, Random& random) override {
        constexpr int attempts = 20;
        constexpr double mutation_chance = 0.3;
        const std::size_t population = std::clamp<std::size_t>(history.planned / 8, 4, 24);
        if (history.observations.size() < population) {
            return std::nullopt;
        }
        const std::vector<std::size_t> order = fastest_first(history.observations);
        const auto parent = [&]() -> const Point& {
            const std::size_t first = random() % population;
            return history.observations[order[std::min<std::size_t>(first, random() % population)]].point;
        };
        for (int attempt = 0; attempt < attempts; ++attempt) {
            Point child = parent();
            const Point& other = parent();
            for (std::size_t gene = 0; gene < child.size(); ++gene) {
                child[gene] = random() % 2 == 0 ? child[gene] : other[gene];
            }
            if (space_.contains(child) && !history.taken.contains(child) && uniform(random) >= mutation_chance) {
                return child;
            }
            if (std::optional<Point> mutant = free_neighbour(space_, child, history, random)) {
                return mutant;
            }
        }
        return std::nullopt;
    }

private:
    Space space_;
};

} // namespace

std::unique_ptr<Proposer> make_annealing(const Space& space) {
    return std::make_unique<Annealing>(space);
}

std::unique_ptr<Proposer> make_genetic(const Space& space) {
    return std::make_unique<Genetic>(space);
}

} // namespace lathe::tuning
