#include "comparing.hpp"

#include "stopping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>

namespace lathe {
namespace {

/// A device's clock ticks in steps of up to a microsecond, so equal medians do not show equal times.
constexpr double least_drift_ms = 0.0002;

/// The variance of the logarithm of the median that another run would give. Rounds follow each other closely, so more
/// of them do not average a drift away: another run is taken to differ as much as another round.
double variance_of(const Measurement& measurement, double median, double least) {
    std::vector<double> logs = measurement.round_medians();
    std::ranges::transform(logs, logs.begin(), [](double time) { return std::log(std::max(time, 1e-9)); });
    const auto count = static_cast<double>(logs.size());
    const double mean = std::accumulate(logs.begin(), logs.end(), 0.0) / count;
    double squares = 0;
    for (const double value : logs) {
        squares += (value - mean) * (value - mean);
    }
    return std::max({squares / std::max(count - 1, 1.0), least * least, std::pow(least_drift_ms / median, 2)});
}

/// Student's t for 95% on both sides, within 1% from two degrees of freedom up.
double t_quantile(double freedom) {
    return 1.96 + (2.37 + (2.8 + 3.7 / freedom) / freedom) / freedom;
}

bool has_failed(const BenchmarkCase& measured) {
    return measured.state == CaseState::done && !measured.passed();
}

std::string described(const BenchmarkCase& measured) {
    return fmt::format("{}{}{}", measured.outcome(), measured.message.empty() ? "" : ": ", measured.message);
}

std::multiset<std::string> shapes_of(const BenchmarkCase& measured) {
    std::multiset<std::string> shapes;
    for (const auto& tensor : measured.tensors) {
        shapes.insert(tensor.second);
    }
    return shapes;
}

class Comparer {
public:
    Comparer(const BenchmarkResult& before, const BenchmarkResult& after, const CompareOptions& options)
        : before_(before), after_(after), result_{options} {}

    ResultComparison compare() {
        std::multimap<std::string, std::size_t> unmatched;
        for (std::size_t index = 0; index < before_.cases.size(); ++index) {
            unmatched.emplace(key_of(before_, before_.cases[index]), index);
        }
        std::vector<bool> matched(before_.cases.size());
        for (std::size_t index = 0; index < after_.cases.size(); ++index) {
            CaseComparison& row = add_row(after_, index);
            row.new_case = index;
            const BenchmarkCase& now = after_.cases[index];
            const std::string key = key_of(after_, now);
            if (const auto found = unmatched.lower_bound(key); found != unmatched.end() && found->first == key) {
                row.old_case = unmatched.extract(found).mapped();
                matched[*row.old_case] = true;
                judge(row, before_.cases[*row.old_case], now);
            } else {
                row.pairing = has_failed(now) ? Pairing::newly_wrong : Pairing::added;
                row.new_time = time_of(now, row.regime);
                row.note = now.passed() ? "" : described(now);
            }
        }
        for (std::size_t index = 0; index < before_.cases.size(); ++index) {
            if (!matched[index]) {
                CaseComparison& row = add_row(before_, index);
                row.old_case = index;
                row.pairing = Pairing::removed;
                row.old_time = time_of(before_.cases[index], row.regime);
            }
        }
        for (const auto& [side, name] : {std::pair(&before_, "old"), std::pair(&after_, "new")}) {
            if (side->pending() > 0) {
                warn(fmt::format("the {} result was interrupted, with {} of {} cases still to measure", name,
                                 side->pending(), side->cases.size()));
            }
        }
        return std::move(result_);
    }

private:
    static Timing time_of(const BenchmarkCase& measured, Regime regime) {
        return measured.passed() ? measured.measurement(regime).timing() : Timing();
    }

