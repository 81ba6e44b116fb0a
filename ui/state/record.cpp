#include "record.hpp"

#include <lathe/compute/device_host.hpp>
#include <lathe/experiment/experiment.hpp>

#include <algorithm>

namespace lathe::ui {
namespace {

/// For each step, the tensors that its kernel takes. Empty when that cannot be told.
std::vector<std::vector<std::string>> argumentsOf(const Run& run) {
    std::vector<std::vector<std::string>> steps;
    try {
        const Experiment experiment = parse_experiment(run.experiment_text, run.experiment);
        for (std::size_t index = 0; index < std::min(run.steps.size(), experiment.steps.size()); ++index) {
            const std::string& device = run.steps[index].device;
            const StepKeys keys = experiment.steps[index].effective(framework_of(device), run.choices.variant);
            std::vector<std::string>& names = steps.emplace_back();
            for (const ArgumentSpec& argument : keys.args ? keys.args->value : std::vector<ArgumentSpec>()) {
                names.push_back(argument.formula.value);
            }
        }
    } catch (const ExperimentError&) {
        // The run ended on this mistake, and has no tensors.
    }
    return steps;
}

/// The last step that may write the tensor, or else the last that takes it.
const StepResult* launchOf(const Run& run, const std::vector<std::vector<std::string>>& arguments,
                           const std::string& tensor) {
    const StepResult* reader = run.steps.size() == 1 ? &run.steps.front() : nullptr;
    const StepResult* writer = nullptr;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        const StepResult& step = run.steps[index];
        for (std::size_t place = 0; place < arguments[index].size(); ++place) {
            if (arguments[index][place] == tensor) {
                const bool constant =
                    step.kernel && place < step.kernel->parameters.size() && step.kernel->parameters[place].read_only;
                (constant ? reader : writer) = &step;
            }
        }
    }
    return writer != nullptr ? writer : reader;
}

/// An integer can equal the poison by chance. A check knows whether any did; without one, a narrow type is taken to
/// have unwritten elements only if its first or its last is one.
bool mayBeUnwritten(const Evidence& tensor, const CheckResult* check) {
    if (is_floating(tensor.spec.type) || !tensor.value || tensor.value->size() == 0) {
        return true;
    }
    if (check != nullptr) {
        return check->agreement.unwritten > 0;
    }
    const Poison poison(tensor.spec.type, tensor.poison.value_or(0));
    const std::span<const std::byte> bytes = tensor.value->bytes().view();
    const std::size_t width = size_of(tensor.spec.type);
    return width >= 4 || poison.is(bytes.data()) || poison.is(bytes.last(width).data());
}

} // namespace

SharedRecord makeRecord(Run run, std::optional<RunSummary> baseline, const TensorLoader& load) {
    auto record = std::make_shared<Record>(Record{std::move(run), std::move(baseline)});
    const Run& ran = record->run;
    const auto arguments = ran.steps.size() > 1 ? argumentsOf(ran) : std::vector<std::vector<std::string>>();
    for (const TensorResult& tensor : ran.tensors) {
        Evidence evidence{.name = tensor.name,
                          .spec = tensor.value.spec,
                          .value = load(tensor.value),
                          .poison = tensor.poison,
                          .written = tensor.written,
                          .blob = tensor.value.blob,
                          .currentOn = tensor.current_on};
        // Of several checks on one tensor, the first that failed is the one to look at.
        const CheckResult* shown = nullptr;
        for (const CheckResult& check : ran.checks) {
            if (check.tensor == tensor.name && !evidence.wrong) {
                shown = &check;
                evidence.reference = load(check.reference);
                evidence.tolerance = check.agreement.tolerance;
                evidence.wrong = !check.agreement.passed();
            }
        }
        if (!mayBeUnwritten(evidence, shown)) {
            evidence.poison.reset();
        }
        if (const StepResult* launch = launchOf(ran, arguments, tensor.name)) {
            evidence.items = launch->items;
            evidence.groupSize = launch->group_size;
        }
        record->tensors.push_back(std::move(evidence));
    }
    return record;
}

} // namespace lathe::ui
