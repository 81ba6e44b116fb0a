#include "explanation.hpp"

#include <lathe/base/units.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace lathe {
namespace {

double tensor_bytes(const Run& run) {
    double total = 0;
    for (const TensorResult& tensor : run.tensors) {
        total += static_cast<double>(tensor.value.spec.bytes());
    }
    return total;
}

bool asks_for_tensor_cores(const Run& run, const StepResult& step) {
    if (step.source.empty()) {
        return step.implementation.starts_with("cublas") || step.implementation.starts_with("cudnn");
    }
    const auto source = run.sources.find(step.source);
    constexpr std::array spellings{"mma_sync", "mma.sync", "wgmma.", "tcgen05.mma"};
    return source != run.sources.end() && std::any_of(spellings.begin(), spellings.end(), [&](const char* spelling) {
               return source->second.find(spelling) != std::string::npos;
           });
}

std::string roof_in_words(const Bottleneck& found, Peak arithmetic) {
    if (found.bound == Bound::memory) {
        const std::string rate = format_peak(Peak::memory, found.roof);
        return found.cached ? fmt::format("the {} measured for data that fits in cache", rate)
                            : "the measured peak of " + rate;
    }
    const std::string_view key = info_of(arithmetic).key;
    const std::size_t split = key.find('_');
    return fmt::format("the measured {}{} peak of {}", key.substr(split + 1),
                       split == std::string_view::npos ? "" : " tensor-core", format_peak(arithmetic, found.roof));
}

std::string_view cause_of_excess(const Run& run, const StepResult& step, const Bottleneck& found, bool crowded) {
    const bool op = step.source.empty();
    if (found.bound == Bound::memory && step.bytes > 2 * tensor_bytes(run)) {
        return "'bytes' is more than reading and writing every tensor once, so it counts what a cache serves";
    }
    if (crowded) {
        return "the machine was busy when its peaks were measured";
    }
    if (run.status == Status::unchecked && !op && found.share > 2) {
        return "nothing checks the result, so the kernel may skip part of the declared work";
    }
    if (found.bound == Bound::compute && op && step.name.starts_with("conv")) {
        return "the library may use an algorithm with fewer operations, such as Winograd's";
    }
    if (found.share > 2) {
        return op                             ? "the op may not need all of its operands"
               : found.bound == Bound::memory ? "'bytes' may count more than the kernel moves"
                                              : "'flops' may count more than the kernel does";
    }
    return found.bound == Bound::memory && found.cached
               ? "a cache serves this pattern better than it served the probe"
               : "the device may have been busy when its peaks were measured, or the declared work is too high";
}

std::string_view advice_for(const Workload& work, const Bottleneck& found) {
    if (found.above_peak()) {
        return "compare the declared work with the kernel, and measure the peaks again on an idle device";
    }
    if (found.bound == Bound::launch) {
        return "the kernel hardly counts at this size: give each launch more work, or fuse steps";
    }
    const bool memory = found.bound == Bound::memory;
    if (found.share >= 0.7) {
        return memory ? "little is left to gain, except by moving fewer bytes: fuse steps, or use a narrower type"
                      : "little is left to gain, except by fewer operations or a narrower type";
    }
    if (!memory && work.bytes == 0) {
        return "declare 'bytes' too, to see whether memory is nearer to its limit";
    }
    return memory ? "look for accesses that are strided or repeated, and for too few groups to hide their latency"
                  : "look for chains of dependent operations, for loads that a tile could reuse, and for code that "
                    "is not vectorised";
}

void put_in_words(Explanation& result, const Run& run, const Bottleneck& found, bool crowded) {
    const std::string share = format_share(found.share);
    if (found.bound == Bound::launch) {
        result.sentence = fmt::format("launch-bound: an empty launch takes {}, {}", format_time(found.roof),
                                      found.share < 1 ? share + " of its time" : "which is no less");
    } else if (const std::string roof = roof_in_words(found, result.work.arithmetic); found.above_peak()) {
        result.sentence = fmt::format("above the peak: {} of {}; {}", share, roof,
                                      cause_of_excess(run, run.steps[result.step], found, crowded));
    } else {
        result.sentence = fmt::format("{}-bound: {} of {}", to_string(found.bound), share, roof);
    }
    result.advice = advice_for(result.work, found);
}

std::string why_no_occupancy(const Hardware& hardware, const StepResult& step) {
    if (hardware.kind == HardwareKind::cpu) {
        return "a CPU runs one group at a time on each core, so it has no occupancy";
    }
    if (!step.kernel) {
        return "an op does not tell what its kernels use; its counters give the achieved occupancy";
    }
    if (!hardware.architecture.starts_with("sm_")) {
        return "this driver does not tell how many groups a compute unit holds";
    }
    if (find_multiprocessor(hardware.architecture) == nullptr) {
        return "this version of Lathe does not know the multiprocessors of " + hardware.architecture;
    }
    return step.kernel->registers ? "" : "the compiler did not tell how many registers the kernel uses";
}

std::size_t product(const std::vector<std::size_t>& counts) {
    return std::accumulate(counts.begin(), counts.end(), std::size_t{1}, std::multiplies());
}

} // namespace

