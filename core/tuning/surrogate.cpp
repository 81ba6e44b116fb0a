#include "surrogate.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>

#include <cmath>

namespace lathe::tuning {
namespace {

using Eigen::ArrayXf;
using Eigen::Index;
using Eigen::MatrixXf;
using Eigen::VectorXf;

/// Keeps the factorisation sound in single precision.
constexpr float least_noise = 1e-3F;

/// From each row of `points` to one point, in one feature.
template <typename Column>
auto apart(const Column& column, float value) {
    return (column.array() - value).square().min(1.0F);
}

/// Matérn 3/2, of sqrt(3) times the distance.
ArrayXf matern(const ArrayXf& reach) {
    return (1 + reach) * (-reach).exp();
}

} // namespace

struct Surrogate::State {
    ArrayXf usual;      ///< The logarithms of each feature's weight, and last of the noise.
    ArrayXf logarithms; ///< The same, as fitted.
    ArrayXf weights;
    Index count = 0;     ///< Of points.
    MatrixXf points;     ///< One a row.
    MatrixXf factor;     ///< L, where L Lᵀ is the points' covariance.
    Index pool = 0;      ///< The number of candidates.
    MatrixXf candidates; ///< One a row.
    MatrixXf projected;  ///< Each candidate's covariances with the points, times L⁻ᵀ.
    ArrayXf explained;   ///< The squared lengths of those rows.

    [[nodiscard]] Index features() const { return points.cols(); }
    [[nodiscard]] float noise() const { return least_noise + weights[features()]; }

    /// From `rows` rows of `from`, starting at `first`, to one of the points.
    [[nodiscard]] ArrayXf reach(const MatrixXf& from, Index first, Index rows, Index point) const {
        ArrayXf sum = ArrayXf::Zero(rows);
        for (Index feature = 0; feature < features(); ++feature) {
            sum += weights[feature] * apart(from.col(feature).segment(first, rows), points(point, feature));
        }
        return (3 * sum).sqrt();
    }

    /// Of the logarithm of the posterior, with the signal's variance at its most likely value.
    [[nodiscard]] ArrayXf gradient(const VectorXf& scores) const {
        MatrixXf covariance(count, count);
        MatrixXf slope(count, count); // Of the covariance, by the squared distance.
        for (Index point = 0; point < count; ++point) {
            const ArrayXf distance = reach(points, point, count - point, point);
            slope.col(point).tail(count - point) = -1.5F * (-distance).exp();
            covariance.col(point).tail(count - point) = matern(distance);
            covariance(point, point) += noise();
        }
        MatrixXf inverse = MatrixXf::Identity(count, count);
        covariance.llt().solveInPlace(inverse);
        const VectorXf alpha = inverse * scores;
        const float variance = std::max(alpha.dot(scores) / static_cast<float>(count), 1e-6F);

        ArrayXf result = usual - logarithms; // Each logarithm has a normal prior of variance 1.
        for (Index point = 0; point < count; ++point) {
            const Index rest = count - point;
            const ArrayXf pull = alpha.tail(rest) * (alpha[point] / variance) - inverse.col(point).tail(rest);
            result[features()] += pull[0] * weights[features()] / 2;
            const ArrayXf sloped = pull * slope.col(point).tail(rest).array();
            for (Index feature = 0; feature < features(); ++feature) {
                const auto column = points.col(feature).segment(point, rest);
                result[feature] += weights[feature] * (sloped * apart(column, points(point, feature))).sum();
            }
        }
        return result;
    }

