#include "case_list.hpp"

#include "../look/icons.hpp"
#include "../state/strings.hpp"

#include <lathe/base/units.hpp>
#include <lathe/experiment/explanation.hpp>

#include <algorithm>
#include <set>

namespace lathe::ui {
namespace {

/// Each level of `detail` adds something that may tell two devices apart.
QString deviceName(const BenchmarkDevice& device, int detail) {
    const Hardware& hardware = device.hardware;
    const QString framework = detail >= 2 ? toQt(hardware.id()) : frameworkName(hardware.framework);
    QString name = hardware.kind == HardwareKind::cpu && detail < 3 ? "CPU" : toQt(hardware.name).simplified();
    name = device.emulated() ? "Emulator" : name.remove("NVIDIA ") + " (" + framework + ")";
    name += detail % 2 == 1 || detail > 3 ? " on " + toQt(device.host) : "";
    return detail > 3 ? name + ", " + toQt(hardware.driver) : name;
}

/// A plain run does not record its machine's name, and is of this one.
bool sameDevice(const BenchmarkDevice& a, const BenchmarkDevice& b) {
    return a.hardware.id() == b.hardware.id() && a.hardware.name == b.hardware.name &&
           a.hardware.driver == b.hardware.driver && (a.host == b.host || a.host.empty() || b.host.empty());
}

Metric metricOf(const std::vector<const ReportCase*>& cases) {
    bool flops = true;
    bool bytes = true;
    double intensity = 0;
    for (const ReportCase* entry : cases) {
        if (const BenchmarkCase& measured = *entry->measured; entry->ranked()) {
            flops = flops && measured.flops > 0;
            bytes = bytes && measured.bytes > 0;
            intensity = std::max(intensity, measured.flops / std::max(measured.bytes, 1.0));
        }
    }
    // Under this many operations per byte, memory is the limit on any device.
    constexpr double balance = 4;
    return flops && (!bytes || intensity > balance) ? Metric::flops : bytes ? Metric::bytes : Metric::time;
}

CaseGroup groupOf(const QString& title, std::vector<const ReportCase*> cases, const std::string& type) {
    const std::string& axis = cases.front()->experiment().axis;
    std::set<std::optional<double>> sizes;
    for (const ReportCase* entry : cases) {
        if (entry->ranked()) {
            sizes.insert(entry->measured->number(axis));
        }
    }
    sizes.erase(std::nullopt);
    const Metric metric = metricOf(cases);
    return {title, std::move(cases), sizes.size() > 1 ? axis : "", type, metric};
}

/// The names of the values that some of the cases have otherwise than the others.
std::set<std::string> varyingValues(const std::vector<const ReportCase*>& cases) {
    std::map<std::string, std::string> first;
    std::set<std::string> names;
    for (const ReportCase* entry : cases) {
        for (const auto& [name, value] : entry->measured->values) {
            if (first.try_emplace(name, value).first->second != value) {
                names.insert(name);
            }
        }
    }
    return names;
}

} // namespace

QString ReportCase::settingText(const std::vector<std::string>& except) const {
    QStringList parts;
    for (const auto& [name, value] : setting) {
        if (std::find(except.begin(), except.end(), name) == except.end()) {
            parts << toQt(name) + "=" + toQt(value);
        }
    }
    return parts.join(' ');
}

QString ReportCase::outcome() const {
    return measured->state == CaseState::done      ? toQt(label(measured->status))
           : measured->state == CaseState::skipped ? "Skipped"
                                                   : "Not run";
}

QString ReportCase::implementations() const {
    QStringList names;
    for (const BenchmarkStep& step : measured->steps) {
        names << toQt(step.implementation);
    }
    names.removeDuplicates();
    return joinFilled(names, ", ");
}

Workload ReportCase::workload() const {
    // Flushed caches hold none of the data, whatever its size.
    Workload work{time.median, measured->bytes, measured->flops, measured->cold.empty() ? measured->footprint : 1e18};
    if (machine().peaks && !measured->steps.empty()) {
        Run run;
        StepResult step{.implementation = measured->steps.front().implementation,
                        .arithmetic = measured->precision.substr(0, measured->precision.find(','))};
        if (step.implementation.empty()) {
            step.source = "all";
            for (const auto& source : experiment().sources) {
                run.sources[step.source] += source.second;
            }
        }
        work.arithmetic = arithmetic_of(run, step, *machine().peaks);
    }
    return work;
}

std::optional<Bottleneck> ReportCase::bottleneck() const {
    const std::optional<Peaks>& peaks = machine().peaks;
    return ranked() && peaks ? find_bottleneck(workload(), *peaks) : std::nullopt;
}

double valueOf(const ReportCase& entry, Metric metric, double milliseconds) {
    if (metric == Metric::time) {
        return milliseconds;
    }
    return 1e3 * (metric == Metric::flops ? entry.measured->flops : entry.measured->bytes) / milliseconds;
}

QString textOf(double value, Metric metric) {
    return toQt(metric == Metric::time ? format_time(value)
                                       : format_rate(value, metric == Metric::flops ? "FLOP/s" : "B/s"));
}

std::vector<const ReportCase*> CaseGroup::standings() const {
    std::map<std::optional<double>, std::vector<const ReportCase*>> bySize;
    for (const ReportCase* entry : cases) {
        if (entry->ranked()) {
            bySize[entry->measured->number(axis)].push_back(entry);
        }
    }
    std::vector<const ReportCase*> chosen;
    for (const auto& size : bySize) {
        chosen = size.second.size() >= chosen.size() ? size.second : chosen;
    }
    std::stable_sort(chosen.begin(), chosen.end(), [this](const ReportCase* a, const ReportCase* b) {
        const double first = valueOf(*a, metric, a->time.median);
        const double second = valueOf(*b, metric, b->time.median);
        return metric == Metric::time ? first < second : first > second;
    });
    return chosen;
}

QString CaseGroup::seriesOf(const ReportCase& entry) const {
    const auto varies = [&](const auto& of) {
        return std::any_of(cases.begin(), cases.end(),
                           [&](const ReportCase* other) { return of(*other) != of(entry); });
    };
    QStringList parts;
    if (varies([](const ReportCase& one) -> const QString& { return one.device; })) {
        parts << entry.device;
    }
    if (varies([](const ReportCase& one) -> const std::string& { return one.measured->variant; })) {
        parts << toQt(entry.measured->variant);
    }
    std::vector<std::string> except{axis};
    for (const auto& value : entry.setting) {
        if (std::all_of(cases.begin(), cases.end(), [&](const ReportCase* other) {
                return std::count(other->setting.begin(), other->setting.end(), value) > 0;
            })) {
            except.push_back(value.first);
        }
    }
    parts << entry.settingText(except) << entry.origin;
    return joinFilled(parts, ", ");
}

QString CaseGroup::sizeOf(const ReportCase& entry) const {
    const std::optional<double> size = entry.measured->number(axis);
    return size ? toQt(axis) + "=" + QString::number(*size, 'g', 15) : QString();
}

std::vector<CaseGroup> CaseGroup::byType() const {
    std::vector<std::pair<std::string, std::vector<const ReportCase*>>> types;
    for (const ReportCase* entry : cases) {
        if (entry->ranked()) {
            auto known = std::find_if(types.begin(), types.end(),
                                      [&](const auto& one) { return one.first == entry->measured->type; });
            (known == types.end() ? types.emplace_back(entry->measured->type, 0) : *known).second.push_back(entry);
        }
    }
    std::vector<CaseGroup> groups;
    groups.reserve(types.size());
    for (auto& [name, members] : types) {
        groups.push_back(groupOf(types.size() > 1 ? title + " in " + toQt(name) : title, std::move(members), name));
    }
    return groups;
}

CaseList::CaseList(const std::vector<Labelled>& results) {
    for (const auto& [origin, result] : results) {
        for (std::size_t index = 0; index < result->cases.size(); ++index) {
            const BenchmarkCase& measured = result->cases[index];
            cases_.push_back({result,
                              &measured,
                              index,
                              origin,
                              {},
                              measured.swept,
                              measured.passed() ? measured.headline().timing() : Timing()});
        }
    }
    nameDevices();
    group();
}

void CaseList::nameDevices() {
    std::vector<const BenchmarkDevice*> distinct;
    const auto known = [&](const ReportCase& entry) {
        return std::find_if(distinct.begin(), distinct.end(),
                            [&](const BenchmarkDevice* device) { return sameDevice(*device, entry.machine()); });
    };
    for (const ReportCase& entry : cases_) {
        if (known(entry) == distinct.end()) {
            distinct.push_back(&entry.machine());
        }
    }
    for (ReportCase& entry : cases_) {
        const BenchmarkDevice* own = *known(entry);
        int detail = 0;
        while (detail < 4 && std::any_of(distinct.begin(), distinct.end(), [&](const BenchmarkDevice* other) {
                   return other != own && deviceName(*other, detail) == deviceName(*own, detail);
               })) {
            ++detail;
        }
        entry.device = deviceName(*own, detail);
    }
}

void CaseList::group() {
    std::map<std::string, std::vector<const ReportCase*>> members;
    std::vector<std::string> order;
    for (const ReportCase& entry : cases_) {
        if (!members.contains(entry.experiment().name)) {
            order.push_back(entry.experiment().name);
        }
        members[entry.experiment().name].push_back(&entry);
    }
    for (const std::string& name : order) {
        const std::set<std::string> varying = varyingValues(members[name]);
        std::set<QString> seen;
        bool repeats = false;
        for (const ReportCase* member : members[name]) {
            ReportCase& entry = cases_[member - cases_.data()];
            if (entry.setting.empty()) {
                std::copy_if(entry.measured->values.begin(), entry.measured->values.end(),
                             std::back_inserter(entry.setting),
                             [&](const auto& value) { return varying.contains(value.first); });
            }
            const bool fresh =
                seen.insert(entry.device + '\n' + toQt(entry.measured->variant) + '\n' + entry.settingText()).second;
            repeats = repeats || !fresh;
        }
        for (const ReportCase* member : members[name]) {
            cases_[member - cases_.data()].origin = repeats ? member->origin : QString();
        }
        const std::string& title = members[name].front()->experiment().title;
        experiments_.push_back(groupOf(toQt(title.empty() ? name : title), members[name], {}));
    }
}

std::vector<const ReportCase*> CaseList::devices() const {
    std::vector<const ReportCase*> firsts;
    for (const ReportCase& entry : cases_) {
        const auto known = std::find_if(firsts.begin(), firsts.end(),
                                        [&](const ReportCase* first) { return first->device == entry.device; });
        if (known == firsts.end()) {
            firsts.push_back(&entry);
        } else if (entry.machine().environment.size() > (*known)->machine().environment.size()) {
            *known = &entry;
        }
    }
    return firsts;
}

} // namespace lathe::ui
