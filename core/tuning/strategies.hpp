// The proposers behind tuning::Strategy.
#pragma once

#include "search.hpp"

namespace lathe::tuning {

/// The default strategy's settings. They are here for the benchmark that chooses them.
struct ModelSettings {
    /// What the model learns of a time. Each spreads the fast points further apart than the slow ones.
    enum class Score : std::uint8_t { speed_squared, rank_root };
    Score score = Score::rank_root;
    double local_share = 0.3; ///< Of the proposals, those that change one parameter of a leader.
    float boldness = 2;       ///< Scales the model's doubt, and so how far it explores.
    /// By how many deviations of the scores a point should beat the best. Without it, a parameter that changes nothing
    /// draws the search along its values.
    float margin = 0.6F;
};

[[nodiscard]] std::unique_ptr<Proposer> make_model_search(const Space& space, const ModelSettings& settings = {});
[[nodiscard]] std::unique_ptr<Proposer> make_annealing(const Space& space);
[[nodiscard]] std::unique_ptr<Proposer> make_genetic(const Space& space);

/// In [0, 1). The standard's distributions differ between libraries, and a seed must not.
[[nodiscard]] inline double uniform(Random& random) {
    return static_cast<double>(random() >> 11U) * 0x1p-53;
}

/// The observations' indices, fastest first.
[[nodiscard]] std::vector<std::size_t> fastest_first(const std::vector<Observation>& observations);

} // namespace lathe::tuning