    /// Extends the factor and the projections by the point in row `point`.
    void absorb(Index point) {
        VectorXf row = matern(reach(points, 0, point, point));
        for (Index solved = 0; solved < point; ++solved) {
            const Index left = point - solved - 1;
            row(solved) /= factor(solved, solved);
            row.tail(left) -= row(solved) * factor.col(solved).segment(solved + 1, left);
        }
        factor.row(point).head(point) = row;
        factor(point, point) = std::sqrt(std::max(1 + noise() - row.squaredNorm(), least_noise));
        const VectorXf known = projected.topLeftCorner(pool, point) * row;
        const ArrayXf added = (matern(reach(candidates, 0, pool, point)) - known.array()) / factor(point, point);
        projected.col(point).head(pool) = added;
        explained.head(pool) += added.square();
    }
};

Surrogate::Surrogate(const std::vector<float>& usual_weights, std::size_t most_points)
    : state_(std::make_unique<State>()) {
    constexpr float usual_noise = 0.01F;
    State& state = *state_;
    const auto features = static_cast<Index>(usual_weights.size());
    const auto most = static_cast<Index>(most_points);
    state.weights = ArrayXf::Constant(features + 1, usual_noise);
    std::copy(usual_weights.begin(), usual_weights.end(), state.weights.data());
    state.usual = state.logarithms = state.weights.log();
    state.points.resize(most, features);
    state.factor.resize(most, most);
    state.candidates.resize(0, features);
    state.projected.resize(0, most);
}

Surrogate::~Surrogate() = default;

void Surrogate::fit(const std::vector<Features>& points, std::span<const float> scores) {
    State& state = *state_;
    state.pool = 0;
    state.count = 0;
    for (const Features& point : points) {
        state.points.row(state.count++) = VectorXf::Map(point.data(), state.features());
    }
    // Resilient propagation needs only signs, so no scale has to be right. It starts from the last fit.
    constexpr int rounds = 8;
    ArrayXf steps = ArrayXf::Constant(state.usual.size(), 0.3F);
    ArrayXf previous = ArrayXf::Zero(state.usual.size());
    for (int round = 0; round < rounds; ++round) {
        const ArrayXf gradient = state.gradient(VectorXf::Map(scores.data(), state.count));
        for (Index at = 0; at < steps.size(); ++at) {
            steps[at] *= gradient[at] * previous[at] < 0 ? 0.5F : 1.1F;
            state.logarithms[at] += gradient[at] > 0 ? steps[at] : -steps[at];
        }
        state.weights = state.logarithms.exp();
        previous = gradient;
    }
    for (Index point = 0; point < state.count; ++point) {
        state.absorb(point);
    }
}

void Surrogate::add_point(const Features& point) {
    state_->points.row(state_->count) = VectorXf::Map(point.data(), state_->features());
    state_->absorb(state_->count++);
}

void Surrogate::add_candidates(const std::vector<Features>& candidates) {
    State& state = *state_;
    const Index first = state.pool;
    const auto added = static_cast<Index>(candidates.size());
    if (const Index room = (first + added) * 3 / 2; first + added > state.candidates.rows()) {
        state.candidates.conservativeResize(room, Eigen::NoChange);
        state.projected.conservativeResize(room, Eigen::NoChange);
        state.explained.conservativeResize(room);
    }
    for (const Features& candidate : candidates) {
        state.candidates.row(state.pool++) = VectorXf::Map(candidate.data(), state.features());
    }
    auto block = state.projected.block(first, 0, added, state.count);
    for (Index point = 0; point < state.count; ++point) {
        block.col(point) = matern(state.reach(state.candidates, first, added, point));
    }
    const auto factor = state.factor.topLeftCorner(state.count, state.count);
    factor.transpose().triangularView<Eigen::Upper>().solveInPlace<Eigen::OnTheRight>(block);
    state.explained.segment(first, added).setZero();
    for (Index point = 0; point < state.count; ++point) {
        state.explained.segment(first, added) += block.col(point).array().square();
    }
}

std::vector<Prediction> Surrogate::predict(std::span<const float> scores) const {
    const State& state = *state_;
    VectorXf surprises = VectorXf::Zero(state.count);
    float known = 0;
    for (Index point = 0; point < state.count; ++point) {
        if (!std::isnan(scores[point])) {
            const float expected = state.factor.row(point).head(point).dot(surprises.head(point));
            surprises[point] = (scores[point] - expected) / state.factor(point, point);
            known += 1;
        }
    }
    const float variance = std::max(surprises.squaredNorm() / known, 1e-6F);
    const VectorXf means = state.projected.topLeftCorner(state.pool, state.count) * surprises;
    std::vector<Prediction> predictions(state.pool);
    for (Index at = 0; at < state.pool; ++at) {
        predictions[at] = {means[at], std::sqrt(variance * std::max(1 - state.explained[at], 1e-6F))};
    }
    return predictions;
}

} // namespace lathe::tuning
