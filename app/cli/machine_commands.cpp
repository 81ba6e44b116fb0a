// The commands that describe and check a machine: devices, ops and selftest.
#include "commands.hpp"
#include "json_output.hpp"
#include "text_output.hpp"

#include <lathe/base/units.hpp>
#include <lathe/compute/device_host.hpp>
#include <lathe/engine/hosts.hpp>
#include <lathe/engine/peak_measurement.hpp>
#include <lathe/experiment/explanation.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace lathe::cli {
namespace {

using Table = std::vector<std::vector<std::string>>;

HardwareList selected_devices(const HostReport& report, const std::string& selector) {
    HardwareList list = report.hardware;
    if (!report.warning.empty()) {
        fmt::print(stderr, "lathe: {}\n", report.warning);
    }
    if (!without_host(selector).empty()) {
        static_cast<void>(choose_hardware(list, selector)); // Says why, when nothing matches.
        std::erase_if(list.devices, [&](const Hardware& hardware) { return !matches(hardware, selector); });
        list.unavailable.clear();
    }
    return list;
}

void print_properties(const Hardware& hardware) {
    fmt::print("\n{}\n", hardware.id());
    Table rows{{"", "vendor", hardware.vendor}, {"", "UUID", hardware.uuid}, {"", "PCI address", hardware.pci_address}};
    std::erase_if(rows, [](const auto& row) { return row.back().empty(); });
    for (const Property& property : hardware.properties) {
        rows.push_back({"", property.name, property.value});
    }
    print_table(rows);
}

/// Gives the reason, by id, for each device whose peaks could not be measured or kept.
std::map<std::string, std::string> measure_each(const std::vector<Hardware>& devices, PeakStore& store) {
    std::map<std::string, std::string> failures;
    for (const Hardware& hardware : devices) {
        try {
            // An emulator among real devices is passed over. Asked for alone, it says why it has none.
            if (has_peaks(hardware) || devices.size() == 1) {
                store.put(hardware, measure_peaks(hardware, {{}, show_progress}));
            }
        } catch (const Error& error) {
            failures[hardware.id()] = error.what();
        }
    }
    show_status("");
    return failures;
}

void print_peaks(const std::vector<Hardware>& devices, const PeakStore& store, bool verbose) {
    Table rows{{"PEAKS"}};
    for (const PeakInfo& info : peak_table()) {
        rows.emplace_back(1, std::string(info.label));
    }
    Table notes;
    for (const Hardware& hardware : devices) {
        const Peaks* peaks = store.find(hardware);
        if (peaks == nullptr) {
            continue;
        }
        rows.front().push_back(hardware.id());
        for (const PeakInfo& info : peak_table()) {
            rows[static_cast<std::size_t>(info.peak) + 1].push_back(format_peak(info.peak, *peaks));
        }
        if (peaks->crowded) {
            notes.push_back({hardware.id(), "Warning", std::string(crowded_warning)});
        }
        for (const auto& [peak, figure] : peaks->figures) {
            if (figure.failed || (verbose && figure.value)) {
                notes.push_back({hardware.id(), std::string(info_of(peak).label), figure.note});
            }
        }
    }
    for (const Table* table : {&rows, &notes}) {
        if (!table->empty() && table->front().size() > 1) {
            fmt::print("\n");
            print_table(*table);
        }
    }
}

void print_description(const OpInfo& op) {
    fmt::print("{}: {}\n{}\n\n", op.name, op.summary, op.formula);
    Table rows;
    for (const Operand& input : op.inputs) {
        rows.push_back({input.optional ? "optional input" : "input", input.name, input.help});
    }
    for (const Operand& output : op.outputs) {
        rows.push_back({output.optional ? "optional output" : "output", output.name, output.help});
    }
    for (const AttributeInfo& attribute : op.attributes) {
        rows.push_back({"attribute", attribute.name + " = " + to_string(attribute.default_value), attribute.help});
    }
    print_table(rows);
    fmt::print("\n");
}

std::string type_list(const std::vector<ElementType>& types) {
    std::vector<std::string_view> names;
    std::transform(types.begin(), types.end(), std::back_inserter(names),
                   [](ElementType type) { return to_string(type); });
    return types.size() == all_element_types().size() ? "all"
           : types.empty()                            ? "none"
                                                      : fmt::format("{}", fmt::join(names, " "));
}

} // namespace

