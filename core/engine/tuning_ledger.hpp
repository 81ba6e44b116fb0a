// A tuning's result, kept in step with the store. A store that cannot be used costs a note, and not the tuning.
#pragma once

#include "tuner.hpp"

#include <lathe/experiment/tuning_store.hpp>

namespace lathe {

class TuningLedger {
public:
    using Values = std::map<std::string, std::string>;

    /// Takes the stored rows that lie in `space`. One that timed out is left to be tried again under a longer limit.
    TuningLedger(TuningResult empty, const tuning::Space& space, const TuningRequest& request, const std::string& key);

    [[nodiscard]] const TuningResult& result() const { return result_; }
    /// Whether there are rows, and a later tuning will find them.
    [[nodiscard]] bool has_kept_rows() const { return store_ && !result_.rows.empty(); }
    /// Null when it has not been measured.
    [[nodiscard]] const TuningRow* find(const tuning::Point& point) const;
    /// Replaces any row of the same point. `lasting` is false for a failure that is the machine's fault.
    void add(TuningRow row, bool lasting = true);
    /// Forgets every row and the baseline.
    void clear();
    void note(std::string sentence) { result_.notes.push_back(std::move(sentence)); }
    void mark_stopped() { result_.stopped = true; }

    [[nodiscard]] const std::optional<Values>& baseline() const { return baseline_; }
    void set_baseline(const tuning::Point& point);

    /// Uses the stored final, if all of these finalists were in it.
    bool restore_final(const std::vector<std::size_t>& finalists);
    /// The finalists' new rows, the winner first.
    void set_final(const std::vector<TuningRow>& rows);

private:
    template <typename Action>
    void with_store(const Action& action);
    [[nodiscard]] std::optional<TuningRow> row_of(StoredRow stored) const;
    [[nodiscard]] StoredRow stored(const TuningRow& row) const;
    void put(TuningRow row);
    void apply_final(const std::vector<TuningRow>& rows);

    TuningResult result_;
    Timeouts timeouts_;
    std::optional<tuning::Point> default_;
    std::vector<std::map<std::string, std::uint32_t>> indices_; ///< Of each parameter's values, by their text.
    std::map<tuning::Point, std::size_t> rows_;
    std::optional<Values> baseline_;
    std::optional<TuningStore> store_;
};

} // namespace lathe
