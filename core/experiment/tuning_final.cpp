#include "tuning_final.hpp"

#include <algorithm>

namespace lathe {
namespace {

/// A sign test that may be looked at after every round, which an interval may not. Three gamblers bet on a loss in
/// each round. Against an equal, the chance that they ever multiply their money by 50 is at most 1 in 50.
bool keeps_losing(const std::vector<double>& ratios) {
    double wealth = 0;
    for (const double stake : {0.4, 0.8, 1.0}) {
        double own = 1.0 / 3;
        for (const double ratio : ratios) {
            own *= ratio > 1 + Final::threshold ? 1 + stake : 1 - stake;
        }
        wealth += own;
    }
    return wealth >= 50;
}

} // namespace

std::vector<std::size_t> choose_finalists(const TuningResult& result) {
    constexpr std::size_t by_time = 4;
    constexpr std::size_t by_order = 3;
    const std::vector<TuningRow>& rows = result.rows;
    const std::optional<std::size_t> fastest = result.fastest();
    if (!fastest) {
        return {};
    }
    // A disturbance only ever adds time, so a row is near if its quicker samples are.
    const auto near = [&](double factor) {
        std::vector<std::size_t> found;
        for (std::size_t row = 0; row < rows.size(); ++row) {
            if (rows[row].passed() && rows[row].time.low <= factor * rows[*fastest].time.median) {
                found.push_back(row);
            }
        }
        return found;
    };
    const auto point = [&](std::size_t row) -> const tuning::Point& { return rows[row].point; };
    std::vector<std::size_t> finalists = near(1.25);
    std::ranges::stable_sort(finalists, {}, [&](std::size_t row) { return rows[row].time.median; });
    finalists.resize(std::min(finalists.size(), by_time));
    // Among many equals, these are the same in every tuning, where the fastest are not.
    std::vector<std::size_t> first = near(1.05);
    std::ranges::sort(first, {}, point);
    first.resize(std::min(first.size(), by_order));

    finalists.insert(finalists.end(), first.begin(), first.end());
    std::ranges::sort(finalists, {}, point);
    finalists.erase(std::unique(finalists.begin(), finalists.end()), finalists.end());
    if (result.default_row && rows[*result.default_row].passed()) {
        std::erase(finalists, *result.default_row);
        finalists.insert(finalists.begin(), *result.default_row);
    }
    return finalists;
}

std::vector<std::size_t> Final::unbeaten() const {
    std::vector<std::size_t> entrants;
    for (std::size_t entrant = 0; entrant < beaten_.size(); ++entrant) {
        if (!beaten_[entrant]) {
            entrants.push_back(entrant);
        }
    }
    return entrants;
}

std::size_t Final::leader() const {
    return std::ranges::min(unbeaten(), {}, [&](std::size_t entrant) { return summarize(samples_[entrant]).median; });
}

std::vector<double> Final::ratios(std::size_t entrant, std::size_t leader) const {
    constexpr double tick_ms = 1e-6;
    std::vector<double> found(std::min(samples_[entrant].size(), samples_[leader].size()));
    for (std::size_t round = 0; round < found.size(); ++round) {
        found[round] = (samples_[entrant][round] + tick_ms) / (samples_[leader][round] + tick_ms);
    }
    return found;
}

std::vector<std::size_t> Final::next_round(double elapsed_ms) {
    constexpr std::size_t least_rounds = 8;
    constexpr std::size_t most_rounds = 100;
    constexpr double budget_ms = 1000;
    constexpr double patience_ms = 30'000;
    constexpr double suspect = 1.1;
    const bool impatient = rounds_ >= 3 && elapsed_ms > patience_ms;
    bool decided = rounds_ >= least_rounds;
    bool suspects = false;
    if (rounds_ >= samples_for_interval || impatient) {
        const std::size_t ahead = leader();
        for (const std::size_t entrant : unbeaten()) {
            const std::vector<double> rounds = ratios(entrant, ahead);
            const Timing behind = summarize(rounds);
            beaten_[entrant] = impatient ? behind.low > 1 + threshold : keeps_losing(rounds);
            decided = decided && (beaten_[entrant] || behind.high <= 1 + threshold);
            suspects = suspects || (!beaten_[entrant] && behind.median > suspect);
        }
    }
    const bool out_of_time = rounds_ >= (suspects ? 2 : 1) * least_rounds && elapsed_ms > budget_ms;
    if (decided || out_of_time || impatient || rounds_ >= most_rounds) {
        return {};
    }
    // Nobody always runs first, or always after the same other.
    std::vector<std::size_t> order = unbeaten();
    std::rotate(order.begin(), order.begin() + static_cast<std::ptrdiff_t>(rounds_ / 2 % order.size()), order.end());
    if (rounds_++ % 2 == 1) {
        std::ranges::reverse(order);
    }
    return order;
}

std::size_t Final::winner() const {
    // A tied entrant is not named if it is surely a little slower, or probably much slower.
    constexpr double surely = 1.005;
    constexpr double probably = 1.05;
    const std::vector<std::size_t> entrants = unbeaten();
    return *std::ranges::find_if(entrants, [&](std::size_t entrant) {
        const Timing behind = summarize(ratios(entrant, leader()));
        return behind.low <= surely && behind.median <= probably;
    });
}

bool Final::tied(std::size_t entrant) const {
    return !beaten_.at(entrant) && unbeaten().size() > 1;
}

} // namespace lathe