int devices_command(const Options& options) {
    const HardwareList list = selected_devices(ask_host(host_of(options.device)), options.device);
    PeakStore store(peaks_directory());
    auto failures = options.peaks ? measure_each(list.devices, store) : std::map<std::string, std::string>();
    const int status = failures.empty() ? 0 : 3;
    for (const Hardware& hardware : list.devices) {
        if (std::string problem = store.problem(hardware); !problem.empty()) {
            failures.emplace(hardware.id(), std::move(problem));
        }
    }
    for (const auto& [id, cause] : failures) {
        fmt::print(stderr, "lathe: the peaks of {}: {}\n", id, cause);
    }
    if (options.json) {
        print_json(list, store, failures);
        return status;
    }
    Table rows{{"ID", "NAME", "KIND", "UNITS", "MEMORY", "DRIVER"}};
    for (auto hardware = list.devices.begin(); hardware != list.devices.end(); ++hardware) {
        const auto twin = std::find_if(list.devices.begin(), hardware,
                                       [&](const Hardware& other) { return same_processor(other, *hardware); });
        rows.push_back({hardware->id(), hardware->name, std::string(to_string(hardware->kind)),
                        std::to_string(hardware->compute_units), format_bytes(hardware->memory_bytes), hardware->driver,
                        twin == hardware ? "" : "the same processor as " + twin->id()});
    }
    print_table(rows);
    for (const Unavailable& missing : list.unavailable) {
        fmt::print("\n{} is unavailable: {}\n  {}\n", missing.framework, missing.reason, missing.fix);
    }
    print_peaks(list.devices, store, options.verbose);
    if (options.verbose) {
        std::for_each(list.devices.begin(), list.devices.end(), print_properties);
    }
    return status;
}

int ops_command(const Options& options) {
    const HostReport report = ask_host(host_of(options.device), {}, true);
    const HardwareList list = selected_devices(report, options.device);
    OpCatalog catalog = report.ops;
    if (!options.subject.empty()) {
        catalog.ops = {Engine().op(options.subject)};
    }
    std::erase_if(catalog.support, [&](const OpSupport& row) {
        return std::none_of(list.devices.begin(), list.devices.end(),
                            [&](const Hardware& h) { return h.id() == row.device; });
    });
    if (options.json) {
        print_json(catalog);
        return 0;
    }
    if (!options.subject.empty()) {
        print_description(catalog.ops.front());
    }
    Table rows{{"OP"}};
    std::transform(list.devices.begin(), list.devices.end(), std::back_inserter(rows.front()),
                   [](const Hardware& h) { return h.id(); });
    for (const OpInfo& op : catalog.ops) {
        auto& row = rows.emplace_back(1, op.name);
        for (const Hardware& hardware : list.devices) {
            std::vector<std::string> cells;
            for (const OpSupport& support : catalog.support) {
                if (support.op == op.name && support.device == hardware.id()) {
                    cells.push_back(fmt::format("{} ({})", support.implementation, type_list(support.types)));
                }
            }
            row.push_back(cells.empty() ? "-" : fmt::format("{}", fmt::join(cells, ", ")));
        }
    }
    print_table(rows);
    for (const ModuleFailure& failure : catalog.failures) {
        fmt::print("\n{} did not load: {}\n", failure.file, failure.reason);
    }
    return 0;
}

int selftest_command(const Options& options) {
    Engine engine;
    const std::vector<CaseResult> results = engine.self_test(
        options.device, {},
        [&](const CaseResult& result) {
            if (!options.json) {
                fmt::print("{:<8} {:<9} {}{}{}\n", to_string(result.outcome), result.device, result.name,
                           result.message.empty() ? "" : ": ", result.message);
                std::fflush(stdout);
            }
        },
        options.inputs);
    const auto count = [&](CaseOutcome outcome) {
        return std::count_if(results.begin(), results.end(),
                             [&](const CaseResult& result) { return result.outcome == outcome; });
    };
    if (options.json) {
        print_json(results);
    } else {
        fmt::print("{} passed, {} failed, {} skipped\n", count(CaseOutcome::passed), count(CaseOutcome::failed),
                   count(CaseOutcome::skipped));
    }
    return count(CaseOutcome::failed) == 0 ? 0 : 1;
}

} // namespace lathe::cli
