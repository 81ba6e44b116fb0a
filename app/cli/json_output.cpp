#include "json_output.hpp"

#include <lathe/compute/device_host.hpp>
#include <lathe/experiment/explanation.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace lathe::cli {
namespace {

template <typename Range, typename Convert>
Json array_of(const Range& range, Convert&& convert) {
    Json array = Json::array();
    for (const auto& item : range) {
        array.push_back(convert(item));
    }
    return array;
}

Json or_null(const std::optional<std::size_t>& number) {
    return number ? Json(*number) : Json();
}

Json type_names(const std::vector<ElementType>& types) {
    return array_of(types, [](ElementType type) { return to_string(type); });
}

Json json_of(const KernelInfo& kernel) {
    return {{"name", kernel.name},
            {"file", kernel.file},
            {"line", kernel.line},
            {"parameters", array_of(kernel.parameters,
                                    [](const Parameter& p) {
                                        return Json{{"name", p.name}, {"type", p.type_name}};
                                    })},
            {"registers", or_null(kernel.registers)},
            {"spill_bytes", or_null(kernel.spill_bytes)},
            {"private_bytes", or_null(kernel.private_bytes)},
            {"local_bytes", or_null(kernel.local_bytes)}};
}

Json json_of(const Explanation& explanation) {
    if (explanation.sentence.empty()) {
        return {};
    }
    const std::optional<Bottleneck>& found = explanation.bottleneck;
    Json object = {{"step", explanation.step},
                   {"bound", found ? Json(to_string(found->bound)) : Json()},
                   {"sentence", explanation.sentence},
                   {"advice", explanation.advice}};
    if (found) {
        const Peak peak = found->bound == Bound::compute  ? explanation.work.arithmetic
                          : found->bound == Bound::memory ? Peak::memory
                                                          : Peak::launch;
        object.update({{"share", found->share},
                       {"peak", found->cached ? "cache" : info_of(peak).key},
                       {"roof", found->roof},
                       {"above_peak", found->above_peak()}});
    } else {
        object["lacks"] = explanation.lack == Explanation::Lack::peaks ? "peaks" : "work";
    }
    return object;
}

Json json_of(const StepOccupancy& occupancy) {
    const std::optional<Occupancy>& found = occupancy.launched;
    Json object = {{"theoretical", found ? Json(found->share) : Json()}, {"sentence", occupancy.sentence}};
    if (found) {
        object.update({{"groups", found->groups},
                       {"warps", found->warps},
                       {"limited_by", array_of(found->limits(), [](Resource one) { return to_string(one); })},
                       {"registers", occupancy.needs.registers},
                       {"local_bytes", occupancy.needs.local_bytes},
                       {"waves", occupancy.waves}});
    }
    return object;
}

Json json_of(const Peaks& peaks) {
    Json object = {{"measured_at", peaks.measured_at}, {"crowded", peaks.crowded}};
    for (const auto& [peak, figure] : peaks.figures) {
        object[std::string(info_of(peak).key)] = {{"value", figure.value ? Json(*figure.value) : Json()},
                                                  {"unit", info_of(peak).unit},
                                                  {"note", figure.note},
                                                  {"failed", figure.failed}};
    }
    object["bandwidths"] = array_of(peaks.bandwidths, [](const BandwidthSample& sample) {
        return Json{{"bytes", sample.bytes}, {"per_second", sample.per_second}};
    });
    return object;
}

void add_limits(Json& object, const Run& run) {
    const PeakStore store(peaks_directory());
    object["limit"] = json_of(explain(run, store));
    for (std::size_t index = 0; index < run.steps.size(); ++index) {
        const StepResult& step = run.steps[index];
        Json& own = object["steps"][index];
        own["limit"] = json_of(explain_step(run, index, store));
        own["occupancy"] = run.tensors.empty() ? Json() : json_of(occupancy_of(run, step));
        if (run.profiling.counters) {
            own["counters"] = array_of(step.counters, [](const KernelCounters& counters) {
                return Json{{"kernel", counters.kernel}, {"values", counters.values}};
            });
            own["why_no_counters"] = step.counters.empty() ? Json(why_no_counters(run, step)) : Json();
        }
    }
}

void add_compilation(Json& object, const Run& run) {
    std::string assembly;
    object["registers"] = Json::object();
    object["kernels"] = Json::array();
    object["listings"] = Json::array();
    for (const StepResult& step : run.steps) {
        for (const KernelInfo& kernel : step.all_kernels) {
            object["kernels"].push_back(json_of(kernel));
            if (kernel.registers) {
                object["registers"][kernel.name] = *kernel.registers;
            }
        }
        for (const Assembly& listing : step.assembly) {
            object["listings"].push_back(
                {{"source", step.source}, {"language", listing.language}, {"text", listing.text()}});
        }
        assembly += step.assembly.empty() ? "" : step.assembly.front().text();
    }
    object["assembly"] = assembly;
}

void add_execution(Json& object, const Run& run) {
    object["values"] = Json::object();
    for (const auto& [name, value] : run.values) {
        object["values"][name] = value;
    }
    object["steps"] = array_of(run.steps, [](const StepResult& step) {
        return Json{{"name", step.name},        {"device", step.device},
                    {"source", step.source},    {"implementation", step.implementation},
                    {"knobs", step.knobs},      {"global", step.items},
                    {"local", step.group_size}, {"time_ms", json_of_time(step.time)},
                    {"bytes", step.bytes},      {"flops", step.flops}};
    });
    object["tensors"] = array_of(run.tensors, [](const TensorResult& tensor) {
        return Json{{"name", tensor.name},
                    {"type", to_string(tensor.value.spec.type)},
                    {"shape", tensor.value.spec.shape},
                    {"written", tensor.written}};
    });
    object["checks"] = array_of(run.checks, [](const CheckResult& check) {
        const Agreement& found = check.agreement;
        return Json{{"tensor", check.tensor},       {"against", check.against},     {"passed", found.passed()},
                    {"elements", found.elements},   {"wrong", found.wrong},         {"unwritten", found.unwritten},
                    {"max_error", found.max_error}, {"rtol", found.tolerance.rtol}, {"atol", found.tolerance.atol}};
    });
    object["overruns"] = array_of(run.overruns, [](const Overrun& overrun) {
        return Json{{"tensor", overrun.tensor}, {"first", overrun.first}, {"elements", overrun.elements}};
    });
    object["output"] = run.output;
}

} // namespace

