// lathe inspect: what the inspector finds in an experiment's kernels.
#include "inspect_focus.hpp"
#include "run_report.hpp"
#include "syntax.hpp"

#include <lathe/base/units.hpp>
#include <lathe/compute/device_host.hpp>
#include <lathe/engine/inspecting.hpp>
#include <lathe/inspection/wording.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace lathe::cli {
namespace {

Json json_of(const LaunchInspection& launch) {
    Json accesses = Json::array();
    for (const AccessFigures& figures : launch.figures) {
        const bool shared = figures.space == MemorySpace::shared;
        Json row{{"file", figures.place.file},
                 {"line", figures.place.line},
                 {"memory", figures.memory},
                 {"space", shared ? "shared" : "global"},
                 {"access", to_string(figures.kind)},
                 {"requests", figures.requests},
                 {shared ? "passes" : "sectors", figures.cost},
                 {"ideal", figures.ideal}};
        if (shared) {
            row["ways"] = figures.worst_ways;
        }
        accesses.push_back(std::move(row));
    }
    return {{"kernel", launch.kernel},        {"simulator", launch.simulator},
            {"groups", launch.groups},        {"inspected_groups", launch.inspected_groups},
            {"cut_short", launch.cut_short},  {"notes", launch.notes},
            {"accesses", std::move(accesses)}};
}

void print_json(const Inspection& inspection, const FocusOptions& focus) {
    Json findings = Json::array();
    Json launches = Json::array();
    bool sampled = false;
    for (const LaunchInspection& launch : inspection.launches) {
        for (const Finding& finding : launch.findings) {
            findings.push_back({{"kind", to_string(finding.kind)},
                                {"severity", to_string(severity_of(finding.kind))},
                                {"file", finding.place.file},
                                {"line", finding.place.line},
                                {"message", finding.message},
                                {"memory", finding.memory},
                                {"kernel", launch.kernel},
                                {"count", finding.count}});
            if (finding.moment) {
                findings.back().update({{"block", finding.moment->group}, {"thread", finding.moment->thread}});
            }
            if (finding.element) {
                findings.back()["element"] = *finding.element;
            }
        }
        launches.push_back(json_of(launch));
        add_focus(focus, launch, launches.back());
        sampled = sampled || launch.inspected_groups < launch.groups;
    }
    print_object({{"findings", std::move(findings)}, {"sampled", sampled}, {"launches", std::move(launches)}});
}

void print_findings(const LaunchInspection& launch) {
    for (const Finding& finding : launch.findings) {
        const Severity severity = severity_of(finding.kind);
        const std::string times =
            severity == Severity::error && finding.count > 1 ? ", " + format_count(finding.count, "time") : "";
        fmt::print("{}\n",
                   to_string(Diagnostic{finding.place.file, finding.place.line, 0, severity,
                                        fmt::format("{} [{}{}]", finding.message, to_string(finding.kind), times)}));
    }
    fmt::print("{}{}: {}\n", launch.findings.empty() ? "" : "\n", launch.kernel, format_tally(launch));
    for (const std::string& note : launch.notes) {
        fmt::print("Note: {}.\n", note);
    }
}

void print_figures(const LaunchInspection& launch) {
    std::vector<std::vector<std::string>> rows{{"LINE", "ACCESS", "REQUESTS", "COST OF EACH", "IDEAL"}};
    for (const AccessFigures& figures : launch.figures) {
        rows.push_back({short_place(figures.place), fmt::format("{} {}", to_string(figures.kind), figures.memory),
                        format_count(figures.requests), format_cost(figures),
                        format_per_request(figures.ideal, figures)});
    }
    if (!launch.figures.empty()) {
        fmt::print("\n");
        print_table(rows);
    }
}

/// Calls `change` on every place that a launch names.
template <typename Change>
void for_places(LaunchInspection& launch, const Change& change) {
    const auto each = [&](auto& entries) {
        for (auto& entry : entries) {
            change(entry.place);
        }
    };
    each(launch.findings);
    each(launch.figures);
    if (launch.trace) {
        each(launch.trace->sites);
        std::for_each(launch.trace->barriers.begin(), launch.trace->barriers.end(), change);
    }
    if (launch.history) {
        each(launch.history->events);
    }
}

int inspect_command(const Options& options, const FocusOptions& wanted) {
    const std::string framework = framework_of(options.device);
    if (!framework.empty() && framework != "emulator" && framework != "cuda" && framework != "opencl") {
        throw Error(
            ErrorCategory::input,
            fmt::format("kernels are inspected as cuda or as opencl, so --device cannot be {}", options.device));
    }
    const InspectionFocus focus = focus_of(wanted);
    const Project project = open_project(options);
    Inspection inspection = inspect({project, options.choices(), options.timeouts()}, {}, {}, focus);
    if (inspection.run.status != Status::unchecked && inspection.run.status != Status::wrong) {
        return report(options, as_seen_from_here(inspection.run, options, project));
    }
    require_focus(wanted, inspection.launches);
    const std::filesystem::path folder = std::filesystem::path(options.subject).parent_path();
    for (LaunchInspection& launch : inspection.launches) {
        for_places(launch, [&](Place& place) { place.file = (folder / place.file).lexically_normal().string(); });
    }
    if (options.json) {
        print_json(inspection, wanted);
        return exit_status(inspection.run);
    }
    for (const LaunchInspection& launch : inspection.launches) {
        fmt::print("{}", &launch == &inspection.launches.front() ? "" : "\n");
        print_findings(launch);
        if (focus.exclusive) {
            print_focus(wanted, launch);
        } else {
            print_figures(launch);
        }
    }
    if (project.is_bare()) {
        fmt::print("\nThe arguments were guessed, and a wrong guess can look like an error; 'lathe run' shows them.\n");
    }
    return exit_status(inspection.run);
}

} // namespace

Command declare_inspect(Syntax& syntax) {
    syntax.source();
    syntax.timeout();
    const auto focus = std::make_shared<FocusOptions>();
    syntax.option("--block", focus->block, "X[,Y,Z]", "Lists what this block reads and writes, barrier by barrier");
    syntax.option("--warp", focus->warp, "N", "The same for one warp of that block, or of block 0");
    syntax.option("--thread", focus->thread, "X[,Y,Z]",
                  "Lists every access of one thread of that block, or of block 0");
    syntax.option("--who", focus->who, "TENSOR[I]", "Lists the threads and lines that write and read one element");
    syntax.option("--launch", focus->launch, "N", "Inspects only the Nth kernel of several, counted from 1");
    return [focus](const Options& options) { return inspect_command(options, *focus); };
}

} // namespace lathe::cli
