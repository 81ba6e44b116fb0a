#include "engine.hpp"

#include "fitting.hpp"
#include "hosts.hpp"
#include "ssh.hpp"
#include "worker_slot.hpp"

#include <lathe/compute/device_host.hpp>
#include <lathe/experiment/run_json.hpp>

#include <algorithm>

namespace lathe {
namespace {

Run with_profile_of(Run profiled, Run plain) {
    plain.profiling = profiled.profiling;
    plain.trace = std::move(profiled.trace);
    plain.cache_warm = profiled.cache_warm;
    plain.compile_ms += profiled.compile_ms;
    for (std::size_t step = 0; step < std::min(plain.steps.size(), profiled.steps.size()); ++step) {
        plain.steps[step].counters = std::move(profiled.steps[step].counters);
        plain.steps[step].why_no_counters = std::move(profiled.steps[step].why_no_counters);
    }
    return plain;
}

} // namespace

class Engine::Session {
public:
    explicit Session(EngineOptions options) : options_(std::move(options)), last_(&slot_for("")) {}

    /// For requests that have no status to report a lost worker with.
    template <typename T>
    T ask(const nlohmann::json& header, const Control& control) {
        Exchange exchange{control};
        return ask<T>(header, exchange);
    }

    template <typename T>
    T ask(const nlohmann::json& header, Exchange& exchange) {
        return slot_for(host_named(header).value_or("")).ask(header, exchange).get<T>();
    }

    /// Puts the bundle's files where the worker can ask for them.
    static Job offer(const Bundle& bundle, const CompileRequest& wanted, Exchange& exchange) {
        Job job = make_job(bundle, wanted.choices, exchange.files);
        job.architecture = wanted.architecture;
        job.assembly = wanted.assembly;
        return job;
    }

    Run perform(const char* kind, const CompileRequest& wanted, const Control& control, Profiling profiling = {}) {
        const bool runs = std::string_view(kind) == "run";
        const Bundle bundle = wanted.project.bundle(runs);
        Exchange exchange{control, wanted.timeouts};
        Job job = offer(bundle, wanted, exchange);
        job.profiling = profiling;
        Run run;
        try {
            WorkerSlot& slot = slot_for(host_of(job.choices.device));
            last_ = runs ? &slot : last_;
            run = slot.request({{"kind", kind}, {"job", job}}, exchange).header.at("value").get<Run>();
        } catch (const WorkerLost& lost) {
            run = lost_run(lost, exchange);
        }
        run.choices = wanted.choices;
        run.profiling = profiling;
        run.output = std::move(exchange.output);
        run.sources = bundle.sources;
        return run;
    }

    /// Makes a run of whatever `work` throws, and fills in what only this side knows.
    template <typename Work>
    static Run as_run(const Project& project, const Choices& choices, Work&& work) {
        const auto now = std::chrono::system_clock::now().time_since_epoch();
        Project completed = project;
        std::string title;
        Run run;
        try {
            const Experiment experiment = project.parse();
            title = experiment.title;
            run = work(completed, needs_fitting(experiment, choices));
        } catch (const Error& error) {
            record_failure(run, error);
        }
        run.started_at = std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
        run.experiment = project.path.string();
        run.title = title.empty() ? project.path.filename().string() : title;
        run.choices = choices;
        run.experiment_text = std::move(completed.text);
        return run;
    }

    /// From the worker that made it, even one that is retired.
    HostTensor fetch(const StoredTensor& tensor, const Control& control) {
        if (last_->link() == nullptr) {
            throw Error(ErrorCategory::tensor, "the worker that held the tensor is gone");
        }
        Exchange exchange{control};
        try {
            return {tensor.spec, last_->link()->request({{"kind", "fetch"}, {"id", tensor.blob}}, exchange).payload};
        } catch (const WorkerLost& lost) {
            last_->dismiss();
            throw Error(ErrorCategory::tensor, lost.what());
        }
    }

    /// What is judged comes first, since the room may not suffice for all. Losing a picture does not lose the run.
    void keep_tensors(Run& run, const BlobStore& blobs, const Control& control) {
        std::vector<StoredTensor*> wanted;
        for (TensorResult& tensor : run.tensors) {
            wanted.insert(tensor.written ? wanted.begin() : wanted.end(), &tensor.value);
        }
        auto after_outputs = wanted.begin() + std::count_if(run.tensors.begin(), run.tensors.end(),
                                                            [](const auto& t) { return t.written; });
        for (CheckResult& check : run.checks) {
            after_outputs = wanted.insert(after_outputs, &check.reference) + 1;
        }
        std::uintmax_t room = blobs.quota() / 2;
        bool added = false;
        for (StoredTensor* tensor : wanted) {
            try {
                if (tensor->spec.bytes() > room) {
                    tensor->blob.clear();
                    continue;
                }
                room -= tensor->spec.bytes();
                if (!blobs.contains(tensor->blob)) {
                    blobs.put(tensor->blob, fetch(*tensor, control).bytes());
                    added = true;
                }
            } catch (const Error& error) {
                tensor->blob.clear();
                run.diagnostics.push_back(
                    {.severity = Severity::warning, .message = error.within("a tensor was not kept").what()});
            }
        }
        if (added) {
            blobs.trim();
        }
    }

    [[nodiscard]] int worker_id() { return last_->link() != nullptr ? last_->link()->id() : 0; }