Json json_of_time(const Timing& time) {
    return time.samples == 0
               ? Json()
               : Json{{"median", time.median}, {"low", time.low}, {"high", time.high}, {"samples", time.samples}};
}

void print_object(const Json& members) {
    Json object = {{"format", 1}};
    object.update(members);
    // A kernel may print any bytes, and a compiler may quote them.
    fmt::print("{}\n", object.dump(2, ' ', false, Json::error_handler_t::replace));
}

void print_json(const Run& run, const std::optional<RunSummary>& baseline) {
    Json object = {{"status", to_string(run.status)},
                   {"message", run.message},
                   {"device", run.device ? Json(run.device->id()) : Json()},
                   {"device_name", run.device ? Json(run.device->name) : Json()},
                   {"time_ms", json_of_time(run.time)},
                   {"emulated", is_emulated(run)},
                   {"cache", run.cache_warm ? "warm" : "cold"},
                   {"diagnostics", array_of(run.diagnostics, [](const Diagnostic& d) {
                        return Json{{"file", d.file},
                                    {"line", d.line},
                                    {"column", d.column},
                                    {"severity", to_string(d.severity)},
                                    {"message", d.message}};
                    })}};
    if (run.number != 0) {
        object["run"] = run.number;
    }
    if (const auto comparison = verdict_of(run, baseline).comparison) {
        object["baseline"] = {{"run", baseline->number},
                              {"change", to_string(comparison->change)},
                              {"speedup", comparison->speedup},
                              {"low", comparison->low},
                              {"high", comparison->high}};
    }
    if (run.status == Status::compiled) {
        add_compilation(object, run);
    } else {
        add_execution(object, run);
        add_limits(object, run);
    }
    print_object(object);
}

