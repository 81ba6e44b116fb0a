// Grows regression trees on the observations, and credits each split's gain to its parameter.
#include "importance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace lathe::tuning {
namespace {

/// Sums of the responses of some rows.
struct Tally {
    double count = 0;
    double sum = 0;

    void add(double response) {
        count += 1;
        sum += response;
    }
    /// The fall in squared error from treating these rows apart from the rest of `all`.
    [[nodiscard]] double gain(const Tally& all) const {
        const double others = all.count - count;
        if (count < 1 || others < 1) {
            return 0;
        }
        return std::pow(sum / count - (all.sum - sum) / others, 2) * count * others / all.count;
    }
};

struct Row {
    Point ranks;
    double response;
};

/// Rows whose rank in `parameter` is within [low, high] go to one side.
struct Split {
    std::size_t parameter = 0;
    std::uint32_t low = 0;
    std::uint32_t high = 0;
    double gain = 0;
};

Split best_split(std::span<const Row* const> rows, std::size_t parameter, const Tally& all) {
    std::map<std::uint32_t, Tally> by_rank;
    for (const Row* row : rows) {
        by_rank[row->ranks[parameter]].add(row->response);
    }
    Split best;
    Tally below;
    for (const auto& [rank, tally] : by_rank) {
        below = {below.count + tally.count, below.sum + tally.sum};
        for (const Split split :
             {Split{parameter, 0, rank, below.gain(all)}, Split{parameter, rank, rank, tally.gain(all)}}) {
            best = split.gain > best.gain ? split : best;
        }
    }
    return best;
}

void grow(std::span<const Row*> rows, int depth, std::vector<double>& gains, Random& random) {
    if (rows.size() < 2 || depth == 0) {
        return;
    }
    Tally all;
    std::ranges::for_each(rows, [&](const Row* row) { all.add(row->response); });
    Split best;
    // From a random parameter on, so that the first gets no credit for equal gains.
    const std::size_t first = random() % gains.size();
    for (std::size_t offset = 0; offset < gains.size(); ++offset) {
        const Split split = best_split(rows, (first + offset) % gains.size(), all);
        best = split.gain > best.gain ? split : best;
    }
    if (best.gain <= 1e-18) {
        return;
    }
    gains[best.parameter] += best.gain;
    const auto middle = std::partition(rows.begin(), rows.end(), [&](const Row* row) {
        return best.low <= row->ranks[best.parameter] && row->ranks[best.parameter] <= best.high;
    });
    grow({rows.begin(), middle}, depth - 1, gains, random);
    grow({middle, rows.end()}, depth - 1, gains, random);
}

} // namespace

std::vector<double> importance(const std::vector<Parameter>& parameters, const std::vector<Observation>& observations) {
    constexpr int trees = 16;
    constexpr int depth = 8;
    constexpr std::size_t most_rows = 2048;
    std::vector<std::vector<std::uint32_t>> ranks(parameters.size());
    std::ranges::transform(parameters, ranks.begin(), value_ranks);
    std::vector<Row> rows;
    for (const Observation& observation : observations) {
        if (observation.time > 0 && observation.time != failed) {
            Row& row = rows.emplace_back(Row{observation.point, std::log(observation.time)});
            for (std::size_t parameter = 0; parameter < ranks.size(); ++parameter) {
                row.ranks[parameter] = ranks[parameter][row.ranks[parameter]];
            }
        }
    }
    std::vector<double> gains(parameters.size());
    Random random;
    for (int tree = 0; tree < trees && !gains.empty(); ++tree) {
        std::vector<const Row*> sample(std::min(rows.size(), most_rows));
        std::ranges::generate(sample, [&] { return &rows[random() % rows.size()]; });
        grow(sample, depth, gains, random);
    }
    const double total = std::accumulate(gains.begin(), gains.end(), 0.0);
    std::ranges::for_each(gains, [&](double& gain) { gain = total > 0 ? gain / total : 0; });
    return gains;
}

} // namespace lathe::tuning
