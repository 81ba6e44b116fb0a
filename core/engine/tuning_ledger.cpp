#include "tuning_ledger.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lathe {

template <typename Action>
void TuningLedger::with_store(const Action& action) {
    try {
        if (store_) {
            action(*store_);
        }
    } catch (const Error& error) {
        store_.reset();
        note(fmt::format("Results are not kept: {}.", error.what()));
    }
}

TuningLedger::TuningLedger(TuningResult empty, const tuning::Space& space, const TuningRequest& request,
                           const std::string& key)
    : result_(std::move(empty)), timeouts_(request.timeouts), default_(space.default_point()) {
    for (const tuning::Parameter& parameter : result_.parameters) {
        std::map<std::string, std::uint32_t>& indices = indices_.emplace_back();
        for (const expr::Value& value : parameter.values) {
            indices.emplace(to_string(value), indices.size());
        }
    }
    try {
        if (!request.store.empty()) {
            store_.emplace(request.store, key);
        }
    } catch (const Error& error) {
        note(fmt::format("Results are not kept: {}.", error.what()));
    }
    with_store([&](const TuningStore& store) {
        baseline_ = store.baseline();
        for (StoredRow& kept : store.rows()) {
            const bool retry = kept.row.status == Status::timeout && (timeouts_.launch.count() > kept.launch_limit_s ||
                                                                      timeouts_.compile.count() > kept.compile_limit_s);
            if (std::optional<TuningRow> row = row_of(std::move(kept)); row && !retry && space.contains(row->point)) {
                put(std::move(*row));
            }
        }
    });
}

std::optional<TuningRow> TuningLedger::row_of(StoredRow stored) const {
    for (std::size_t parameter = 0; parameter < indices_.size(); ++parameter) {
        const auto index = indices_[parameter].find(stored.values[result_.parameters[parameter].name]);
        if (index == indices_[parameter].end()) {
            return std::nullopt;
        }
        stored.row.point.push_back(index->second);
    }
    return std::move(stored.row);
}

StoredRow TuningLedger::stored(const TuningRow& row) const {
    return {result_.values_of(row.point), row, timeouts_.launch.count(), timeouts_.compile.count()};
}

const TuningRow* TuningLedger::find(const tuning::Point& point) const {
    const auto found = rows_.find(point);
    return found == rows_.end() ? nullptr : &result_.rows[found->second];
}

void TuningLedger::put(TuningRow row) {
    const auto [entry, added] = rows_.emplace(row.point, result_.rows.size());
    const std::size_t index = entry->second;
    result_.default_row = row.point == default_ ? index : result_.default_row;
    const bool leads = result_.best ? row.cost() < result_.rows[*result_.best].cost() : row.passed();
    (added ? result_.rows.emplace_back() : result_.rows[index]) = std::move(row);
    result_.best = !added ? result_.fastest() : leads ? index : result_.best;
}

void TuningLedger::add(TuningRow row, bool lasting) {
    if (lasting) {
        with_store([&](TuningStore& store) { store.add(stored(row)); });
    }
    put(std::move(row));
}

void TuningLedger::clear() {
    with_store([](TuningStore& store) { store.clear(); });
    rows_.clear();
    baseline_.reset();
    result_.rows.clear();
    result_.best = result_.default_row = std::nullopt;
}

void TuningLedger::set_baseline(const tuning::Point& point) {
    baseline_ = result_.values_of(point);
    with_store([&](TuningStore& store) { store.set_baseline(*baseline_); });
}

void TuningLedger::apply_final(const std::vector<TuningRow>& rows) {
    for (const TuningRow& row : rows) {
        TuningRow& own = result_.rows[rows_.at(row.point)];
        own.time = row.time;
        own.samples_ms = row.samples_ms;
        own.cut_short = false;
        own.finalist = true;
        own.tied = row.tied;
    }
    result_.best = rows_.at(rows.front().point);
    result_.confirmed = true;
    if (std::ranges::any_of(rows, [&](const TuningRow& row) { return row.tied && row.cost() < rows.front().cost(); })) {
        note("A tied row's time is less, but not measurably. Of equals, the default or the first in the order of the "
             "values is named, so that repeated tunings agree.");
    }
}

bool TuningLedger::restore_final(const std::vector<std::size_t>& finalists) {
    std::vector<TuningRow> rows;
    bool whole = true;
    with_store([&](const TuningStore& store) {
        for (StoredRow& kept : store.final_rows()) {
            std::optional<TuningRow> row = row_of(std::move(kept));
            whole = whole && row && find(row->point) != nullptr && find(row->point)->passed();
            rows.push_back(std::move(row).value_or(TuningRow{}));
        }
    });
    const auto was_in_it = [&](std::size_t row) {
        return std::ranges::find(rows, result_.rows[row].point, &TuningRow::point) != rows.end();
    };
    if (!whole || finalists.empty() || !std::ranges::all_of(finalists, was_in_it)) {
        return false;
    }
    apply_final(rows);
    return true;
}

void TuningLedger::set_final(const std::vector<TuningRow>& rows) {
    std::vector<StoredRow> kept(rows.size());
    std::ranges::transform(rows, kept.begin(), [&](const TuningRow& row) { return stored(row); });
    with_store([&](TuningStore& store) { store.set_final(kept); });
    apply_final(rows);
}

} // namespace lathe
