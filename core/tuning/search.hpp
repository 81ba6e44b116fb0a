// Strategies that choose which configuration to measure next. They know no device: they are told times.
#pragma once

#include "space.hpp"

#include <functional>
#include <limits>
#include <set>

namespace lathe::tuning {

enum class Strategy : std::uint8_t { automatic, exhaustive, random, annealing, genetic };

/// "auto", "exhaustive", "random", "annealing", "genetic", in the order of the enumeration.
[[nodiscard]] const std::vector<std::string>& strategy_names();
/// Throws an input Error that suggests the nearest name.
[[nodiscard]] Strategy parse_strategy(std::string_view name);

/// The time of a configuration that failed.
inline constexpr double failed = std::numeric_limits<double>::infinity();

struct Observation {
    Point point;
    double time = failed;
};

struct SearchOptions {
    Strategy strategy = Strategy::automatic;
    /// Distinct configurations, failed ones included. 0 means all of a space of up to 1,000 and 200 of a larger one,
    /// or all of any space for `exhaustive`.
    std::uint64_t budget = 0;
    std::uint64_t seed = 0;
};

/// How many configurations a search will measure.
[[nodiscard]] std::uint64_t planned_evaluations(const SearchOptions& options, const SpaceSize& size);

/// What a strategy sees.
struct History {
    std::vector<Observation> observations;
    std::vector<Point> pending; ///< Proposed, and not yet told.
    std::set<Point> taken;      ///< Both of those.
    std::uint64_t planned = 0;
};

class Proposer {
public:
    virtual ~Proposer() = default;
    /// A point of the space that is not taken. With nothing, a random one is used.
    [[nodiscard]] virtual std::optional<Point> propose(const History& history, Random& random) = 0;
};

/// Never proposes a point twice. Several proposals may be open at once, so that they can be compiled ahead.
class Search {
public:
    Search(const Space& space, const SearchOptions& options);
    Search(Space space, const SearchOptions& options, std::unique_ptr<Proposer> proposer);

    /// Nothing once the budget or the space is used up.
    [[nodiscard]] std::optional<Point> propose();
    /// Makes a point of the caller's choice pending, such as the default.
    void claim(const Point& point);
    /// Also for a point that was not proposed, such as a stored one. It counts towards the budget.
    void tell(const Point& point, double time);

    [[nodiscard]] const History& history() const { return history_; }

private:
    [[nodiscard]] std::optional<Point> any_free_point();

    Space space_;
    Random random_;
    History history_;
    std::unique_ptr<Proposer> proposer_;
};

/// Runs a search to its end, one point at a time.
[[nodiscard]] std::vector<Observation> search(const Space& space, const SearchOptions& options,
                                              const std::function<double(const Point&)>& evaluate);

} // namespace lathe::tuning
