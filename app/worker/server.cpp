#include "server.hpp"

#include "bench/bench_job.hpp"
#include "bench/environment.hpp"
#include "compile_job.hpp"
#include "copy_job.hpp"
#include "inspect_job.hpp"
#include "op_choice_jobs.hpp"
#include "opencl_drivers.hpp"
#include "peaks/peak_job.hpp"
#include "run_job.hpp"
#include "trials.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/files.hpp>
#include <lathe/benchmark/result_file.hpp>
#include <lathe/engine/channel.hpp>
#include <lathe/experiment/peak_store.hpp>
#include <lathe/experiment/run_json.hpp>

#include <poll.h>

#include <functional>

namespace lathe::worker {
namespace {

class Server {
public:
    Server(int input, int output) : input_(input), channel_(input, output), reporter_(channel_) {}

    void serve() {
        channel_.send({{"kind", "hello"}, {"protocol", protocol_version}, {"version", version()}});
        for (bool more = true; more;) {
            // Some drivers take as long to give a binary as to compile it, so that waits for a quiet moment.
            constexpr int quiet_ms = 1000;
            if (pollfd next{input_, POLLIN, 0}; !warm_.uncached.empty() && ::poll(&next, 1, quiet_ms) == 0) {
                cache_programs();
            }
            const Message request = channel_.receive();
            more = request.kind() != "quit";
            try {
                Bytes payload;
                nlohmann::json value = answer(request.kind(), request.header, payload);
                channel_.send({{"kind", "result"}, {"value", std::move(value)}, {"retire", reporter_.retired()}},
                              payload);
            } catch (const Error& error) {
                channel_.send({{"kind", "error"}, {"category", error.category()}, {"message", error.what()}});
            }
        }
    }

private:
    nlohmann::json answer(const std::string& kind, const nlohmann::json& request, Bytes& payload) {
        const auto text = [&](const char* key) { return request.at(key).get<std::string>(); };
        const Job job = request.value("job", Job{});
        if (kind == "run") {
            return perform(job, true, [](const JobContext& context) { run_job(context); });
        }
        if (kind == "compile" || kind == "build") {
            return perform(job, false, kind == "compile" ? compile_job : build_ahead);
        }
        if (kind == "inspect") {
            Run run;
            std::vector<LaunchInspection> launches;
            attempt(run, reporter_, [&] {
                inspect_job({job, bundle_of(job), warm_, reporter_, run}, launches,
                            request.value("focus", InspectionFocus{}));
            });
            nlohmann::json value = run;
            value["launches"] = launches;
            return value;
        }
        if (kind == "bench") {
            BenchmarkCase measured;
            const Run run = perform(
                job, true, [&](const JobContext& context) { bench_job(context, request.at("rule"), measured); });
            return {{"run", run}, {"case", measured}};
        }
        if (kind == "environment") {
            return describe_environment(reporter_.find(text("device")));
        }
        if (kind == "survey") {
            Run unused;
            return survey({job, bundle_of(job), warm_, reporter_, unused});
        }
        if (kind == "trial" || kind == "sample") {
            Trials& trials = trials_ ? *trials_ : trials_.emplace(warm_, reporter_);
            const auto order = request.at("order").get<TrialOrder>();
            return kind == "trial" ? trials.start(job, bundle_of(job), order) : trials.sample(order);
        }
        if (kind == "copy") {
            Run unused;
            const KernelCopy copy =
                copy_kernels({job, bundle_of(job), warm_, reporter_, unused}, request.at("step"), text("folder"));
            return {{"text", copy.text}, {"files", copy.files}};
        }
        if (std::optional<nlohmann::json> value = answer_on_choices(kind, request, job)) {
            return *std::move(value);
        }
        if (kind == "frameworks") {
            return Framework::names();
        }
        if (kind == "hardware") {
            HardwareList list = reporter_.load({text("framework")});
            if (text("framework") == "opencl") {
                list.unavailable.insert(list.unavailable.end(), left_out_.begin(), left_out_.end());
            }
            return list;
        }
        if (kind == "peaks") {
            const Hardware hardware = reporter_.find(text("device"));
            reporter_.retire();
            return encode_peaks(hardware, probe_peaks(hardware, reporter_));
        }
        if (kind == "ops") {
            return catalog();
        }
        if (kind == "op") {
            return find_op(text("name")).info;
        }
        if (kind == "architectures") {
            return compiler_architectures("cuda");
        }
        if (kind == "cases") {
            reporter_.load({});
            return self_test_cases(find_hardware(text("device")));
        }
        if (kind == "case") {
            return self_test(text("device"), text("name"));
        }
        if (kind == "fetch") {
            payload = result_tensor(text("id"));
        } else if (kind == "disable") {
            for (const auto& entry : request.at("frameworks").items()) {
                disable(entry.key(), entry.value().get<std::string>());
            }
        } else if (kind == "quit") {
            cache_programs();
        } else {
            throw Error(ErrorCategory::framework, "the worker does not know the request '" + kind + "'");
        }
        return nullptr;
    }

