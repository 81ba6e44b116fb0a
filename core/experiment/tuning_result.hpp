// What a tuning found, whether it was measured here, kept from before, or read from another tuner's file.
#pragma once

#include "run.hpp"

#include <lathe/tuning/search.hpp>

namespace lathe {

/// One configuration.
struct TuningRow {
    tuning::Point point; ///< Indices into the values of TuningResult::parameters.
    Status status = Status::invalid;
    std::string message; ///< Why it failed.
    Timing time;         ///< No samples unless it passed. A finalist's is that of the final.
    std::vector<double> samples_ms;
    double compile_ms = 0;
    std::int64_t finished_at = 0; ///< Unix milliseconds; 0 when unknown.
    bool cut_short = false;       ///< Sampling ended early, since it could not win.
    bool resumed = false;         ///< It came from the store.
    bool finalist = false;        ///< It was measured again, interleaved with the other finalists and the default.
    bool tied = false;            ///< It is one of several finalists that could not be told from the fastest.

    [[nodiscard]] bool passed() const { return status == Status::correct || status == Status::unchecked; }
    /// What a search is told: the time, or tuning::failed.
    [[nodiscard]] double cost() const {
        if (passed()) {
            return time.median;
        }
        return tuning::failed;
    }
};

struct TuningResult {
    std::string title;
    std::string device; ///< Its id. Empty for another tuner's file.
    std::string device_name;
    std::vector<tuning::Parameter> parameters;
    tuning::SpaceSize size;
    std::vector<TuningRow> rows; ///< In the order in which they were measured.

    std::optional<std::size_t> best;        ///< The winner's row. Nothing while no row has passed.
    std::optional<std::size_t> default_row; ///< Nothing until the default has a row.
    bool confirmed = false;                 ///< Whether `best` comes from a final, and not from the search alone.
    bool stopped = false;                   ///< Whether it was stopped, or the file was cut off.
    std::vector<std::string> notes;         ///< Sentences for the user, such as what outputs were checked against.

    /// For Choices::values, so that a row can be run alone.
    [[nodiscard]] std::map<std::string, std::string> values_of(const tuning::Point& point) const;
    /// "TILE=16 WORK=4", without the parameters that have one value.
    [[nodiscard]] std::string describe(const tuning::Point& point) const;
    [[nodiscard]] std::vector<tuning::Observation> observations() const;
    /// The row that passed with the least time.
    [[nodiscard]] std::optional<std::size_t> fastest() const;
};

/// "TILE=16 WORK=4: 0.210 ms ±1%, 1.80× faster than the default; tied with 2 others", or why there is no winner.
[[nodiscard]] std::string summary_of(const TuningResult& result);

/// Searches a result's rows as if they were a device. Gives the rows that were visited, in that order.
[[nodiscard]] TuningResult replay(const TuningResult& recording, const tuning::SearchOptions& options);

/// A recording as a space, for many searches. The recording must outlive it.
class Replay {
public:
    explicit Replay(const TuningResult& recording);

    [[nodiscard]] const tuning::Space& space() const { return space_; }
    [[nodiscard]] const TuningRow& row(const tuning::Point& point) const { return *rows_.at(point); }
    [[nodiscard]] TuningResult search(const tuning::SearchOptions& options) const;
    /// The recording's least time over this one: 1 for the optimum, and 0 for tuning::failed.
    [[nodiscard]] double fraction_of_optimum(double time_ms) const;

private:
    const TuningResult& recording_;
    tuning::Space space_;
    std::map<tuning::Point, const TuningRow*> rows_;
};

} // namespace lathe
