// The default strategy: a surrogate model picks the point with the greatest expected improvement, in turn from the
// whole space and from the neighbours of the leaders.
#include "strategies.hpp"
#include "surrogate.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

namespace lathe::tuning {
namespace {

constexpr std::size_t most_points = 320; ///< Past this many, the model holds the fastest and a sample of the rest.
constexpr std::size_t most_pending = 64;
constexpr std::size_t random_start = 10; ///< Points drawn before there is a model.
constexpr std::size_t leaders = 5;       ///< Their neighbours are always among the candidates.
constexpr std::size_t drawn = 1500;      ///< Candidates from the whole space, drawn anew at each fit.

/// One coordinate of a point for the model, by the value of one parameter.
struct Feature {
    std::size_t parameter;
    std::vector<float> by_value;
    float usual_weight;
};

/// A value's place among its parameter's values; whether it is that very value; and whether it is a power of two,
/// which hardware favours whatever the parameter means.
std::vector<Feature> features_of(const std::vector<Parameter>& parameters) {
    std::vector<Feature> features;
    const auto varied = std::ranges::count_if(parameters, [](const Parameter& it) { return it.values.size() > 1; });
    const float unit = 2 / static_cast<float>(varied);
    for (std::size_t index = 0; index < parameters.size(); ++index) {
        const std::vector<expr::Value>& values = parameters[index].values;
        const std::vector<std::uint32_t> ranks = value_ranks(parameters[index]);
        const auto add = [&](double weight, const auto& coordinate) {
            Feature feature{index, {}, unit * static_cast<float>(weight)};
            for (std::size_t value = 0; value < values.size(); ++value) {
                feature.by_value.push_back(static_cast<float>(coordinate(value)));
            }
            if (std::ranges::min(feature.by_value) < std::ranges::max(feature.by_value)) {
                features.push_back(std::move(feature));
            }
        };
        const bool ordered = values.size() > 2 && std::ranges::all_of(values, &expr::Value::is_number);
        add(ordered ? 0.1 : 0.3, [&](std::size_t value) { return ranks[value]; });
        if (!ordered) {
            continue;
        }
        const auto [least, most] = std::ranges::minmax(values, {}, &expr::Value::number);
        const double low = least.number();
        const double high = most.number();
        add(1, [&](std::size_t value) {
            return low > 0 && low < high && std::isfinite(high)
                       ? std::log(values[value].number() / low) / std::log(high / low)
                       : ranks[value] / static_cast<double>(values.size() - 1);
        });
        add(0.1, [&](std::size_t value) {
            return low > 0 && values[value].is_integer() &&
                   std::has_single_bit(static_cast<std::uint64_t>(values[value].integer()));
        });
    }
    return features;
}

std::vector<float> usual_weights(const std::vector<Feature>& features) {
    std::vector<float> weights(features.size());
    std::ranges::transform(features, weights.begin(), &Feature::usual_weight);
    return weights;
}

/// Higher is better; mean 0 and variance 1. Equal times score alike. A failure has no score: it is NaN.
std::vector<float> scores_of(const std::vector<Observation>& seen, std::vector<std::size_t> order,
                             ModelSettings::Score kind) {
    std::erase_if(order, [&](std::size_t index) { return seen[index].time == failed; });
    std::vector<float> scores(order.size());
    const auto count = static_cast<float>(order.size());
    const double best = seen[order[0]].time;
    double score = 0;
    for (std::size_t place = 0; place < order.size(); ++place) {
        const double time = seen[order[place]].time;
        const double share = (static_cast<double>(place) + 0.5) / count;
        if (place == 0 || time > seen[order[place - 1]].time) {
            score =
                kind == ModelSettings::Score::rank_root ? -std::sqrt(share) : std::pow(place == 0 ? 1 : best / time, 2);
        }
        scores[place] = static_cast<float>(score);
    }
    const float mean = std::accumulate(scores.begin(), scores.end(), 0.0F) / count;
    std::ranges::for_each(scores, [&](float& value) { value -= mean; });
    const float deviation = std::sqrt(std::inner_product(scores.begin(), scores.end(), scores.begin(), 0.0F) / count);
    std::vector<float> by_observation(seen.size(), NAN);
    for (std::size_t place = 0; place < order.size(); ++place) {
        by_observation[order[place]] = deviation > 1e-4F ? scores[place] / deviation : 0;
    }
    return by_observation;
}

float expected_improvement(Prediction prediction, float best) {
    const float z = (prediction.mean - best) / prediction.deviation;
    if (z < -4) {
        return prediction.deviation * 1e-6F / (z * z);
    }
    const float density = std::exp(-z * z / 2) * std::numbers::inv_sqrtpi_v<float> / std::numbers::sqrt2_v<float>;
    return prediction.deviation * (density + z * std::erfc(-z / std::numbers::sqrt2_v<float>) / 2);
}

class ModelSearch final : public Proposer {
public:
    ModelSearch(Space space, const ModelSettings& settings)
        : space_(std::move(space)), settings_(settings), features_(features_of(space_.parameters())),
          model_(usual_weights(features_), most_points + most_pending) {}