Peak arithmetic_of(const Run& run, const StepResult& step, const Peaks& peaks) {
    const bool op = step.source.empty();
    const bool wide = step.arithmetic == "f64";
    const bool narrow = step.arithmetic == "f16" || step.arithmetic == "bf16";
    const Peak tensor = wide ? Peak::tensor_f64 : narrow ? Peak::tensor_f16 : Peak::tensor_tf32;
    // A library keeps f32 off the tensor cores unless it is allowed tf32.
    if (asks_for_tensor_cores(run, step) && peaks[tensor] && !(op && step.arithmetic == "f32")) {
        return tensor;
    }
    return wide ? Peak::f64 : narrow && !op && peaks[Peak::f16] ? Peak::f16 : Peak::f32;
}

const Hardware& hardware_of(const Run& run, const StepResult& step) {
    return step.hardware.framework.empty() && run.device && run.device->id() == step.device ? *run.device
                                                                                            : step.hardware;
}

Explanation explain_step(const Run& run, std::size_t step, const PeakStore& store) {
    const StepResult& own = run.steps.at(step);
    const Hardware& hardware = hardware_of(run, own);
    Explanation result{.step = step,
                       .work = {own.time.median, own.bytes, own.flops, std::min(own.bytes, tensor_bytes(run))}};
    if (!run.passed() || !(own.time.median > 0) || !has_peaks(hardware)) {
        return result;
    }
    const Peaks* peaks = store.find(hardware);
    if (peaks != nullptr) {
        result.work.arithmetic = arithmetic_of(run, own, *peaks);
        result.bottleneck = find_bottleneck(result.work, *peaks);
    }
    if (peaks != nullptr && result.bottleneck) {
        put_in_words(result, run, *result.bottleneck, peaks->crowded);
    } else if (own.bytes == 0 && own.flops == 0) {
        result.lack = Explanation::Lack::work;
        result.sentence = "to see what limits it, declare the step's 'bytes' and 'flops'";
        result.advice = "in the experiment's [[step]], write what one launch has to move and to compute, as in "
                        "bytes = \"12 * n\" and flops = \"2 * n\"";
    } else {
        result.lack = Explanation::Lack::peaks;
        result.sentence = fmt::format("to see what limits it, measure the peaks of {}{}", own.device,
                                      peaks != nullptr ? " again" : "");
        result.advice = store.problem(hardware);
    }
    return result;
}

