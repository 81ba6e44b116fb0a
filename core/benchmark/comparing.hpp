// Says, case by case, whether one result is faster than another.
#pragma once

#include "result.hpp"

namespace lathe {

/// Like compare(), but the 95% interval of the speedup also allows for the drift from one run to the next: that seen
/// between each measurement's rounds, and at least `least_drift`, as a share of the time.
[[nodiscard]] Comparison compare_measurements(const Measurement& baseline, const Measurement& candidate,
                                              double threshold, double least_drift);
/// The drift that is assumed of such a device even when its rounds agree.
[[nodiscard]] double least_drift(const Hardware& hardware);

enum class Pairing : std::uint8_t {
    timed,       ///< Both passed, and `comparison` says how they differ.
    newly_wrong, ///< The new one is wrong or could not run, and the old one was not so, or is absent.
    fixed,
    untimed, ///< There is nothing to rank, and `note` says why: both failed, one is skipped, or one is emulated.
    removed, ///< Only in the old result.
    added,
};

struct CaseComparison {
    std::string name;                    ///< BenchmarkResult::name_of().
    std::string device;                  ///< "opencl:0", or "native:0 → cuda:0".
    std::optional<std::size_t> old_case; ///< In BenchmarkResult::cases.
    std::optional<std::size_t> new_case;
    Pairing pairing = Pairing::untimed;
    Regime regime = Regime::cold;
    Timing old_time; ///< No samples where there is no time.
    Timing new_time;
    Comparison comparison; ///< Its speedup is the old time over the new.
    std::string note;

    /// "faster", "slower", "same", "unclear", "newly_wrong", "fixed", "untimed", "removed" or "added".
    [[nodiscard]] std::string_view verdict() const;
    /// The change in time, with its interval: "+3.1% (+2.6% to +3.5%)". Empty unless it is timed.
    [[nodiscard]] std::string change_text() const;
};

struct CompareOptions {
    double threshold = 0.05;
    Regime regime = Regime::cold; ///< Where one side is a plain run, warm samples are compared instead.
};

struct ResultComparison {
    CompareOptions options;
    std::vector<std::string> warnings; ///< The machines, drivers or libraries differ; a result is incomplete.
    std::vector<CaseComparison> cases; ///< In the new result's order, and then those removed.

    [[nodiscard]] std::size_t count(std::string_view verdict) const;
    /// "2 faster, 1 slower, 14 same".
    [[nodiscard]] std::string summary() const;
    /// Whether a case is slower or newly wrong.
    [[nodiscard]] bool regressed() const;
};

/// Cases are matched by experiment, variant, values and device. Results of one device each are matched across
/// devices, and results of one case each whatever their names.
[[nodiscard]] ResultComparison compare_results(const BenchmarkResult& before, const BenchmarkResult& after,
                                               const CompareOptions& options = {});

} // namespace lathe
