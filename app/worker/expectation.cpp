#include "expectation.hpp"

#include <lathe/base/units.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lathe::worker {
namespace {

NamedTensor run_reference_kernel(const Stage& stage, const Check& check, std::string& against) {
    std::vector<StepResult> results;
    Pipeline pipeline(stage, {stage.place_reference(*check.reference)}, results);
    against = fmt::format("{} in {}", results.front().name, results.front().source);
    const TensorSet::Slot& slot = pipeline.tensors().slot(check.tensor.value);
    if (!slot.written) {
        throw Error(ErrorCategory::input, fmt::format("the reference kernel does not write {}", check.tensor.value));
    }
    pipeline.first_pass();
    stage.context().reporter.announce(Phase::checking, "Checking");
    if (const auto overruns = pipeline.tensors().overruns(); !overruns.empty()) {
        stage.context().reporter.retire();
        throw Error(ErrorCategory::input, "the reference kernel " + to_string(overruns.front()));
    }
    NamedTensor reference(slot.tensor.snapshot());
    if (slot.initial != nullptr) {
        return reference;
    }
    // A narrow integer equals the poison by chance now and then.
    const HostTensor& values = reference.values;
    const std::size_t unwritten = count_unwritten(values);
    if (unwritten > 0 && (is_floating(values.type()) || size_of(values.type()) >= 4 || unwritten == values.size())) {
        throw Error(ErrorCategory::input, fmt::format("the reference kernel left {} of {} unwritten",
                                                      format_count(unwritten, "element"), check.tensor.value));
    }
    if (const std::size_t nans = count_nans(values); nans > 0) {
        throw Error(ErrorCategory::input,
                    fmt::format("the reference kernel left NaN in {} of {}; {}", format_count(nans, "element"),
                                check.tensor.value, nan_advice(check.tensor.value)));
    }
    return reference;
}

} // namespace

Expectation expectation_of(const Stage& stage, const Check& check, const TensorSet& tensors) {
    const Span span(Activity::range, "reference", {}, 0, check.tensor.value);
    const Instance& instance = stage.instance();
    const TensorSpec& spec = tensors.slot(check.tensor.value).recipe.spec;
    std::string against = check.equals ? check.equals->value : check.file ? check.file->value : "";
    NamedTensor reference = check.reference
                                ? run_reference_kernel(stage, check, against)
                                : stage.context().warm.references.get(instance.reference_key(check, spec), [&] {
                                      return NamedTensor(instance.reference(check, spec, [&](const std::string& name) {
                                          return tensors.initial_values(name).values;
                                      }));
                                  });
    Tolerance tolerance = default_tolerance(spec.type, reference.values, instance.tolerance_factor(check, spec.type));
    // A default atol is rtol times the data's scale, so it follows a chosen rtol.
    if (check.rtol) {
        const Tolerance scaled = default_tolerance(ElementType::f32, reference.values);
        tolerance.rtol = instance.amount(*check.rtol);
        tolerance.atol = scaled.atol * tolerance.rtol / scaled.rtol;
    }
    tolerance.atol = check.atol ? instance.amount(*check.atol) : tolerance.atol;
    return {check.tensor.value, std::move(against), std::move(reference), tolerance};
}

std::size_t count_unwritten(const HostTensor& values) {
    const Poison poison(values.type());
    std::size_t unwritten = 0;
    for (std::size_t at = 0; at < values.bytes().size(); at += poison.bytes().size()) {
        unwritten += poison.is(values.bytes().data() + at) ? 1 : 0;
    }
    return unwritten;
}

std::size_t count_nans(const HostTensor& values) {
    std::array<double, 1024> block{};
    std::size_t nans = 0;
    for (std::size_t offset = 0; is_floating(values.type()) && offset < values.size(); offset += block.size()) {
        const auto part = std::span(block).first(std::min(block.size(), values.size() - offset));
        values.widen(offset, part);
        nans += std::ranges::count_if(part, [](double value) { return std::isnan(value); });
    }
    return nans;
}

bool is_all_nan(const HostTensor& values) {
    return values.size() > 0 && std::isnan(to_double(values.at(0))) && count_nans(values) == values.size();
}

std::string nan_advice(const std::string& tensor) {
    return fmt::format("a tensor with no fill starts as NaN, so give {} one if a kernel adds to it", tensor);
}

std::optional<Poison> poison_of(const TensorSet::Slot& slot, unsigned salt) {
    return slot.initial == nullptr ? std::optional(Poison(slot.recipe.spec.type, slot.written ? salt : 0))
                                   : std::nullopt;
}

} // namespace lathe::worker
