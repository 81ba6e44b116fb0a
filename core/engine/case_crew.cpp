#include "case_crew.hpp"

#include "hosts.hpp"

#include <lathe/benchmark/plan.hpp>
#include <lathe/benchmark/result_file.hpp>
#include <lathe/compute/device_host.hpp>
#include <lathe/experiment/run_json.hpp>

#include <fmt/core.h>

namespace lathe {

BenchmarkCase measure_case(WorkerSlot& slot, const BenchmarkResult& plan, std::size_t index, const Timeouts& timeouts,
                           const Control& control, const std::string& device) {
    const auto started = std::chrono::system_clock::now();
    BenchmarkCase measured = plan.cases.at(index);
    const Hardware& hardware = plan.devices.at(measured.device).hardware;
    const BenchmarkExperiment& experiment = plan.experiments.at(measured.experiment);
    Choices choices = choices_of(measured);
    choices.device = device;

    Run run;
    Exchange exchange{control, timeouts};
    std::optional<Job> job;
    try {
        const Bundle bundle = bundle_of(experiment);
        if (const std::string broken = broken_restriction(bundle, choices, hardware); !broken.empty()) {
            throw Error(ErrorCategory::device, fmt::format("the restriction \"{}\" does not hold", broken));
        }
        job = make_job(bundle, choices, exchange.files);
    } catch (const Error& error) {
        record_failure(run, error);
    }
    try {
        if (job) {
            const Message answer = slot.request({{"kind", "bench"}, {"job", *job}, {"rule", plan.rule}}, exchange);
            answer.header.at("value").at("run").get_to(run);
            auto found = answer.header.at("value").at("case").get<BenchmarkCase>();
            measured.cold = std::move(found.cold);
            measured.batch = std::move(found.batch);
            measured.warm = std::move(found.warm);
            measured.libraries = std::move(found.libraries);
            measured.ran_on = std::move(found.ran_on);
        }
    } catch (const WorkerLost& lost) {
        if (lost.status() == Status::stopped) {
            return measured;
        }
        if (lost.blameless()) {
            throw;
        }
        run = lost_run(lost, exchange);
    }
    run.choices = std::move(choices);
    run.experiment_text = experiment.text;
    run.started_at = std::chrono::duration_cast<std::chrono::milliseconds>(started.time_since_epoch()).count();
    describe_run(measured, run);
    measured.state = run.status == Status::invalid && run.unavailable ? CaseState::skipped : CaseState::done;
    measured.wall_ms =
        std::max(std::chrono::duration<double, std::milli>(std::chrono::system_clock::now() - started).count(), 0.0);
    return measured;
}

CaseCrew::CaseCrew(BenchmarkResult& result, const Timeouts& timeouts, const Control& control)
    : result_(result), timeouts_(timeouts), control_(control),
      dispatcher_(control.stop, [this](const std::string& news) { announce(news); }) {}

void CaseCrew::add_worker(WorkerSlot& slot, const std::string& stand_in) {
    Hand& hand = hands_.emplace_back(Hand{&slot});
    for (const BenchmarkDevice& device : result_.devices) {
        hand.devices.push_back(stand_in.empty() ? device.hardware.id() : stand_in);
    }
}

void CaseCrew::add_job(WorkerSlot& slot) {
    hands_.push_back({&slot, {}, true});
}

void CaseCrew::measure(std::optional<std::size_t> device, const CaseSink& finished) {
    std::size_t open = 0;
    const auto keep = [&](std::size_t index, const BenchmarkCase& measured) {
        --open;
        if (measured.state != CaseState::pending) {
            result_.cases[index] = measured;
            finished(index);
        }
    };
    for (std::size_t index = 0; index < result_.cases.size(); ++index) {
        const BenchmarkCase& planned = result_.cases[index];
        if (planned.state != CaseState::pending || planned.device != device.value_or(planned.device)) {
            continue;
        }
        ++open;
        const auto work_on = [this, index, keep](std::size_t lane) -> Dispatcher::Reply {
            return [keep, index, measured = work(hands_[lane], index)] { keep(index, measured); };
        };
        const auto give_up = [this, index, keep](const WorkerLost& lost) {
            // The case is not to blame for a connection, so it stays pending.
            if (lost.cause() == WorkerLost::Cause::disconnected) {
                throw Error(ErrorCategory::framework, lost.what());
            }
            BenchmarkCase failed = result_.cases[index];
            failed.state = CaseState::done;
            failed.status = lost.status();
            failed.message = lost.what();
            keep(index, failed);
        };
        dispatcher_.submit({work_on, give_up});
    }
    for (Hand& hand : std::span(hands_).first(std::min(open, hands_.size()))) {
        dispatcher_.add_lane([this, &hand](bool after_loss) {
            if (hand.in_job) {
                admit(hand);
            } else if (after_loss && hand.devices.size() == 1) {
                static_cast<void>(list_devices(*hand.slot, host_of(hand.devices.front()), lane_control()));
            }
        });
    }
    dispatcher_.wait([&] { return open == 0; });
    dispatcher_.close();
}

void CaseCrew::admit(Hand& hand) {
    const std::vector<Hardware> found = list_devices(*hand.slot, {}, lane_control()).devices;
    hand.devices.clear();
    for (const BenchmarkDevice& planned : result_.devices) {
        const auto rank = [&](const Hardware& own) {
            return std::pair(alike(own, planned.hardware), own.index == planned.hardware.index);
        };
        const auto best = std::ranges::max_element(found, {}, rank);
        if (best == found.end() || !alike(*best, planned.hardware)) {
            throw Error(
                ErrorCategory::device,
                fmt::format("its node has no device like {} ({}), and times from unlike devices are never mixed",
                            planned.hardware.name, planned.hardware.driver));
        }
        hand.devices.push_back(without_host(best->id()));
    }
}

BenchmarkCase CaseCrew::work(Hand& hand, std::size_t index) {
    // A new job might be on another kind of node.
    if (hand.in_job && !hand.slot->has_relay()) {
        hand.slot->dismiss();
        throw WorkerLost(Status::crashed, "its job ended between two cases", {}, WorkerLost::Cause::killed);
    }
    const std::size_t device = result_.cases[index].device;
    std::unique_lock cores(cores_, std::defer_lock);
    if (!hand.in_job && result_.devices[device].hardware.kind == HardwareKind::cpu) {
        cores.lock();
    }
    return measure_case(*hand.slot, result_, index, timeouts_, lane_control(), hand.devices[device]);
}

Control CaseCrew::lane_control() {
    return {dispatcher_.token(), [this](const Progress& progress) {
                if (is_queue_news(progress.text)) {
                    dispatcher_.tell([this, news = progress.text + "."] { announce(news); });
                }
            }};
}

void CaseCrew::announce(const std::string& news) const {
    if (control_.on_progress) {
        control_.on_progress({.text = news});
    }
}

} // namespace lathe
