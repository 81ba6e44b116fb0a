#include "protocol.hpp"

#include <lathe/compute/json_members.hpp>
#include <lathe/experiment/run_json.hpp>

namespace lathe {

LATHE_JSON_MEMBERS(Progress, phase, text, fraction)
LATHE_JSON_MEMBERS(WorkerStatus, progress, limit, launches, extra_seconds, subject, framework)
LATHE_JSON_MEMBERS(Job, name, text, sources, data, choices, architecture, assembly, unrestricted, target, profiling)
LATHE_JSON_MEMBERS(Survey, hardware, identity, uses_host, cores, host_memory, tensor_bytes)
LATHE_JSON_MEMBERS(TrialOrder, slot, baseline, best_ms, burst, recheck)
LATHE_JSON_MEMBERS(TrialResult, run, cut_short, differs)
LATHE_JSON_MEMBERS(AttributeInfo, name, help, default_value, choices)
LATHE_JSON_MEMBERS(Operand, name, help, optional, may_alias, type, domain, setting)
LATHE_JSON_MEMBERS(OpExample, sizes, shapes, attributes)
LATHE_JSON_MEMBERS(OpInfo, name, plugin, summary, formula, inputs, outputs, attributes, types, example, gradient_of)
LATHE_JSON_MEMBERS(OpSupport, op, device, implementation, types)
LATHE_JSON_MEMBERS(ModuleFailure, file, reason)
LATHE_JSON_MEMBERS(OpCatalog, ops, support, failures)
LATHE_JSON_MEMBERS(CaseResult, device, name, outcome, message)

void record_failure(Run& run, const Error& error) {
    run.status = Status::invalid;
    run.message = error.what();
    if (const auto* compile = dynamic_cast<const CompileError*>(&error)) {
        run.status = Status::compile_error;
        run.build_log += compile->log();
        run.diagnostics.insert(run.diagnostics.end(), compile->diagnostics().begin(), compile->diagnostics().end());
    } else if (const auto* experiment = dynamic_cast<const ExperimentError*>(&error)) {
        run.diagnostics.push_back(experiment->diagnostic());
    } else {
        const ErrorCategory category = error.category();
        run.unavailable = category == ErrorCategory::framework || category == ErrorCategory::device ||
                          category == ErrorCategory::storage;
    }
}

} // namespace lathe
