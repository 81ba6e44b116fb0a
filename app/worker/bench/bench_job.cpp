#include "bench_job.hpp"

#include "../run_job.hpp"
#include "cache_flush.hpp"
#include "environment.hpp"
#include "stream_hold.hpp"
#include "throttle_watch.hpp"

#include <lathe/base/host_memory.hpp>
#include <lathe/base/units.hpp>
#include <lathe/benchmark/stopping.hpp>

#include <fmt/core.h>

#include <strings.h>

#include <algorithm>

namespace lathe::worker {
namespace {

constexpr unsigned salt = 1;
constexpr double warm_up_ms = 50;
constexpr double batch_ms = 5; ///< Long enough to dwarf the first launch's latency.
constexpr double most_passes = 1000;

double ms_since(std::int64_t start_ns) {
    return static_cast<double>(now_ns() - start_ns) / 1e6;
}

void require_room(std::string_view place, double needed, double offered) {
    if (offered > 0 && needed > offered) {
        throw Error(ErrorCategory::device, fmt::format("it needs about {} on {}, which has room for {}",
                                                       format_bytes(static_cast<std::uint64_t>(std::min(needed, 1e19))),
                                                       place, format_bytes(static_cast<std::uint64_t>(offered))));
    }
}

class BenchTimer final : public Timer {
public:
    BenchTimer(const Run& run, const BenchmarkRule& rule) : run_(run), rule_(rule) {}

    void admit(const Pipeline& pipeline) override {
        double on_device = 0;
        double on_host = 0;
        for (const TensorSet::Slot& slot : pipeline.tensors().slots()) {
            const auto bytes = static_cast<double>(slot.recipe.spec.bytes());
            on_device += slot.recipe.make ? 2 * bytes : bytes; // Initial values have a pristine copy.
            on_host += 2 * bytes + 8 * static_cast<double>(slot.recipe.spec.size()); // References are made in f64.
        }
        for (const Backend& backend : pipeline.backends()) {
            const Hardware& hardware = backend.hardware();
            if (hardware.kind == HardwareKind::cpu || backend.device().is_host()) {
                on_host += on_device;
            } else {
                require_room(hardware.id(), on_device + static_cast<double>(flush_bytes(hardware)),
                             0.9 * static_cast<double>(hardware.memory_bytes));
            }
        }
        require_room("the host", on_host, 0.6 * static_cast<double>(usable_memory()));
    }

    void measure(const Stage& stage, std::unique_ptr<Pipeline>& pipeline) override {
        const std::int64_t start_ns = now_ns();
        const bool batches = may_batch();
        const Silence silence;
        prepare_hold(stage, pipeline->backends());
        for (int round = 0; !cold_.done() || !warm_.done() || (batches && !batch_.done()); ++round) {
            if (round > 0) {
                pipeline.reset();
                steps_.clear();
                pipeline = std::make_unique<Pipeline>(stage, stage.placed_steps(), steps_);
                pipeline->first_pass();
            }
            take_round(stage.context().reporter, *pipeline, batches, round == 0);
            stage.context().reporter.announce(Phase::checking, "Checking");
            if (!pipeline->tensors().overruns().empty()) {
                return;
            }
            // Slow passes, or slow preparation of each round, end it sooner.
            const bool has_interval = round + 1 >= static_cast<int>(Rounds::fewest);
            if (ms_since(start_ns) > (has_interval ? 5 : 30) * std::max(rule_.most_ms, 1000.0)) {
                cold_.cut_short();
                warm_.cut_short();
                if (batches) {
                    batch_.cut_short();
                }
            }
        }
        if (std::ranges::any_of(run_.tensors, is_updated)) {
            pipeline->watch("again", 1, [&] {
                pipeline->restore(salt);
                static_cast<void>(pipeline->time(1));
            });
        }
    }

    void hand_over(BenchmarkCase& measured) {
        measured.cold = std::move(cold_.measurement());
        measured.batch = std::move(batch_.measurement());
        measured.warm = std::move(warm_.measurement());
    }

private:
    static bool is_updated(const TensorResult& tensor) { return tensor.written && !tensor.poison; }

    bool may_batch() {
        for (const TensorResult& tensor : run_.tensors) {
            if (is_updated(tensor) && !is_floating(tensor.value.spec.type)) {
                batch_.measurement().note =
                    fmt::format("{} holds integers that each pass changes, and they may be indices", tensor.name);
                return false;
            }
        }
        return true;
    }

    void prepare_hold(const Stage& stage, const std::vector<Backend>& backends) {
        if (backends.size() > 1) {
            cold_.measurement().note = "the steps span devices, so the host's clock times them, with launch latency";
        } else if (backends.front().hardware().framework == "cuda") {
            stage.context().reporter.announce({.progress = {Phase::compiling, "Preparing the timer"},
                                               .limit = Limit::compile,
                                               .subject = "the compiler"});
            try {
                hold_ = &backends.front().device().attachment<StreamHold>(
                    [&] { return std::make_shared<StreamHold>(backends.front()); });
            } catch (const Error& error) {
                cold_.measurement().note = error.within("launch latency is included").what();
            }
        }
    }

