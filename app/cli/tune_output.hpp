// What `lathe tune` prints.
#pragma once

#include <lathe/experiment/tuning_space.hpp>

namespace lathe::cli {

struct ReplayScore {
    std::vector<double> fractions; ///< Of the optimum, for each seed.
    double optimum_ms = 0;
};

void print_tuning(const TuningResult& result, const std::optional<ReplayScore>& score, bool json, bool all_rows);
void print_count(const tuning::SpaceSize& size, bool json);
void print_offers(const std::vector<OfferedParameter>& offers, bool json);

} // namespace lathe::cli
