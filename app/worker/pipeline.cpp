#include "pipeline.hpp"

#include <lathe/compute/probe.hpp>
#include <lathe/engine/full_disk.hpp>
#include <lathe/profiler/sampler.hpp>

#include <fmt/core.h>

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace lathe::worker {
namespace {

double milliseconds(std::chrono::nanoseconds time) {
    return std::chrono::duration<double, std::milli>(time).count();
}

template <typename Action>
void blaming(const std::string& subject, Action&& action) {
    try {
        action();
    } catch (const Error& error) {
        if (error.driver_status()) {
            throw LaunchFailure(error.within(subject + " crashed"));
        }
        throw;
    }
}

} // namespace

Silence::Silence() : saved_(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)) {
    std::fflush(stdout);
    ::dup2(Descriptor(::open("/dev/null", O_WRONLY | O_CLOEXEC)).get(), STDOUT_FILENO);
}

Silence::~Silence() {
    std::fflush(stdout);
    ::dup2(saved_.get(), STDOUT_FILENO);
}

void attempt(Run& run, Reporter& reporter, const std::function<void()>& work) {
    try {
        work();
    } catch (const LaunchFailure& failure) {
        run.status = Status::crashed;
        run.message = failure.what();
        reporter.retire();
    } catch (const Error& error) {
        // It would fail the next job too, so it ends the request and is no result.
        if (error.category() == ErrorCategory::storage) {
            throw;
        }
        blame_full_disk(error);
        record_failure(run, error);
        if (error.driver_status()) {
            reporter.retire();
        }
    } catch (const std::bad_alloc&) {
        record_failure(run, Error(ErrorCategory::device, "the host is out of memory"));
        reporter.retire();
    }
}

Pipeline::Pipeline(const Stage& stage, const std::vector<PlacedStep>& steps, std::vector<StepResult>& results,
                   std::shared_ptr<TensorSet> tensors)
    : stage_(stage), results_(results), tensors_(tensors ? std::move(tensors) : std::make_shared<TensorSet>(stage)) {
    for (const PlacedStep& step : steps) {
        StepResult& result = results.emplace_back(StepResult{.device = step.hardware.id()});
        steps_.push_back(make_step(stage, step, *tensors_, result));
        result.bytes = step.keys.bytes ? stage.instance().amount(*step.keys.bytes) : result.bytes;
        result.flops = step.keys.flops ? stage.instance().amount(*step.keys.flops) : result.flops;
        one_device_ = one_device_ && result.device == results.front().device;
    }
}

void Pipeline::finish() const {
    for (const auto& step : steps_) {
        step->backend().finish();
    }
}

double Pipeline::first_pass() {
    Reporter& reporter = stage_.context().reporter;
    reporter.announce(Phase::preparing, "Preparing the tensors");
    {
        const Span span(Activity::range, "prepare the tensors");
        tensors_->reset(0, TensorSet::Reset::all);
        finish();
    }
    const Span span(Activity::range, "first pass");
    double total_ms = 0;
    for (std::size_t index = 0; index < steps_.size(); ++index) {
        const StepResult& result = results_[index];
        // Libraries compile their kernels at the first call, and OpenCL drivers may generate code at the first launch.
        reporter.announce({.progress = {Phase::running, "Running " + result.name},
                           .limit = result.implementation.empty() ? Limit::launch : Limit::compile,
                           .extra_seconds = result.device.starts_with("opencl") ? 2.0 : 0.0,
                           .subject = result.name});
        const Stopwatch stopwatch(stage_.context().run.launch_ms);
        blaming(result.name, [&] {
            const StepEvents events = steps_[index]->enqueue();
            events.last.wait();
            steps_[index]->backend().finish();
            total_ms += milliseconds(events.last.since(events.first));
        });
    }
    std::fflush(stdout);
    return total_ms;
}

void Pipeline::watch(std::string_view manner, std::size_t passes, const std::function<void()>& action) {
    const std::string subject =
        fmt::format("{}, run {},", steps_.size() == 1 ? results_.front().name : "a step", manner);
    stage_.context().reporter.keep_alive({.progress = {Phase::timing, "Timing"},
                                          .limit = Limit::launch,
                                          .launches = static_cast<double>(passes * steps_.size()),
                                          .extra_seconds = 1,
                                          .subject = subject});
    blaming(subject, action);
}

void Pipeline::restore(unsigned salt) {
    const Span span(Activity::range, "restore the tensors");
    tensors_->reset(salt, TensorSet::Reset::written);
    if (!one_device_) {
        finish();
    }
}

