// lathe tune-ops and lathe adopt: how a device runs Lathe's ops.
#include "interruption.hpp"
#include "json_output.hpp"
#include "syntax.hpp"
#include "text_output.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/files.hpp>
#include <lathe/base/units.hpp>
#include <lathe/engine/op_tuning.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace lathe::cli {
namespace {

struct TuneOpsArguments {
    std::vector<std::string> subjects;
    std::uint64_t budget = OpTuningRequest().budget;
    bool fresh = false;
    bool list = false;
    bool forget = false;
    std::string out;
};

void list_choices(const TuneOpsArguments& own, const Options& options) {
    DeviceChoices stored = ask_choices(options.device);
    std::erase_if(stored.choices, [&](const OpChoice& choice) {
        return !own.subjects.empty() && std::ranges::count(own.subjects, choice.op) == 0;
    });
    for (const std::string& problem : stored.problems) {
        fmt::print(stderr, "lathe: {}\n", problem);
    }
    if (!own.out.empty()) {
        write_file(own.out, {encode_choices(stored.choices)});
    }
    if (options.json) {
        print_object(Json(nlohmann::json(stored)));
        return;
    }
    std::vector<std::vector<std::string>> rows{{"OP", "TYPE", "GAIN", "RUN BY", "CALLS"}};
    for (const OpChoice& choice : stored.choices) {
        rows.push_back({choice.op, std::string(to_string(choice.type)), fmt::format("{:.2f}×", choice.gain),
                        describe_way(choice), choice.shape_class});
    }
    rows.size() > 1 ? print_table(rows) : fmt::print("Nothing has been tuned for this device.\n");
    for (const std::string& op : stored.adopted_ops) {
        fmt::print("{} runs on kernels that you adopted.\n", op);
    }
}

void forget(const TuneOpsArguments& own, const Options& options) {
    std::size_t count = 0;
    for (const std::string& op : own.subjects.empty() ? std::vector<std::string>{""} : own.subjects) {
        count += forget_op_choices(options.device, op);
    }
    options.json ? print_object({{"forgotten", count}}) : fmt::print("Forgot {}.\n", format_count(count, "choice"));
}

void print_outcome(const OpOutcome& outcome) {
    const OpChoice& choice = outcome.choice;
    const std::string found =
        choice.implementation.empty()
            ? "nothing was stored"
            : fmt::format("{} in {}, {}", describe_way(choice), format_time(outcome.best_ms),
                          outcome.best_ms == outcome.usual_ms ? "the usual way"
                                                              : fmt::format("{:.2f}× the usual speed", choice.gain));
    fmt::print("{} {}: {}\n", choice.op, outcome.call, found);
    if (outcome.failed > 0) {
        fmt::print("  {} of {} failed. {}\n", outcome.failed, outcome.configurations, outcome.message);
    }
    std::fflush(stdout);
}

OpTuningRequest op_tuning_request(const TuneOpsArguments& own, const Options& options) {
    OpTuningRequest request{.choices = options.choices(),
                            .budget = own.budget,
                            .timeouts = options.timeouts(),
                            .store = data_directory(),
                            .fresh = own.fresh};
    if (std::ranges::none_of(own.subjects, [](const std::string& name) { return name.ends_with(".toml"); })) {
        request.ops = own.subjects;
    } else if (own.subjects.size() == 1) {
        request.project = Project::open(own.subjects.front());
    } else {
        throw Error(ErrorCategory::input, "'tune-ops' takes either names of ops or one experiment");
    }
    if (!request.project && !options.values.empty()) {
        throw Error(ErrorCategory::input, "--set needs an experiment");
    }
    return request;
}

int tune_ops_command(const TuneOpsArguments& own, const Options& options) {
    if (own.forget && (own.list || !own.out.empty())) {
        throw Error(ErrorCategory::input, "--forget cannot go with --list or --out");
    }
    if (own.forget || own.list || !own.out.empty()) {
        own.forget ? forget(own, options) : list_choices(own, options);
        return 0;
    }
    const Interruption interruption;
    const std::vector<OpOutcome> outcomes =
        tune_ops(op_tuning_request(own, options), {interruption.token(), show_progress}, [&](const OpOutcome& outcome) {
            show_status("");
            if (!options.json) {
                print_outcome(outcome);
            }
        });
    show_status("");
    const bool stopped = Interruption::signal() != 0;
    if (options.json) {
        nlohmann::json results = nlohmann::json::array();
        for (const OpOutcome& outcome : outcomes) {
            results.emplace_back(outcome.choice)
                .update({{"call", outcome.call},
                         {"usual_ms", outcome.usual_ms},
                         {"best_ms", outcome.best_ms},
                         {"configurations", outcome.configurations},
                         {"failed", outcome.failed},
                         {"message", outcome.message}});
        }
        print_object({{"results", Json(results)}, {"stopped", stopped}});
    } else if (stopped || outcomes.empty()) {
        fmt::print("{}\n", stopped
                               ? "Stopped. The same command goes on from here."
                               : "There is nothing to choose: no call to tune can be run in more than one way here.");
    }
    const auto is_lost = [](const OpOutcome& outcome) { return outcome.choice.implementation.empty(); };
    return stopped ? 128 + Interruption::signal() : std::ranges::any_of(outcomes, is_lost) ? 3 : 0;
}

KernelFiles files_to_adopt(const std::string& op, const std::vector<std::string>& names) {
    KernelFiles files;
    const auto add = [&](const std::filesystem::path& path) {
        if (!files.emplace(path.filename(), read_file(path).text()).second) {
            throw Error(ErrorCategory::input, fmt::format("two files are named {}", path.filename().string()));
        }
    };
    for (const std::string& name : names) {
        if (name.ends_with(".toml")) {
            std::optional<CopiedKernels> copy = copied_kernels(Project::open(name));
            if (!copy || copy->op != op) {
                throw Error(ErrorCategory::input, fmt::format("{} has no copy of the kernels of {}", name, op));
            }
            files.merge(copy->files);
        } else if (std::error_code unknown; std::filesystem::is_directory(name, unknown)) {
            for (const auto& entry : std::filesystem::directory_iterator(name, unknown)) {
                if (entry.path().extension() == ".cl" || entry.path().extension() == ".h") {
                    add(entry.path());
                }
            }
        } else {
            add(name);
        }
    }
    if (files.empty()) {
        throw Error(ErrorCategory::input, "'adopt' needs a .cl or .h file, a folder of them or an experiment");
    }
    return files;
}

int adopt_command(const std::string& op, const std::vector<std::string>& names, bool undo, const Options& options) {
    if (undo) {
        if (!names.empty()) {
            throw Error(ErrorCategory::input, "--undo takes no files");
        }
        const bool dropped = drop_adopted_kernels(options.device, op);
        options.json ? print_object({{"dropped", dropped}})
        : dropped    ? fmt::print("{} runs on Lathe's own kernels again.\n", op)
                     : fmt::print("No kernels were adopted for {} on this device.\n", op);
        return 0;
    }
    const AdoptionResult result = adopt_kernels(options.device, op, files_to_adopt(op, names), {{}, show_progress});
    show_status("");
    const CaseResult& last = result.cases.back();
    if (options.json) {
        print_object({{"adopted", result.adopted},
                      {"device", result.device},
                      {"message", result.adopted ? "" : last.name + ": " + last.message}});
    } else if (result.adopted) {
        fmt::print("{0} on {1} now runs on these kernels. To go back: lathe adopt {0} --undo --device {1}\n", op,
                   result.device);
    } else {
        fmt::print("Not adopted. {} failed: {}\n", last.name, last.message);
    }
    return result.adopted ? 0 : 1;
}

} // namespace