    std::optional<Point> propose(const History& history, Random& random) override {
        const std::vector<Observation>& seen = history.observations;
        const std::vector<std::size_t> order = fastest_first(seen);
        if (seen.size() < 2 || seen[order[1]].time == failed || features_.empty() ||
            history.taken.size() < std::min<std::uint64_t>(random_start, history.planned / 3)) {
            return std::nullopt;
        }
        const std::vector<float> scores = scores_of(seen, order, settings_.score);
        if (seen.size() >= next_fit_ || points_.size() >= most_points) {
            refit(history, order, scores, random);
        }
        follow(history);
        for (std::size_t place = 0; place < std::min(order.size(), leaders); ++place) {
            static_cast<void>(neighbours_of(seen[order[place]].point, history));
        }

        std::vector<std::size_t> choice;
        local_turn_ += settings_.local_share;
        if (local_turn_ >= 1) {
            local_turn_ -= 1;
            for (std::size_t place = 0; choice.empty() && place < std::min<std::size_t>(order.size(), 20); ++place) {
                choice = neighbours_of(seen[order[place]].point, history);
                std::erase_if(choice, [&](std::size_t candidate) { return !candidates_[candidate].free; });
            }
        }
        if (choice.empty()) {
            choice.resize(candidates_.size());
            std::iota(choice.begin(), choice.end(), 0);
        }

        std::vector<float> known;
        for (const std::size_t observation : observation_of_point_) {
            known.push_back(observation < scores.size() ? scores[observation] : NAN);
        }
        const std::vector<Prediction> predictions = model_.predict(known);
        const std::vector<float> chances = chances_of_running(seen);
        const Candidate* best = nullptr;
        float greatest = 0;
        for (const std::size_t at : choice) {
            const Prediction bold{predictions[at].mean, settings_.boldness * predictions[at].deviation};
            const float gain = candidates_[at].free
                                   ? chances[at] * expected_improvement(bold, scores[order[0]] + settings_.margin)
                                   : 0;
            best = gain > greatest ? &candidates_[at] : best;
            greatest = std::max(greatest, gain);
        }
        if (best == nullptr || history.taken.contains(*best->point)) {
            next_fit_ = 0;
            return std::nullopt;
        }
        return *best->point;
    }

private:
    struct Candidate {
        const Point* point;
        bool free = true;
    };

    [[nodiscard]] Features encode(const Point& point) const {
        Features coordinates;
        coordinates.reserve(features_.size());
        for (const Feature& feature : features_) {
            coordinates.push_back(feature.by_value[point[feature.parameter]]);
        }
        return coordinates;
    }

    /// For each candidate. Failures are learnt apart from times: the fastest points often lie right beside them.
    [[nodiscard]] std::vector<float> chances_of_running(const std::vector<Observation>& seen) const {
        std::vector<float> chances(candidates_.size(), 1);
        const auto failures = std::ranges::count(seen, failed, &Observation::time);
        if (failures == 0) {
            return chances;
        }
        const float usual = 1 - static_cast<float>(failures) / static_cast<float>(seen.size());
        std::vector<float> ran;
        for (const std::size_t observation : observation_of_point_) {
            ran.push_back(observation >= seen.size() ? NAN : seen[observation].time == failed ? -usual : 1 - usual);
        }
        std::ranges::transform(model_.predict(ran), chances.begin(), [&](const Prediction& prediction) {
            return std::clamp(usual + prediction.mean, 0.1F, 1.0F);
        });
        return chances;
    }

