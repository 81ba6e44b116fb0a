#include "sampler.hpp"

#include <utility>

namespace lathe {

void Sampler::add(double sample_ms, double elapsed_ms) {
    // A sample longer than the whole budget dwarfs what warming up could change.
    const bool cold = std::exchange(first_, false) || elapsed_ms < rule_.warm_up_ms;
    if (cold && sample_ms < rule_.budget_ms) {
        return;
    }
    samples_.push_back(sample_ms);
    const std::size_t count = samples_.size();
    done_ = count >= rule_.most_samples || elapsed_ms >= rule_.patience_ms ||
            (elapsed_ms >= rule_.budget_ms && count >= samples_for_interval);
    if (!done_ && elapsed_ms >= rule_.least_ms && count >= rule_.least_samples && count >= next_look_) {
        // Looking only as the count grows by a quarter keeps sorting out of the gaps between samples.
        next_look_ = count + count / 4;
        done_ = summarize(samples_).noise() < rule_.target_noise;
    }
}

} // namespace lathe