    HardwareList devices(const std::string& host, const Control& control,
                         const std::function<void(const HardwareList&)>& on_found = {}) {
        return list_devices(slot_for(host), host, control, on_found);
    }

private:
    /// Each host keeps its worker warm while another is in use.
    WorkerSlot& slot_for(const std::string& host) {
        return slots_.try_emplace(options_.worker_command.empty() ? host : "", options_).first->second;
    }

    EngineOptions options_;
    std::map<std::string, WorkerSlot> slots_;
    WorkerSlot* last_; ///< Of the latest run.
};

Engine::Engine(EngineOptions options) : session_(std::make_unique<Session>(std::move(options))) {}

Engine::~Engine() = default;

HardwareList Engine::devices(const Control& control, const std::function<void(const HardwareList&)>& on_found) {
    return session_->devices("", control, on_found);
}

OpCatalog Engine::ops(const Control& control) {
    return session_->ask<OpCatalog>({{"kind", "ops"}}, control);
}

OpInfo Engine::op(const std::string& name, const Control& control) {
    return session_->ask<OpInfo>({{"kind", "op"}, {"name", name}}, control);
}

std::vector<std::string> Engine::architectures(const Control& control) {
    return session_->ask<std::vector<std::string>>({{"kind", "architectures"}}, control);
}

Run Engine::compile(const CompileRequest& request, const Control& control) {
    const CompileProject compile = [&](const Project& project, const Choices& choices) {
        return session_->perform("compile",
                                 {project, choices, request.timeouts, request.architecture, request.assembly}, control);
    };
    return Session::as_run(request.project, request.choices, [&](Project& project, bool bare) {
        return bare ? compile_for_fitting(project, request.choices, compile) : compile(project, request.choices);
    });
}

Run Engine::run(const RunRequest& request, const Control& control) {
    const CompileProject compile = [&](const Project& project, const Choices& choices) {
        return session_->perform("compile", {project, choices, request.timeouts}, control);
    };
    return Session::as_run(request.project, request.choices, [&](Project& project, bool bare) {
        Run compiled{.status = Status::compiled, .cache_warm = true};
        std::vector<Diagnostic> notes;
        if (bare) {
            compiled = compile_for_fitting(project, request.choices, compile);
            if (compiled.status != Status::compiled) {
                return compiled;
            }
            notes = fit_steps(project, compiled);
        }
        Run run = session_->perform("run", {project, request.choices, request.timeouts}, control, request.profiling);
        // A tracer may slow launches even after it has stopped: a worker that used CUPTI retires. So the times are a
        // plain run's.
        if (request.profiling.timeline && run.passed()) {
            run = with_profile_of(std::move(run),
                                  session_->perform("run", {project, request.choices, request.timeouts}, control));
        }
        run.cache_warm = run.cache_warm && compiled.cache_warm;
        run.compile_ms += compiled.compile_ms;
        run.diagnostics.insert(run.diagnostics.begin(), notes.begin(), notes.end());
        if (request.blobs != nullptr) {
            session_->keep_tensors(run, *request.blobs, control);
        }
        return run;
    });
}

Project Engine::copy_kernels(const CompileRequest& request, std::size_t step, const Control& control) {
    Project project = request.project;
    const auto is_taken = [&](const std::string& folder) {
        return std::filesystem::exists(project.directory() / folder) ||
               std::ranges::any_of(project.unsaved,
                                   [&](const auto& file) { return file.first.starts_with(folder + "/"); });
    };
    std::string folder = "kernels";
    for (int number = 2; is_taken(folder); ++number) {
        folder = "kernels-" + std::to_string(number);
    }
    Exchange exchange{control, request.timeouts};
    const Job job = Session::offer(project.bundle(), request, exchange);
    const auto copy =
        session_->ask<nlohmann::json>({{"kind", "copy"}, {"job", job}, {"step", step}, {"folder", folder}}, exchange);
    project.text = copy.at("text");
    project.unsaved.merge(copy.at("files").get<std::map<std::string, std::string>>());
    return project;
}

HostTensor Engine::fetch(const StoredTensor& tensor, const Control& control) {
    return session_->fetch(tensor, control);
}

std::vector<CaseResult> Engine::self_test(const std::string& selector, const Control& control,
                                          const std::function<void(const CaseResult&)>& on_result,
                                          const std::vector<std::string>& subjects) {
    for (const std::string& subject : subjects) {
        if (subject != "core") {
            static_cast<void>(op(subject, control)); // Suggests the nearest name.
        }
    }
    const HardwareList list = session_->devices(host_of(selector), control);
    static_cast<void>(choose_hardware(list, selector)); // Says why, when nothing matches.
    std::vector<CaseResult> results;
    for (const Hardware& hardware : list.devices) {
        // The emulator takes many minutes to compile every op, and says nothing about this machine.
        if (without_host(selector).empty() ? hardware.framework == "emulator" : !matches(hardware, selector)) {
            continue;
        }
        for (const auto& name :
             session_->ask<std::vector<std::string>>({{"kind", "cases"}, {"device", hardware.id()}}, control)) {
            if (!subjects.empty() && std::ranges::count(subjects, name.substr(0, name.find('/'))) == 0) {
                continue;
            }
            try {
                results.push_back(
                    session_->ask<CaseResult>({{"kind", "case"}, {"device", hardware.id()}, {"name", name}}, control));
            } catch (const HostError&) {
                throw;
            } catch (const Error& error) {
                if (control.stop.stop_requested()) {
                    return results;
                }
                results.push_back({hardware.id(), name, CaseOutcome::failed, error.what()});
            }
            if (on_result) {
                on_result(results.back());
            }
        }
    }
    return results;
}

int Engine::worker_id() const {
    return session_->worker_id();
}

} // namespace lathe