    void take_round(Reporter& reporter, Pipeline& pipeline, bool batches, bool first) {
        double pass_ms = 0;
        // Clocks rise, and threads start. Later rounds follow too closely for the device to have gone to sleep.
        for (const std::int64_t start_ns = now_ns(); first && ms_since(start_ns) < warm_up_ms;) {
            pipeline.watch("again for timing", 1, [&] {
                pipeline.restore(salt);
                const double time_ms = pipeline.time(1);
                pass_ms = pass_ms > 0 ? std::min(pass_ms, time_ms) : time_ms;
            });
        }
        std::size_t& passes = batch_.measurement().passes;
        if (first) {
            passes = static_cast<std::size_t>(std::clamp(batch_ms / std::max(pass_ms, 1e-3), 2.0, most_passes));
        }
        const std::vector<Backend> backends = pipeline.backends();
        ThrottleWatch throttle(backends.front().hardware());
        const auto take = [&](Rounds& rounds, std::string_view manner, std::size_t count,
                              const std::function<double()>& sample) {
            reporter.announce(Phase::timing, "Timing"); // So that the first pass tells of the new manner.
            for (bool more = !rounds.done(); more;) {
                pipeline.watch(manner, count, [&] {
                    const std::int64_t start_ns = now_ns();
                    pipeline.restore(salt);
                    if (const double time_ms = sample(); time_ms >= 0) {
                        const std::string_view cause = throttle.end(time_ms);
                        more = rounds.add(time_ms / static_cast<double>(count), ms_since(start_ns), cause);
                    }
                });
            }
        };
        const auto timed = [&](std::size_t count) {
            throttle.begin();
            return pipeline.time(count);
        };
        take(warm_, "again for timing", 1, [&] { return timed(1); });
        take(cold_, "again for timing", 1, [&] {
            std::ranges::for_each(backends, flush_caches);
            if (backends.size() > 1) {
                std::ranges::for_each(backends, &Backend::finish);
            }
            return hold_ != nullptr ? held_pass(pipeline) : timed(1);
        });
        if (batches) {
            take(batch_, "back to back", passes, [&] { return timed(passes); });
        }
    }

    /// Negative when the sample does not count.
    double held_pass(Pipeline& pipeline) {
        hold_->hold();
        const double time_ms = pipeline.time(1, [this] { hold_->release(); });
        hold_timeouts_ = hold_->timed_out() ? hold_timeouts_ + 1 : 0;
        // Once may be a stall of the host.
        if (hold_timeouts_ == 2) {
            hold_ = nullptr;
            cold_.measurement().note = "launch latency is included, since a step waits for the device";
        }
        return hold_timeouts_ > 0 ? -1 : time_ms;
    }

    const Run& run_;
    BenchmarkRule rule_;
    Rounds cold_{rule_};
    Rounds batch_{rule_, 0.5};
    Rounds warm_{rule_, 0.25};
    std::vector<StepResult> steps_; ///< Of a later round's pipeline.
    StreamHold* hold_ = nullptr;
    int hold_timeouts_ = 0;
};

bool lacks_memory(const DriverStatus& status) {
    return status.name == "CUDA_ERROR_OUT_OF_MEMORY" || status.name == "CL_MEM_OBJECT_ALLOCATION_FAILURE";
}

std::vector<Property> software_of(const Run& run) {
    std::vector<Property> found;
    for (const StepResult& step : run.steps) {
        const std::string& framework = step.hardware.framework;
        std::vector<Property> used = loaded_libraries(framework);
        // Other cases have loaded libraries that this one has no use for.
        std::erase_if(used, [&](const Property& library) {
            return library.name != "NVRTC" && ::strcasecmp(library.name.c_str(), step.implementation.c_str()) != 0;
        });
        if (!step.source.empty() && framework == "native") {
            const std::string identity =
                Backend::open(step.hardware).device().driver().compiler(Language::cpp).identity();
            used.push_back({"Compiler", identity.substr(0, identity.find('\n'))});
        }
        std::ranges::copy_if(used, std::back_inserter(found), [&](const Property& library) {
            return std::ranges::count(found, library.name, &Property::name) == 0;
        });
    }
    return found;
}

} // namespace

void bench_job(const JobContext& context, const BenchmarkRule& rule, BenchmarkCase& measured) {
    BenchTimer timer(context.run, rule);
    try {
        run_job(context, &timer);
    } catch (const Error& error) {
        // What a device cannot hold is skipped. Any other failure of its driver must not pass for that.
        if (error.driver_status() && lacks_memory(*error.driver_status())) {
            throw Error(ErrorCategory::device, "it does not fit the device's memory", *error.driver_status());
        }
        if (error.driver_status() && error.category() == ErrorCategory::device) {
            throw LaunchFailure(error);
        }
        throw;
    }
    if (context.run.passed()) {
        timer.hand_over(measured);
        measured.libraries = software_of(context.run);
    }
    measured.ran_on = fmt::format("{} {}", host_name(), context.run.device->id());
}

} // namespace lathe::worker
