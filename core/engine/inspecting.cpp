#include "inspecting.hpp"

#include "fitting.hpp"
#include "worker_slot.hpp"

#include <lathe/compute/device_host.hpp>
#include <lathe/experiment/run_json.hpp>

namespace lathe {
namespace {

/// "emulator" or "opencl": the one that is asked for, unless only the other can run the experiment.
std::string simulated_framework(const Project& project, const Choices& choices) {
    const std::string asked = framework_of(choices.device) == "opencl" ? "opencl" : "emulator";
    const auto able =
        runnable_frameworks(project.parse(), project.bundle(false), choices.variant, {"emulator", "opencl"});
    return able.size() == 1 ? able.front() : asked;
}

} // namespace

Inspection inspect(const RunRequest& request, const Control& control, const EngineOptions& options,
                   const InspectionFocus& focus) {
    WorkerSlot slot(options);
    Inspection result;
    const auto perform = [&](const std::string& kind, const Project& project, const Choices& choices) {
        const Bundle bundle = project.bundle(kind == "inspect");
        Exchange exchange{control, request.timeouts};
        const Job job = make_job(bundle, choices, exchange.files);
        Run run;
        try {
            const nlohmann::json answer =
                slot.request({{"kind", kind}, {"job", job}, {"focus", focus}}, exchange).header.at("value");
            answer.get_to(run);
            result.launches = answer.value("launches", result.launches);
        } catch (const WorkerLost& lost) {
            run = lost_run(lost, exchange);
        }
        run.output = std::move(exchange.output);
        run.sources = bundle.sources;
        return run;
    };

    Project project = request.project;
    Choices choices = request.choices;
    Run& run = result.run;
    try {
        choices.device = on_host(host_of(choices.device), simulated_framework(project, choices));
        run.status = Status::compiled;
        std::vector<Diagnostic> notes;
        if (needs_fitting(project.parse(), choices)) {
            run = compile_for_fitting(project, choices, std::bind_front(perform, "compile"));
            notes = run.status == Status::compiled ? fit_steps(project, run) : notes;
            if (framework_of(choices.device) == "opencl") {
                slot.dismiss(); // Its driver has an LLVM of its own, which is best kept from Oclgrind's.
            }
        }
        if (run.status == Status::compiled) {
            run = perform("inspect", project, choices);
            run.diagnostics.insert(run.diagnostics.begin(), notes.begin(), notes.end());
        }
    } catch (const Error& error) {
        record_failure(run, error);
    }
    run.experiment = project.path.string();
    run.experiment_text = std::move(project.text);
    run.choices = std::move(choices);
    for (const LaunchInspection& launch : result.launches) {
        if (run.passed() && !launch.findings.empty() && severity_of(launch.findings.front().kind) == Severity::error) {
            run.status = Status::wrong;
        }
    }
    return result;
}

} // namespace lathe