    [[nodiscard]] std::string key_of(const BenchmarkResult& side, const BenchmarkCase& measured) const {
        if (before_.cases.size() == 1 && after_.cases.size() == 1) {
            return {};
        }
        const auto both_have_one = [&](auto list) { return (before_.*list).size() == 1 && (after_.*list).size() == 1; };
        std::string key =
            fmt::format("{}\n{}\n{}",
                        both_have_one(&BenchmarkResult::experiments) ? "" : side.experiments[measured.experiment].name,
                        measured.variant,
                        both_have_one(&BenchmarkResult::devices) ? "" : side.devices[measured.device].hardware.id());
        // A plain run has no sweep, but it has the values that the other side swept.
        std::map<std::string, std::string> point(measured.swept.begin(), measured.swept.end());
        const BenchmarkResult& other = &side == &before_ ? after_ : before_;
        if (side.cases.size() == 1 && point.empty() && !other.cases.empty()) {
            for (const auto& [name, value] : measured.values) {
                if (std::ranges::count(other.cases.front().swept, name, &NamedValues::value_type::first) > 0) {
                    point[name] = value;
                }
            }
        }
        return key + '\n' + BenchmarkCase{.swept = {point.begin(), point.end()}}.sweep_text();
    }

    CaseComparison& add_row(const BenchmarkResult& side, std::size_t index) {
        const BenchmarkCase& measured = side.cases[index];
        return result_.cases.emplace_back(
            CaseComparison{.name = side.name_of(measured),
                           .device = side.devices[measured.device].hardware.id(),
                           .regime = measured.cold.empty() ? Regime::warm : result_.options.regime});
    }

    void judge(CaseComparison& row, const BenchmarkCase& old, const BenchmarkCase& now) {
        const BenchmarkDevice& old_device = before_.devices[old.device];
        const BenchmarkDevice& new_device = after_.devices[now.device];
        if (old_device.hardware.id() != row.device) {
            row.device = fmt::format("{} → {}", old_device.hardware.id(), row.device);
        }
        const auto is_plain_run = [](const BenchmarkCase& one) { return one.cold.empty() && !one.warm.empty(); };
        row.regime = is_plain_run(old) || is_plain_run(now) ? Regime::warm : result_.options.regime;
        row.old_time = time_of(old, row.regime);
        row.new_time = time_of(now, row.regime);
        if (has_failed(now)) {
            row.pairing = has_failed(old) ? Pairing::untimed : Pairing::newly_wrong;
            row.note = (has_failed(old) ? "failed before, and now " : "") + described(now);
        } else if (!now.passed()) {
            row.note = "now " + described(now);
        } else if (!old.passed()) {
            row.pairing = has_failed(old) ? Pairing::fixed : Pairing::untimed;
            row.note = "was " + described(old);
        } else if (old.emulated != now.emulated) {
            row.note = "an emulated time is not ranked against a real one";
        } else if (row.old_time.median <= 0 || row.new_time.median <= 0) {
            row.note = fmt::format("there are no {} times", to_string(row.regime));
        } else {
            row.pairing = Pairing::timed;
            row.comparison = compare_measurements(
                old.measurement(row.regime), now.measurement(row.regime), result_.options.threshold,
                std::max(least_drift(old_device.hardware), least_drift(new_device.hardware)));
            row.note = doubts(old, now, row.regime);
            warn_of_machines(old_device, new_device);
            warn_of_changes(old.libraries, now.libraries);
        }
    }

    static std::string doubts(const BenchmarkCase& old, const BenchmarkCase& now, Regime regime) {
        const auto mostly_throttled = [&](const BenchmarkCase& one) {
            return 4 * one.measurement(regime).throttled.size() > one.measurement(regime).samples_ms.size();
        };
        std::vector<std::string> notes;
        const auto note = [&](bool holds, std::string text) {
            if (holds) {
                notes.push_back(std::move(text));
            }
        };
        note(now.emulated, "emulated");
        note(shapes_of(old) != shapes_of(now), "the tensors differ");
        note(old.precision != now.precision, fmt::format("{} → {}", old.precision, now.precision));
        note(old.status == Status::correct && now.status != Status::correct, "no longer checked");
        note(mostly_throttled(old) || mostly_throttled(now), "throttled");
        return fmt::format("{}", fmt::join(notes, "; "));
    }

