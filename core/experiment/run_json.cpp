#include "run_json.hpp"

#include <lathe/compute/json_members.hpp>

#include <fmt/core.h>

namespace lathe {

// Internal linkage, since other libraries may convert these types in their own way. An unnamed namespace would hide
// them from the argument-dependent lookup that nlohmann::json relies on.
#define LATHE_LOCAL_JSON(Type, ...)                                                                                    \
    static void to_json(nlohmann::json& json, const Type& value);   /* NOLINT(bugprone-macro-parentheses) */           \
    static void from_json(const nlohmann::json& json, Type& value); /* NOLINT(bugprone-macro-parentheses) */           \
    LATHE_JSON_MEMBERS(Type, __VA_ARGS__)

LATHE_LOCAL_JSON(Timing, median, low, high, samples)
LATHE_LOCAL_JSON(TraceEvent, activity, name, device, detail, start_ns, end_ns, bytes, thread, track, call, queued_ns,
                 submitted_ns)
LATHE_LOCAL_JSON(MemorySample, device, time_ns, bytes)
LATHE_LOCAL_JSON(Trace, events, dropped, memory, notes)
LATHE_LOCAL_JSON(KernelCounters, kernel, values)
LATHE_LOCAL_JSON(Tolerance, rtol, atol)
LATHE_LOCAL_JSON(Agreement, tolerance, elements, wrong, unwritten, max_error, worst, worst_output, worst_reference)
LATHE_LOCAL_JSON(Overrun, tensor, first, elements, size)
LATHE_LOCAL_JSON(StepResult, name, device, source, implementation, kernel, all_kernels, assembly, items, group_size,
                 time, bytes, flops, counters, why_no_counters, hardware, launch_local_bytes, arithmetic, knobs)
LATHE_LOCAL_JSON(StoredTensor, spec, blob)
LATHE_LOCAL_JSON(TensorResult, name, value, written, poison, current_on)
LATHE_LOCAL_JSON(CheckResult, tensor, against, reference, agreement)

LATHE_JSON_MEMBERS(Choices, device, variant, values)
LATHE_JSON_MEMBERS(Profiling, timeline, counters)

#define LATHE_RUN_MEMBERS                                                                                              \
    id, number, started_at, experiment, title, choices, status, message, unavailable, device, cache_warm, diagnostics, \
        build_log, output, values, steps, tensors, checks, overruns, time, samples_ms, compile_ms, launch_ms, trace,   \
        experiment_text, sources, profiling
#define LATHE_FOR_EACH(action, ...) NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(action, __VA_ARGS__))

void to_json(nlohmann::json& json, const Run& run) {
    const Run& value = run;
    json["format"] = run_format;
    LATHE_FOR_EACH(LATHE_JSON_WRITE, LATHE_RUN_MEMBERS)
}

void from_json(const nlohmann::json& json, Run& run) {
    if (const int format = json.value("format", run_format); format > run_format) {
        throw Error(ErrorCategory::storage, newer_format("the run", format, run_format));
    }
    Run& value = run;
    LATHE_FOR_EACH(LATHE_JSON_READ, LATHE_RUN_MEMBERS)
    if (run.status > Status::stopped) {
        throw Error(ErrorCategory::storage, "the run has a status that this version of Lathe does not know");
    }
}

std::vector<std::uint8_t> encode_run(const Run& run) {
    return nlohmann::json::to_cbor(nlohmann::json(run));
}

Run decode_run(std::string_view cbor) {
    try {
        return nlohmann::json::from_cbor(cbor).get<Run>();
    } catch (const nlohmann::json::exception& error) {
        throw Error(ErrorCategory::storage, fmt::format("the run is damaged: {}", error.what()));
    }
}

} // namespace lathe