void print_json(const HardwareList& list, const PeakStore& store, const std::map<std::string, std::string>& failures) {
    const auto device = [&](const Hardware& hardware) {
        const Peaks* peaks = store.find(hardware);
        const auto failure = failures.find(hardware.id());
        const auto first = std::find_if(list.devices.begin(), list.devices.end(),
                                        [&](const Hardware& other) { return same_processor(other, hardware); });
        Json properties = Json::object();
        for (const Property& property : hardware.properties) {
            properties[property.name] = property.value;
        }
        return Json{{"id", hardware.id()},
                    {"host", host_of(hardware).empty() ? Json() : Json(host_of(hardware))},
                    {"name", hardware.name},
                    {"kind", to_string(hardware.kind)},
                    {"framework", hardware.framework},
                    {"vendor", hardware.vendor},
                    {"compute_units", hardware.compute_units},
                    {"memory_bytes", hardware.memory_bytes},
                    {"uuid", hardware.uuid},
                    {"pci_address", hardware.pci_address},
                    {"driver", hardware.driver},
                    {"architecture", hardware.architecture},
                    {"processor", first->id()},
                    {"peaks", peaks != nullptr ? json_of(*peaks) : Json()},
                    {"peaks_error", failure != failures.end() ? Json(failure->second) : Json()},
                    {"properties", std::move(properties)}};
    };
    print_object({{"devices", array_of(list.devices, device)},
                  {"unavailable", array_of(list.unavailable, [](const Unavailable& missing) {
                       return Json{{"framework", missing.framework}, {"reason", missing.reason}, {"fix", missing.fix}};
                   })}});
}

void print_json(const OpCatalog& catalog) {
    const auto operand = [](const Operand& one) {
        return Json{{"name", one.name}, {"help", one.help}, {"optional", one.optional}};
    };
    const auto attribute = [](const AttributeInfo& one) {
        return Json{{"name", one.name},
                    {"help", one.help},
                    {"default", std::visit([](const auto& value) { return Json(value); }, one.default_value)},
                    {"choices", one.choices}};
    };
    const auto op = [&](const OpInfo& info) {
        Json implementations = Json::array();
        for (const OpSupport& row : catalog.support) {
            if (row.op == info.name) {
                implementations.push_back(
                    {{"device", row.device}, {"name", row.implementation}, {"types", type_names(row.types)}});
            }
        }
        return Json{{"name", info.name},
                    {"plugin", info.plugin},
                    {"summary", info.summary},
                    {"formula", info.formula},
                    {"inputs", array_of(info.inputs, operand)},
                    {"outputs", array_of(info.outputs, operand)},
                    {"attributes", array_of(info.attributes, attribute)},
                    {"implementations", std::move(implementations)}};
    };
    print_object(
        {{"ops", array_of(catalog.ops, op)}, {"failures", array_of(catalog.failures, [](const ModuleFailure& f) {
                                                  return Json{{"file", f.file}, {"reason", f.reason}};
                                              })}});
}

void print_json(const std::vector<CaseResult>& results) {
    Json object;
    for (const CaseOutcome outcome : {CaseOutcome::passed, CaseOutcome::failed, CaseOutcome::skipped}) {
        object[std::string(to_string(outcome))] =
            std::count_if(results.begin(), results.end(), [&](const auto& r) { return r.outcome == outcome; });
    }
    object["cases"] = array_of(results, [](const CaseResult& result) {
        return Json{{"device", result.device},
                    {"name", result.name},
                    {"outcome", to_string(result.outcome)},
                    {"message", result.message}};
    });
    print_object(object);
}

} // namespace lathe::cli