    /// Nothing for a request that is not about how ops are run.
    std::optional<nlohmann::json> answer_on_choices(const std::string& kind, const nlohmann::json& request,
                                                    const Job& job) {
        const auto device = [&] { return reporter_.find(request.at("device").get<std::string>()); };
        const auto portable_device = [&] {
            return reporter_.find(request.at("device").get<std::string>(), frameworks_for(Language::portable));
        };
        const std::string op = request.value("op", "");
        if (kind == "op_problems") {
            Run unused;
            return request.contains("job") ? step_problems({job, bundle_of(job), warm_, reporter_, unused})
                                           : workload_problems(device(), request.at("ops"), reporter_);
        }
        if (kind == "remember_choice") {
            remember_choice(request.at("choice"));
            return nlohmann::json();
        }
        if (kind == "choices") {
            return device_choices(device());
        }
        if (kind == "forget_choices") {
            return forget_choices(device(), op.empty() ? op : find_op(op).info.name);
        }
        if (kind == "adopt") {
            return adopt(portable_device(), find_op(op), request.at("files"), reporter_);
        }
        if (kind == "drop_adoption") {
            return drop_adoption(portable_device(), find_op(op).info.name);
        }
        return std::nullopt;
    }

    void disable(const std::string& framework, const std::string& reason) {
        if (framework == "opencl") {
            left_out_ = leave_out_failing_drivers(vendors_.emplace().path());
        }
        if (framework != "opencl" || left_out_.empty()) {
            Framework::disable(framework, reason);
        }
    }

    Bundle bundle_of(const Job& job) {
        Bundle bundle{job.name, job.text, {}, {}};
        for (const auto& [path, id] : job.sources) {
            bundle.sources[path] = file(id).text();
        }
        for (const auto& [path, id] : job.data) {
            bundle.data[path] = file(id);
        }
        return bundle;
    }

    Run perform(const Job& job, bool reads_tensors, const std::function<void(const JobContext&)>& work) {
        trials_.reset();
        warm_.uncached.clear();
        Run run;
        attempt(run, reporter_, [&] { work({job, bundle_of(job), warm_, reporter_, run}); });
        // Compiling as the user types must not age the tensor files, which only a run asks for.
        if (reads_tensors) {
            warm_.files.sweep(2);
        }
        warm_.programs.sweep(16);
        return run;
    }

    const Bytes& file(const std::string& id) {
        return warm_.files.get(id, [&] {
            channel_.send({{"kind", "need"}, {"id", id}});
            return channel_.receive().payload;
        });
    }

    [[nodiscard]] const Bytes& result_tensor(const std::string& id) const {
        const auto found = warm_.results.find(id);
        if (found == warm_.results.end()) {
            throw Error(ErrorCategory::tensor, "the worker keeps only the tensors of its last run");
        }
        return found->second;
    }

    OpCatalog catalog() {
        OpCatalog found;
        for (const Hardware& hardware : reporter_.load({}).devices) {
            const std::vector<OpSupport> rows = op_support(hardware);
            found.support.insert(found.support.end(), rows.begin(), rows.end());
        }
        for (const Op* op : all_ops()) {
            found.ops.push_back(op->info);
        }
        found.failures = plugin_failures();
        return found;
    }

    CaseResult self_test(const std::string& device, const std::string& name) {
        reporter_.load({});
        reporter_.announce(
            {.progress = {Phase::running, device + " " + name}, .limit = Limit::compile, .subject = name});
        CaseResult result = run_self_test(find_hardware(device), name);
        if (result.outcome == CaseOutcome::failed) {
            reporter_.retire();
        }
        return result;
    }

    void cache_programs() {
        for (const Program& program : std::exchange(warm_.uncached, {})) {
            try {
                program.store_in_cache();
            } catch (const Error&) {
                // A driver that gives no binary costs only the next compile.
            }
        }
    }

    int input_;
    Channel channel_;
    Reporter reporter_;
    WarmState warm_;
    std::optional<Trials> trials_;
    std::optional<ScratchDirectory> vendors_;
    std::vector<Unavailable> left_out_; ///< OpenCL drivers that crash, while others work.
};

} // namespace

void serve(int input, int output) {
    // Never destroyed: releasing devices can hang after a kernel has faulted, and the process is about to end.
    static Server& server = *std::make_unique<Server>(input, output).release();
    server.serve();
}

} // namespace lathe::worker