    void refit(const History& history, std::vector<std::size_t> kept, const std::vector<float>& scores,
               Random& random) {
        const std::vector<Observation>& seen = history.observations;
        constexpr std::size_t most_kept = most_points * 3 / 4;
        for (std::size_t place = most_kept / 2; kept.size() > most_kept && place < most_kept; ++place) {
            std::swap(kept[place], kept[place + random() % (kept.size() - place)]);
        }
        kept.resize(std::min(kept.size(), most_kept));
        std::stable_partition(kept.begin(), kept.end(), [&](std::size_t index) { return seen[index].time != failed; });
        points_.clear();
        std::vector<Features> coordinates;
        std::vector<float> known;
        for (const std::size_t observation : kept) {
            points_.emplace(seen[observation].point, points_.size());
            if (seen[observation].time != failed) {
                coordinates.push_back(encode(seen[observation].point));
                known.push_back(scores[observation]);
            }
        }
        model_.fit(coordinates, known);
        for (std::size_t place = known.size(); place < kept.size(); ++place) {
            model_.add_point(encode(seen[kept[place]].point));
        }
        observation_of_point_ = std::move(kept);
        followed_ = seen.size();
        next_fit_ = seen.size() + std::max<std::size_t>(2, seen.size() / 4);

        candidates_.clear();
        places_.clear();
        neighbours_.clear();
        const bool whole = space_.listed() && space_.size().valid <= drawn;
        std::vector<Point> pool;
        for (std::size_t draw = 0; draw < (whole ? static_cast<std::size_t>(space_.size().valid) : drawn); ++draw) {
            std::optional<Point> point = whole ? space_.at(draw) : space_.sample(random);
            if (!point) {
                break;
            }
            pool.push_back(std::move(*point));
        }
        static_cast<void>(enlist(std::move(pool), history));
    }

    /// Gives the model what has been proposed or told since the last call.
    void follow(const History& history) {
        const auto place_of = [&](const Point& point) {
            const auto [entry, added] = points_.emplace(point, points_.size());
            if (added) {
                model_.add_point(encode(point));
                observation_of_point_.push_back(SIZE_MAX);
            }
            if (const auto candidate = places_.find(point); candidate != places_.end()) {
                candidates_[candidate->second].free = false;
            }
            return entry->second;
        };
        const auto has_room = [&] { return points_.size() < most_points + most_pending; };
        for (; followed_ < history.observations.size() && has_room(); ++followed_) {
            const std::size_t place = place_of(history.observations[followed_].point);
            observation_of_point_[place] = followed_;
        }
        for (std::size_t index = 0; index < history.pending.size() && has_room(); ++index) {
            place_of(history.pending[index]);
        }
    }

    /// Makes candidates of those that are not taken, and gives their indices.
    std::vector<std::size_t> enlist(std::vector<Point> points, const History& history) {
        std::vector<std::size_t> indices;
        std::vector<Features> added;
        for (Point& point : points) {
            if (history.taken.contains(point)) {
                continue;
            }
            const auto [entry, is_new] = places_.emplace(std::move(point), candidates_.size());
            if (is_new) {
                candidates_.push_back({&entry->first});
                added.push_back(encode(entry->first));
            }
            indices.push_back(entry->second);
        }
        model_.add_candidates(added);
        return indices;
    }

    const std::vector<std::size_t>& neighbours_of(const Point& leader, const History& history) {
        const auto [entry, is_new] = neighbours_.try_emplace(leader);
        if (is_new) {
            entry->second = enlist(space_.neighbours(leader), history);
        }
        return entry->second;
    }

    Space space_;
    ModelSettings settings_;
    std::vector<Feature> features_;
    Surrogate model_;
    std::map<Point, std::size_t> points_;           ///< The model's, with their places in it.
    std::vector<std::size_t> observation_of_point_; ///< SIZE_MAX while a point is pending.
    std::vector<Candidate> candidates_;
    std::map<Point, std::size_t> places_; ///< Among the candidates.
    std::map<Point, std::vector<std::size_t>> neighbours_;
    std::size_t followed_ = 0;
    std::size_t next_fit_ = 0;
    double local_turn_ = 0;
};

} // namespace

std::unique_ptr<Proposer> make_model_search(const Space& space, const ModelSettings& settings) {
    return std::make_unique<ModelSearch>(space, settings);
}

} // namespace lathe::tuning
