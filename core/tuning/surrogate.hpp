// A Gaussian process that predicts a score for each of a set of candidates. Adding a point or a candidate updates it,
// so a search pays for a whole factorisation only when it refits.
#pragma once

#include <memory>
#include <span>
#include <vector>

namespace lathe::tuning {

/// A point's coordinates. Two points are min(1, difference²) apart in each, so that whole numbers act as categories.
using Features = std::vector<float>;

struct Prediction {
    float mean = 0;
    float deviation = 1;
};

class Surrogate {
public:
    /// `usual_weights` says how much each feature is expected to matter before there is any evidence.
    Surrogate(const std::vector<float>& usual_weights, std::size_t most_points);
    ~Surrogate();
    Surrogate(const Surrogate&) = delete;
    Surrogate& operator=(const Surrogate&) = delete;

    /// Learns how much each feature matters, and how much is noise. The scores have mean 0 and variance 1.
    /// Afterwards it holds these points and no candidates.
    void fit(const std::vector<Features>& points, std::span<const float> scores);
    void add_point(const Features& point);
    void add_candidates(const std::vector<Features>& candidates);

    /// For each candidate, given a score for each point. A point whose score is NaN only lessens the doubt near it.
    [[nodiscard]] std::vector<Prediction> predict(std::span<const float> scores) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace lathe::tuning