Explanation explain(const Run& run, const PeakStore& store) {
    const auto rank = [](const Explanation& one) {
        return std::pair(one.bottleneck && one.bottleneck->above_peak(), one.work.milliseconds);
    };
    Explanation chosen;
    double total_ms = 0;
    for (std::size_t step = 0; step < run.steps.size(); ++step) {
        Explanation next = explain_step(run, step, store);
        total_ms += next.work.milliseconds;
        if (rank(next) > rank(chosen)) {
            chosen = std::move(next);
        }
    }
    if (run.steps.size() > 1 && chosen.bottleneck) {
        chosen.sentence =
            fmt::format("step {} ({}, {} of the time) is {}", chosen.step + 1, run.steps[chosen.step].name,
                        format_share(chosen.work.milliseconds / total_ms), chosen.sentence);
    } else if (run.steps.size() > 1 && chosen.lack == Explanation::Lack::work) {
        chosen.sentence = fmt::format("to see what limits it, declare the 'bytes' and 'flops' of step {} ({})",
                                      chosen.step + 1, run.steps[chosen.step].name);
    }
    return chosen;
}

StepOccupancy occupancy_of(const Run& run, const StepResult& step) {
    const Hardware& hardware = hardware_of(run, step);
    StepOccupancy result{.sentence = why_no_occupancy(hardware, step)};
    if (!result.sentence.empty()) {
        return result;
    }
    result.processor = find_multiprocessor(hardware.architecture);
    result.needs = {step.group_size.empty() ? 0 : product(step.group_size), *step.kernel->registers,
                    step.kernel->local_bytes.value_or(0) + step.launch_local_bytes};
    if (result.needs.items == 0) {
        result.sentence = "the step leaves the size of its groups open; set 'local' to see its occupancy";
        return result;
    }
    const Occupancy& found = result.launched.emplace(theoretical_occupancy(*result.processor, result.needs));
    if (const std::size_t held = found.groups * hardware.compute_units; held > 0) {
        result.waves = static_cast<double>(product(step.items)) / static_cast<double>(result.needs.items * held);
    }
    std::vector<std::string_view> limits;
    for (const Resource resource : found.limits()) {
        if (found.warps < result.processor->warps) {
            limits.push_back(label(resource));
        }
    }
    result.sentence =
        fmt::format("{} occupancy: {} of {} warps{}{}", format_share(found.share), found.warps, result.processor->warps,
                    limits.empty() ? "" : ", limited by ", fmt::join(limits, " and "));
    if (result.waves > 0 && result.waves < 1) {
        result.sentence += fmt::format("; the launch has groups for only {} of that", format_share(result.waves));
    }
    return result;
}

std::string_view label(Resource resource) {
    constexpr std::array labels{"group size", "registers", "local memory", "the number of groups"};
    return labels.at(static_cast<std::size_t>(resource));
}

std::string why_no_counters(const Run& run, const StepResult& step) {
    return !step.why_no_counters.empty() ? step.why_no_counters
           : !run.profiling.counters     ? "this run did not ask for counters"
           : !run.passed()               ? "counters are read only for a run that passes"
                                         : "the step launched no kernel";
}

std::string format_share(double share) {
    if (share > 0 && share < 0.001) {
        return "under 0.1%";
    }
    return fmt::format("{:.{}f}%", 100 * share, share > 0 && share < 0.0995 ? 1 : 0);
}

std::string format_peak(Peak peak, double value) {
    const std::string_view unit = info_of(peak).unit;
    return unit == "ms" ? format_time(value) : format_rate(value, unit);
}

std::string format_peak(Peak peak, const Peaks& peaks) {
    const auto found = peaks.figures.find(peak);
    if (found == peaks.figures.end()) {
        return "not measured";
    }
    const Figure& figure = found->second;
    return figure.value ? format_peak(peak, *figure.value) : figure.failed ? "failed" : figure.note;
}

std::string format_counter(CounterUnit unit, double value) {
    const auto whole = static_cast<std::uint64_t>(std::llround(std::clamp(value, 0.0, 1e18)));
    return unit == CounterUnit::bytes      ? format_bytes(whole)
           : unit == CounterUnit::count    ? format_count(whole)
           : unit == CounterUnit::fraction ? fmt::format("{:.1f}%", 100 * value)
                                           : format_number(value);
}

} // namespace lathe
