#include "stopping.hpp"

#include <algorithm>

namespace lathe {

Rounds::Rounds(const BenchmarkRule& rule, double share) : rule_(rule) {
    rule_.least_ms *= share;
    rule_.most_ms *= share;
    rule_.rounds = std::max(rule_.rounds, fewest);
}

bool Rounds::add(double sample_ms, double wall_ms, std::string_view cause) {
    if (!cause.empty()) {
        measurement_.throttled.push_back(measurement_.samples_ms.size());
        if (std::string& causes = measurement_.throttle_cause; causes.find(cause) == std::string::npos) {
            causes.append(causes.empty() ? "" : "; ").append(cause);
        }
    }
    measurement_.samples_ms.push_back(sample_ms);
    round_ms_ += wall_ms;
    total_ms_ += wall_ms;
    // There is room for twice the rounds that the rule asks for.
    const bool full = ++in_round_ >= rule_.most_samples / (2 * rule_.rounds);
    if (in_round_ < samples_for_interval / fewest ||
        (!full && round_ms_ < rule_.least_ms / static_cast<double>(rule_.rounds))) {
        return true;
    }
    measurement_.rounds.push_back(in_round_);
    in_round_ = 0;
    round_ms_ = 0;
    noises_.push_back(measurement_.noise());
    measurement_.stop = reason_to_stop();
    return false;
}

void Rounds::cut_short() {
    measurement_.stop = done() ? measurement_.stop : StopReason::time;
}

StopReason Rounds::reason_to_stop() const {
    if (noises_.size() >= rule_.rounds) {
        const auto [least, most] = std::minmax_element(noises_.end() - fewest, noises_.end());
        if (noises_.back() < rule_.target_noise) {
            return StopReason::quiet;
        }
        if (*most <= 1.1 * *least) {
            return StopReason::settled;
        }
    }
    if (measurement_.samples_ms.size() + measurement_.rounds.back() > rule_.most_samples) {
        return StopReason::samples;
    }
    return noises_.size() >= fewest && total_ms_ >= rule_.most_ms ? StopReason::time : StopReason::none;
}

} // namespace lathe