    void warn_of_machines(const BenchmarkDevice& old, const BenchmarkDevice& now) {
        const auto summary = [](const BenchmarkDevice& device) {
            return fmt::format("{} with {} compute units ({})", device.hardware.name, device.hardware.compute_units,
                               device.hardware.framework);
        };
        if (summary(old) != summary(now)) {
            warn(fmt::format("the devices differ: {}, then {}", summary(old), summary(now)));
        } else if (old.hardware.driver != now.hardware.driver) {
            warn(fmt::format("the drivers differ: {}, then {}", old.hardware.driver, now.hardware.driver));
        } else if (old.hardware.uuid != now.hardware.uuid) {
            warn(fmt::format("the devices differ: they are two {}", now.hardware.name));
        }
        if (!old.host.empty() && !now.host.empty() && old.host != now.host) {
            warn(fmt::format("the machines differ: {}, then {}", old.host, now.host));
        }
        warn_of_changes(old.environment, now.environment);
    }

    void warn_of_changes(const std::vector<Property>& old, const std::vector<Property>& now) {
        for (const Property& property : now) {
            const auto found = std::ranges::find(old, property.name, &Property::name);
            if (found != old.end() && found->value != property.value) {
                warn(fmt::format("{} differs: {}, then {}", property.name, found->value, property.value));
            }
        }
    }

    void warn(const std::string& text) {
        if (warned_.insert(text).second) {
            result_.warnings.push_back(text);
        }
    }

    const BenchmarkResult& before_;
    const BenchmarkResult& after_;
    ResultComparison result_;
    std::set<std::string> warned_;
};

} // namespace

double least_drift(const Hardware& hardware) {
    return hardware.kind == HardwareKind::gpu && hardware.framework != "emulator" ? 0.001 : 0.01;
}

Comparison compare_measurements(const Measurement& baseline, const Measurement& candidate, double threshold,
                                double least_drift) {
    const Timing old_time = baseline.timing();
    const Timing new_time = candidate.timing();
    if (old_time.median <= 0 || new_time.median <= 0) {
        return {};
    }
    const double old_variance = variance_of(baseline, old_time.median, least_drift);
    const double new_variance = variance_of(candidate, new_time.median, least_drift);
    const auto part = [](double variance, const Measurement& measurement) {
        return variance * variance / std::max(static_cast<double>(measurement.rounds.size()) - 1, 1.0);
    };
    // Welch's interval, for two spreads that need not be equal.
    const double variance = old_variance + new_variance;
    const double freedom = variance * variance / (part(old_variance, baseline) + part(new_variance, candidate));
    const double reach = std::exp(std::min(t_quantile(freedom) * std::sqrt(variance), 20.0));
    const bool enough = std::min(baseline.rounds.size(), candidate.rounds.size()) >= Rounds::fewest;
    return compare({old_time.median, old_time.median / reach, old_time.median * reach, enough ? old_time.samples : 0},
                   {new_time.median, new_time.median, new_time.median, new_time.samples}, threshold);
}

std::string_view CaseComparison::verdict() const {
    constexpr std::array names{"", "newly_wrong", "fixed", "untimed", "removed", "added"};
    return pairing == Pairing::timed ? to_string(comparison.change) : names.at(static_cast<std::size_t>(pairing));
}

std::string CaseComparison::change_text() const {
    const auto percent = [](double speedup) {
        const double change = 100 / speedup - 100;
        return fmt::format("{:+.{}f}%", change, std::abs(change) < 100 ? 1 : 0);
    };
    return pairing != Pairing::timed ? ""
                                     : fmt::format("{} ({} to {})", percent(comparison.speedup),
                                                   percent(comparison.high), percent(comparison.low));
}

std::size_t ResultComparison::count(std::string_view verdict) const {
    return std::ranges::count(cases, verdict, &CaseComparison::verdict);
}

std::string ResultComparison::summary() const {
    std::vector<std::string> parts;
    for (const char* verdict :
         {"newly_wrong", "slower", "faster", "same", "unclear", "fixed", "untimed", "added", "removed"}) {
        if (count(verdict) > 0) {
            std::ranges::replace(parts.emplace_back(fmt::format("{} {}", count(verdict), verdict)), '_', ' ');
        }
    }
    return parts.empty() ? "no cases" : fmt::format("{}", fmt::join(parts, ", "));
}

bool ResultComparison::regressed() const {
    return count("slower") + count("newly_wrong") > 0;
}

ResultComparison compare_results(const BenchmarkResult& before, const BenchmarkResult& after,
                                 const CompareOptions& options) {
    return Comparer(before, after, options).compare();
}

} // namespace lathe
