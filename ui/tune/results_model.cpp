#include "results_model.hpp"

#include "../look/icons.hpp"
#include "../state/strings.hpp"

#include <lathe/base/units.hpp>

namespace lathe::ui {

ResultsModel::ResultsModel(QObject* parent) : CellModel({}, parent) {
    setFindings(std::make_shared<Findings>());
}

void ResultsModel::setFindings(SharedFindings findings) {
    beginResetModel();
    findings_ = std::move(findings);
    std::vector<TableColumn> columns{
        {"#", true}, {Tr::tr("VERDICT")}, {Tr::tr("TIME"), true}, {Tr::tr("NOISE"), true}, {Tr::tr("SPEEDUP"), true}};
    for (const Findings::Dimension& dimension : findings_->dimensions) {
        columns.push_back({dimension.name, true});
    }
    columns.push_back({Tr::tr("NOTE")});
    setColumns(std::move(columns));

    std::vector<std::tuple<bool, double, std::size_t>> keyed;
    keyed.reserve(findings_->result.rows.size());
    for (std::size_t row = 0; row < findings_->result.rows.size(); ++row) {
        const auto key = keyOf(row);
        keyed.emplace_back(!key, key.value_or(0) * (sortOrder_ == Qt::AscendingOrder ? 1 : -1), row);
    }
    std::sort(keyed.begin(), keyed.end());
    order_.resize(keyed.size());
    std::transform(keyed.begin(), keyed.end(), order_.begin(), [](const auto& entry) { return std::get<2>(entry); });
    endResetModel();
}

int ResultsModel::lineOf(std::size_t row) const {
    return static_cast<int>(std::find(order_.begin(), order_.end(), row) - order_.begin());
}

int ResultsModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(order_.size());
}

void ResultsModel::sort(int column, Qt::SortOrder order) {
    sortColumn_ = column;
    sortOrder_ = order;
    setFindings(findings_);
}

std::optional<double> ResultsModel::keyOf(std::size_t row) const {
    const TuningResult& result = findings_->result;
    const TuningRow& own = result.rows[row];
    switch (sortColumn_) {
    case numberColumn:
        return static_cast<double>(row);
    case verdictColumn:
        return -static_cast<double>(own.status); // Failures first, since sorting by time puts them last.
    case timeColumn:
        return findings_->timeOf(row);
    case noiseColumn:
        return own.passed() && own.time.samples >= samples_for_interval ? std::optional(own.time.noise())
                                                                        : std::nullopt;
    case speedupColumn:
        return findings_->speedupOf(row);
    default:
        if (const auto index = static_cast<std::size_t>(sortColumn_ - firstParameterColumn);
            index < findings_->dimensions.size()) {
            return findings_->placeOf(row, findings_->dimensions[index]);
        }
        return row == result.best ? 0 : own.tied ? 1 : own.finalist ? 2 : !own.passed() ? 3 : 4;
    }
}

TableCell ResultsModel::cellAt(int line, int column) const {
    const std::size_t row = rowAt(line);
    const TuningRow& own = findings_->result.rows[row];
    const bool leads = row == findings_->result.best || own.tied;
    switch (column) {
    case numberColumn:
        return {QString::number(row + 1), Tone::muted};
    case verdictColumn:
        return {toQt(label(own.status)), toneOf(own.status), iconOf(own.status), toQt(own.message)};
    case timeColumn:
        return {own.passed() ? toQt(format_time(own.time.median)) : "", leads ? Tone::good : Tone::text};
    case noiseColumn:
        return {own.passed() ? toQt(format_noise(own.time)) : "", Tone::muted};
    case speedupColumn:
        return {findings_->speedupOf(row) ? toQt(format_number(*findings_->speedupOf(row))) + "×" : ""};
    default:
        if (const auto index = static_cast<std::size_t>(column - firstParameterColumn);
            index < findings_->dimensions.size()) {
            return {findings_->dimensions[index].labels[findings_->placeOf(row, findings_->dimensions[index])]};
        }
        return {findings_->noteOn(row), leads ? Tone::good : own.passed() ? Tone::muted : Tone::text};
    }
}

} // namespace lathe::ui