Command declare_tune_ops(Syntax& syntax) {
    const auto own = std::make_shared<TuneOpsArguments>();
    syntax.arguments("OP", own->subjects, "Ops to tune (by default all), or an experiment whose op steps are tuned",
                     Syntax::Need::optional);
    syntax.device();
    syntax.assignments("A size of the experiment");
    syntax.timeout();
    syntax.option("--budget", own->budget, "N", "Configurations for each call");
    syntax.flag("--fresh", own->fresh, "Measure again what has been measured");
    syntax.flag("--list", own->list, "Show what is stored for the device, and tune nothing");
    syntax.option("--out", own->out, "FILE", "As --list, and write the choices in the form that Lathe ships");
    syntax.flag("--forget", own->forget, "Go back to the choices that Lathe ships");
    return [own](const Options& options) { return tune_ops_command(*own, options); };
}

Command declare_adopt(Syntax& syntax) {
    struct Arguments {
        std::string op;
        std::vector<std::string> files;
        bool undo = false;
    };
    const auto own = std::make_shared<Arguments>();
    syntax.argument("OP", own->op, "The op; 'lathe ops' lists them");
    syntax.arguments("FILE", own->files,
                     "Edited copies of its kernel files, their folder, or an experiment with a copy",
                     Syntax::Need::optional);
    syntax.device();
    syntax.flag("--undo", own->undo, "Go back to Lathe's own kernels");
    return [own](const Options& options) { return adopt_command(own->op, own->files, own->undo, options); };
}

} // namespace lathe::cli