double Pipeline::time(std::size_t passes, const std::function<void()>& enqueued) {
    const Queue queue = steps_.front()->backend().queue();
    const std::int64_t start_ns = now_ns();
    std::vector<StepEvents> events;
    events.reserve(steps_.size());
    if (passes == 1) {
        std::ranges::transform(steps_, std::back_inserter(events), [](const auto& step) { return step->enqueue(); });
    } else {
        Event first = queue.barrier();
        for (std::size_t pass = 0; pass < passes; ++pass) {
            std::ranges::for_each(steps_, &StepRunner::launch);
        }
        events.push_back({std::move(first), queue.barrier()});
    }
    if (enqueued) {
        enqueued();
    }
    finish();
    return milliseconds(one_device_ ? events.back().last.since(events.front().first)
                                    : std::chrono::nanoseconds(now_ns() - start_ns));
}

std::vector<Backend> Pipeline::backends() const {
    std::vector<Backend> found;
    for (const auto& step : steps_) {
        if (std::ranges::count(found, step->backend().device(), &Backend::device) == 0) {
            found.push_back(step->backend());
        }
    }
    return found;
}

std::vector<double> Pipeline::timed_pass(unsigned salt) {
    const Span span(Activity::range, "warm pass");
    restore(salt);
    std::vector<StepEvents> events;
    events.reserve(steps_.size());
    const std::int64_t start_ns = now_ns();
    for (const auto& step : steps_) {
        events.push_back(step->enqueue());
    }
    finish();
    // Devices share no clock, so a pass that spans several is timed by the host's.
    std::vector<double> times{milliseconds(one_device_ ? events.back().last.since(events.front().first)
                                                       : std::chrono::nanoseconds(now_ns() - start_ns))};
    for (const StepEvents& step : events) {
        times.push_back(milliseconds(step.last.since(step.first)));
    }
    return times;
}

void Pipeline::repeat(unsigned salt, double budget_ms, const std::function<bool(const std::vector<double>&)>& take) {
    const std::string subject = (steps_.size() == 1 ? results_.front().name : "a step") + ", run again for timing,";
    const Silence silence;
    const Stopwatch stopwatch(stage_.context().run.launch_ms);
    for (bool more = true; more;) {
        const double fraction = budget_ms > 0 ? std::min(0.99, stopwatch.elapsed_ms() / budget_ms) : -1;
        stage_.context().reporter.keep_alive({.progress = {Phase::timing, "Timing", fraction},
                                              .limit = Limit::launch,
                                              .launches = static_cast<double>(steps_.size()),
                                              .subject = subject});
        blaming(subject, [&] { more = take(timed_pass(salt)); });
    }
}

void Pipeline::warm_passes() {
    repeat(1, 0, [left = 3](const std::vector<double>& /*times*/) mutable { return --left > 0; });
}

void Pipeline::read_counters() {
    const Silence silence;
    for (std::size_t index = 0; index < steps_.size(); ++index) {
        StepResult& result = results_[index];
        const auto run_steps = [&](std::size_t from, std::size_t to) {
            blaming(result.name + ", run again for its counters,", [&] {
                for (std::size_t step = from; step < to; ++step) {
                    steps_[step]->enqueue();
                }
                finish();
            });
        };
        const auto prepare = [&] {
            // The hardware replays each kernel several times, and saves and restores the memory in between.
            constexpr double replays = 20;
            stage_.context().reporter.announce({.progress = {Phase::timing, "Reading the counters of " + result.name},
                                                .limit = Limit::launch,
                                                .launches = static_cast<double>(index) + replays,
                                                .extra_seconds = 60,
                                                .subject = "the reading of counters"});
            tensors_->reset(1, TensorSet::Reset::written);
            run_steps(0, index);
        };
        try {
            CounterReadings readings =
                lathe::read_counters(steps_[index]->backend().device(), prepare, [&] { run_steps(index, index + 1); });
            result.counters = std::move(readings.kernels);
            if (readings.launched == 0) {
                result.why_no_counters = "this step launches no kernel";
            } else if (readings.launched > result.counters.size()) {
                result.why_no_counters = fmt::format("only the first {} of {} kernels are counted",
                                                     result.counters.size(), readings.launched);
            }
        } catch (const LaunchFailure&) {
            throw;
        } catch (const Error& error) {
            result.why_no_counters = error.what();
        }
    }
}

void Pipeline::measure() {
    Run& run = stage_.context().run;
    const SamplingRule rule;
    Sampler sampler(rule);
    std::vector<std::vector<double>> step_samples(steps_.size());
    const std::int64_t start_ns = now_ns();
    repeat(1, rule.budget_ms, [&](const std::vector<double>& times) {
        sampler.add(times.front(), milliseconds(std::chrono::nanoseconds(now_ns() - start_ns)));
        for (std::size_t index = 0; sampler.warm() && index < steps_.size(); ++index) {
            step_samples[index].push_back(times[index + 1]);
        }
        return !sampler.done();
    });
    run.samples_ms = sampler.samples();
    run.time = summarize(run.samples_ms);
    for (std::size_t index = 0; index < steps_.size(); ++index) {
        results_[index].time = summarize(step_samples[index]);
    }
}

} // namespace lathe::worker
