#include "findings.hpp"

#include "strings.hpp"

#include <lathe/base/units.hpp>
#include <lathe/experiment/bindings.hpp>
#include <lathe/tuning/importance.hpp>

#include <numeric>

namespace lathe::ui {
namespace {

/// A parameter with more values shows only those that were tried.
constexpr std::size_t mostUntriedShown = 16;

Findings::Dimension dimensionOf(const TuningResult& result, std::size_t index) {
    const tuning::Parameter& parameter = result.parameters[index];
    std::vector<bool> shown(parameter.values.size(), parameter.values.size() <= mostUntriedShown);
    for (const TuningRow& row : result.rows) {
        shown[row.point[index]] = true;
    }
    const std::vector<std::uint32_t> ranks = tuning::value_ranks(parameter);
    std::vector<std::size_t> ordered(ranks.size());
    for (std::size_t value = 0; value < ranks.size(); ++value) {
        ordered[ranks[value]] = value;
    }
    Findings::Dimension dimension{index, toQt(parameter.name), {}, std::vector<int>(ranks.size())};
    for (const std::size_t value : ordered) {
        if (shown[value]) {
            dimension.places[value] = static_cast<int>(dimension.labels.size());
            dimension.labels << toQt(plain_text(parameter.values[value]));
        }
    }
    return dimension;
}

} // namespace

SharedFindings Findings::of(TuningResult result) {
    auto findings = std::make_shared<Findings>(Findings{std::move(result)});
    const TuningResult& own = findings->result;
    const std::vector<double> shares = tuning::importance(own.parameters, own.observations());
    for (std::size_t index = 0; index < own.parameters.size(); ++index) {
        if (own.parameters[index].values.size() > 1) {
            findings->dimensions.push_back(dimensionOf(own, index));
            findings->dimensions.back().importance = shares.at(index);
        }
    }
    findings->failures =
        std::count_if(own.rows.begin(), own.rows.end(), [](const TuningRow& row) { return !row.passed(); });
    return findings;
}

std::optional<double> Findings::timeOf(std::size_t row) const {
    return result.rows[row].passed() ? std::optional(result.rows[row].time.median) : std::nullopt;
}

std::optional<double> Findings::speedupOf(std::size_t row) const {
    const auto base = result.default_row ? timeOf(*result.default_row) : std::nullopt;
    return base && timeOf(row) > 0 ? std::optional(*base / *timeOf(row)) : std::nullopt;
}

QString Findings::noteOn(std::size_t row) const {
    const TuningRow& own = result.rows[row];
    QStringList parts;
    if (row == result.best || own.tied || own.finalist) {
        parts << (row == result.best ? Tr::tr("best") : own.tied ? Tr::tr("tied with the best") : Tr::tr("finalist"));
    }
    if (row == result.default_row) {
        parts << Tr::tr("default");
    }
    if (own.cut_short) {
        parts << Tr::tr("cut short");
    }
    if (!own.passed() && !own.message.empty()) {
        parts << toQt(own.message).simplified();
    }
    return parts.join(", ");
}

QString Findings::describe(std::size_t row) const {
    if (row >= result.rows.size()) {
        return {};
    }
    const auto time = timeOf(row);
    QStringList lines{QString("#%1  ").arg(row + 1) + toQt(time ? format_time(*time) : label(result.rows[row].status)),
                      toQt(result.describe(result.rows[row].point)), noteOn(row)};
    return joinFilled(lines, "\n");
}

std::vector<std::size_t> Findings::byImportance() const {
    std::vector<std::size_t> order(dimensions.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [this](std::size_t a, std::size_t b) {
        return dimensions[a].importance > dimensions[b].importance;
    });
    return order;
}

} // namespace lathe::ui
