#include "verdict.hpp"

#include <lathe/base/units.hpp>
#include <lathe/compute/device_host.hpp>

#include <fmt/core.h>

namespace lathe {
namespace {

void append(std::string& text, std::string_view separator, std::string_view part) {
    text += text.empty() ? "" : separator;
    text += part;
}

std::string describe_change(const Comparison& comparison, std::int64_t baseline) {
    const bool faster = comparison.speedup >= 1;
    const std::string ratio =
        fmt::format("{}× {} than run {}", format_number(faster ? comparison.speedup : 1 / comparison.speedup),
                    faster ? "faster" : "slower", baseline);
    if (comparison.change == Change::same) {
        return fmt::format("same as run {}", baseline);
    }
    return comparison.change == Change::unclear ? fmt::format("no clear change from run {}", baseline) : ratio;
}

/// A rate is given only when every step declares its part: the time covers them all.
std::string describe_throughput(const Run& run) {
    std::string text;
    for (const auto member : {&StepResult::bytes, &StepResult::flops}) {
        if (const double total = declared_work(run, member); total > 0) {
            append(text, ", ",
                   format_rate(total * 1e3 / run.time.median, member == &StepResult::bytes ? "B/s" : "FLOP/s"));
        }
    }
    return text;
}

std::string describe_checks(const Run& run) {
    std::string text;
    for (const CheckResult& check : run.checks) {
        const Agreement& agreement = check.agreement;
        const std::string closeness =
            agreement.max_error == 0
                ? "exactly"
                : fmt::format("within {} (rtol {}, atol {})", format_number(agreement.max_error),
                              format_number(agreement.tolerance.rtol), format_number(agreement.tolerance.atol));
        append(text, "; ",
               fmt::format("{} matches {} {}, over {}", check.tensor, check.against, closeness,
                           format_count(agreement.elements, "element")));
    }
    return text;
}

std::string describe_faults(const Run& run) {
    std::string text;
    for (const Overrun& overrun : run.overruns) {
        append(text, "; ", to_string(overrun));
    }
    for (const CheckResult& check : run.checks) {
        if (!check.agreement.passed()) {
            TensorSpec spec = check.reference.spec;
            for (const TensorResult& tensor : run.tensors) {
                spec = tensor.name == check.tensor ? tensor.value.spec : spec;
            }
            append(text, "; ", describe(check.agreement, check.tensor, spec));
        }
    }
    return text;
}

std::string detail_of(const Run& run) {
    if (!run.message.empty()) {
        return run.message;
    }
    if (run.status == Status::unchecked) {
        return "it wrote nothing out of bounds, but no check says that its results are right";
    }
    return run.status == Status::correct ? describe_checks(run) : describe_faults(run);
}

} // namespace

double declared_work(const Run& run, double StepResult::*member) {
    double total = 0;
    for (const StepResult& step : run.steps) {
        if (step.*member <= 0 && (member != &StepResult::flops || !step.source.empty())) {
            return 0;
        }
        total += step.*member;
    }
    return total;
}

bool is_emulated(const Run& run) {
    return std::any_of(run.steps.begin(), run.steps.end(),
                       [](const StepResult& step) { return framework_of(step.device) == "emulator"; });
}

Verdict verdict_of(const Run& run, const std::optional<RunSummary>& baseline) {
    Verdict verdict{.status = std::string(label(run.status)), .detail = detail_of(run)};
    if (run.time.samples == 0) {
        return verdict;
    }
    verdict.time = format_time(run.time.median);
    verdict.noise =
        run.time.samples < samples_for_interval ? format_count(run.time.samples, "sample") : format_noise(run.time);
    verdict.noise += is_emulated(run) ? ", emulated" : "";
    // A wrong kernel is not faster than anything.
    if (!run.passed() || run.time.median <= 0) {
        return verdict;
    }
    verdict.throughput = is_emulated(run) ? "" : describe_throughput(run);
    if (baseline && baseline->time.median > 0) {
        verdict.comparison = compare(baseline->time, run.time);
        verdict.change = describe_change(*verdict.comparison, baseline->number);
    }
    return verdict;
}

} // namespace lathe
