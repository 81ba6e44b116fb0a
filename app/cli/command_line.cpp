// Syntax is defined here, beside the table of commands, so that CLI11 is compiled once.
#include "command_line.hpp"

#include "json_output.hpp"
#include "syntax.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/suggestion.hpp>
#include <lathe/compute/device_host.hpp>
#include <lathe/engine/protocol.hpp>
#include <lathe/ui/window_main.hpp>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

#include <cmath>

namespace lathe::cli {

Syntax::Syntax(CLI::App& command, Options& common) : command_(command), common_(common) {
    flag("--json", common_.json, "Print one JSON object and nothing else");
}

void Syntax::argument(const std::string& name, std::string& value, const std::string& help, Need need) {
    command_.add_option(name, value, help)->required(need == Need::required);
}

void Syntax::arguments(const std::string& name, std::vector<std::string>& values, const std::string& help, Need need) {
    command_.add_option(name, values, help)->required(need == Need::required);
}

void Syntax::flag(const std::string& name, bool& value, const std::string& help) {
    command_.add_flag(name, value, help);
}

void Syntax::option(const std::string& name, std::string& value, const std::string& type, const std::string& help) {
    command_.add_option(name, value, help)->type_name(type);
}

void Syntax::option(const std::string& name, double& value, const std::string& type, const std::string& help) {
    command_.add_option(name, value, help)->type_name(type);
}

void Syntax::option(const std::string& name, std::uint64_t& value, const std::string& type, const std::string& help) {
    const CLI::Validator whole(
        [](const std::string& text) {
            return text.find_first_not_of("0123456789") == std::string::npos ? ""
                                                                             : "it must be a whole number of 0 or more";
        },
        "");
    command_.add_option(name, value, help)->type_name(type)->check(whole);
}

void Syntax::repeatable(const std::string& name, std::vector<std::string>& values, const std::string& type,
                        const std::string& help) {
    // CLI11 would otherwise split [1,2] and swallow the files after it.
    command_.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

void Syntax::subject(const std::string& name, const std::string& help, Need need) {
    argument(name, common_.subject, help, need);
}

void Syntax::kernel(const std::string& help) {
    option("--kernel", common_.kernel, "NAME", help);
}

void Syntax::device() {
    option("--device", common_.device, "D",
           "native, opencl, cuda, emulator, opencl:1, a vendor, a UUID or a PCI address");
    host();
}

void Syntax::host() {
    option("--host", common_.host, "HOST", "Use the devices of this machine, through ssh; HOST/D as a device does too");
}

void Syntax::spread() {
    Spread& spread = common_.spread;
    CLI::Option* twins = command_.add_flag("--spread", spread.twins,
                                           "Also use every device of that machine that is like the chosen one");
    CLI::Option* slurm = command_.add_option("--slurm", spread.slurm_jobs, "Share the work among this many Slurm jobs")
                             ->type_name("N")
                             ->check(CLI::Range(std::uint64_t{1}, Spread::most_slurm_jobs))
                             ->excludes(twins);
    command_.add_option("--srun", spread.srun_options, "An option for each job's srun, as in --srun=--gpus=1")
        ->type_name("OPTION")
        ->allow_extra_args(false)
        ->needs(slurm);
}

void Syntax::timeout() {
    command_.add_option("--timeout", common_.timeout_seconds, "The limit for one launch")
        ->type_name("SECONDS")
        ->capture_default_str();
}

void Syntax::assignments(const std::string& help) {
    repeatable("--set", common_.assignments, "NAME=VALUE", help);
}

void Syntax::source(const std::string& help) {
    subject("FILE", help);
    device();
    assignments("A size, a parameter or an attribute; lists as [1,2]");
    option("--variant", common_.variant, "NAME", "One of the experiment's variants");
    kernel("Which kernel of a bare file, as in 'reduce<float, 256>'");
    repeatable("-D", common_.defines, "NAME[=VALUE]", "A define for a bare file");
    repeatable("-I", common_.include_directories, "DIR", "A folder of headers for a bare file");
}

namespace {

class CommandLine {
public:
    CommandLine() : app_("Lathe, a workbench for compute kernels. With no command it opens the window.", "lathe") {
        app_.set_version_flag("--version", fmt::format("lathe {}", version()));
        app_.add_option("FILE", files_, "Experiments or kernels to open in the window");
        app_.require_subcommand(0, 1);
        app_.footer("Exit status: 0 done, 1 wrong result, 2 bad input or usage, 3 could not run.");

        CLI::App& devices =
            add("devices", "List the hardware, and the frameworks that are unavailable", devices_command);
        syntax(devices).device();
        devices.add_flag("-v,--verbose", options_.verbose, "Show every property");
        devices.add_flag("--peaks", options_.peaks, "Measure and keep each device's bandwidth, arithmetic and latency");

        declare("hosts", "Add, list and remove other machines, and copy Lathe's worker there", declare_hosts);

        CLI::App& compile =
            add("compile", "Compile only: diagnostics, registers, spills and assembly", compile_command);
        syntax(compile).source();
        compile
            .add_option("--arch", options_.architecture,
                        "Compile for this NVIDIA architecture, such as sm_90, with no GPU")
            ->excludes("--device");

        CLI::App& run = add("run", "Run, check and time an experiment or a bare kernel", run_command);
        syntax(run).source();
        syntax(run).timeout();
        run.add_option("--save", options_.save_directory, "Write each tensor as DIR/NAME.npy")->type_name("DIR");
        run.add_option("--trace", options_.trace_file, "Write a timeline of the run as Chrome trace JSON")
            ->type_name("FILE");
        run.add_flag("--counters", options_.counters, "Read each kernel's hardware counters");
        run.add_option("--export", options_.export_directory, "Write a standalone C++ program that does the same")
            ->type_name("DIR");

        declare("inspect", "Find bad accesses, races and slow patterns in kernels", declare_inspect);

        CLI::App& op = add("op", "Run one op on tensor files", op_command);
        op.add_option("NAME", options_.subject, "The op; 'lathe ops' lists them")->required();
        op.add_option("INPUT", options_.inputs, "Tensor files, in the op's order; - skips an optional one");
        syntax(op).repeatable("--out", options_.outputs, "FILE", "Where to write an output; once for each, in order");
        syntax(op).assignments("An attribute; lists as [1,2]");
        add_read_options(op, "Read the inputs as this type");
        syntax(op).device();
        syntax(op).timeout();

        CLI::App& ops = add("ops", "List the ops and their implementations on each device", ops_command);
        ops.add_option("NAME", options_.subject, "Describe this op in full");
        syntax(ops).device();

        add_tensor();
        add_tune();
        declare("tune-ops", "Find and remember the fastest way to run each op on a device", declare_tune_ops);
        declare("adopt", "Make your edited copy of an op's kernels its implementation", declare_adopt);
        declare("bench", "Benchmark a suite, or an experiment over its sweep", declare_bench);
        declare("compare", "Say for each case of two results whether it is faster or slower", declare_compare);
        declare("report", "Write results as HTML, PDF, Markdown, CSV or JSON", declare_report);
        declare("lessons", "List the lessons, or copy one to work on", declare_lessons);
        declare("grade", "Grade a solution to a lesson, or a folder of submissions", declare_grade);

        CLI::App& selftest = add("selftest", "Check the core and every op on this machine's devices", selftest_command);
        selftest.add_option("NAME", options_.inputs, "Only these ops, or 'core'");
        syntax(selftest).device();
    }

    int run(int& argc, char** argv) {
        try {
            app_.parse(argc, argv);
        } catch (const CLI::Success& asked) {
            return app_.exit(asked);
        } catch (const CLI::ParseError& error) {
            throw Error(ErrorCategory::input, fmt::format("{}; see 'lathe --help'", error.what()));
        }
        if (app_.get_subcommands().empty()) {
            return open_window(argc, argv);
        }
        if (!files_.empty()) {
            throw Error(ErrorCategory::input, fmt::format("'{}' was not expected; see 'lathe --help'", files_.front()));
        }
        if (!(options_.timeout_seconds > 0)) {
            throw Error(ErrorCategory::input, "--timeout must be a number of seconds above 0");
        }
        for (const std::string& assignment : options_.assignments) {
            const std::size_t equals = assignment.find('=');
            if (equals == 0 || equals == std::string::npos) {
                throw Error(ErrorCategory::input, fmt::format("--set takes NAME=VALUE, but got '{}'", assignment));
            }
            options_.values[assignment.substr(0, equals)] = assignment.substr(equals + 1);
        }
        options_.device = fmt::format("{}", fmt::join(selectors_of(options_.device, options_.host), ","));
        check_slurm();
        return commands_.at(app_.get_subcommands().front()->get_name())(options_);
    }

private:
    void check_slurm() const {
        if (options_.spread.slurm_jobs > 0 && options_.device.find_first_of("/,") != std::string::npos) {
            throw Error(ErrorCategory::input, "--slurm starts its jobs from this machine and takes one kind of device, "
                                              "such as 'cuda'; run lathe on the cluster's login node");
        }
        for (const std::string& option : options_.spread.srun_options) {
            if (!option.starts_with('-') || option == "--") {
                throw Error(
                    ErrorCategory::input,
                    fmt::format("--srun takes one option with its value, as in --srun=--gpus=1, but got '{}'", option));
            }
        }
    }

    CLI::App& add(const std::string& name, const std::string& help, Command command) {
        CLI::App& subcommand = *app_.add_subcommand(name, help);
        commands_[name] = std::move(command);
        syntaxes_.try_emplace(&subcommand, subcommand, options_);
        return subcommand;
    }

    void declare(const std::string& name, const std::string& help, Command (*declaration)(Syntax&)) {
        Syntax& own = syntax(add(name, help, {}));
        commands_[name] = declaration(own);
    }

    Syntax& syntax(const CLI::App& command) { return syntaxes_.at(&command); }

    void add_read_options(CLI::App& command, const std::string& type_help) {
        command.add_option("--type", options_.tensor.type, type_help)->type_name("TYPE");
        syntax(command).repeatable(
            "--read", options_.tensor.read, "KEY=VALUE",
            "For tables: delimiter, decimal, skip_rows, columns, empty. For raw files: offset, byte_order");
    }

    void add_tensor() {
        CLI::App& tensor = add("tensor", "Describe the tensors in a file, or convert them", tensor_command);
        tensor.add_option("FILE", options_.subject, "A tensor file, or FILE:NAME for one tensor or column of it")
            ->required();
        CLI::Option* to =
            tensor.add_option("--to", options_.tensor.target, "Write this file, in the format of its extension")
                ->type_name("FILE");
        add_read_options(tensor, "What a raw file holds; any other is converted to it");
        tensor
            .add_option("--shape", options_.tensor.shape, "What a raw file holds, as 2,3; any other is reshaped to it")
            ->type_name("SHAPE");
        tensor.add_flag("--list", options_.tensor.list, "Only names, types and shapes, which reads no values")
            ->excludes(to);
    }

    void add_tune() {
        CLI::App& tune = add("tune", "Find the fastest correct values of the parameters", tune_command);
        TuneOptions& own = options_.tune;
        const CLI::Validator positive(
            [](const std::string& text) {
                return std::strtod(text.c_str(), nullptr) > 0 ? "" : "it must be a number above 0";
            },
            "");
        syntax(tune).source("An experiment, a kernel, a T1 file, T4 results or a Kernel Tuner cache");
        tune.get_option("--device")->description("One device, or a list of like ones to share the work: cuda:0,cuda:1");
        syntax(tune).spread();
        syntax(tune).timeout();
        tune.add_option("--compile-timeout", own.compile_timeout_seconds, "The limit for one compile")
            ->type_name("SECONDS")
            ->check(positive)
            ->capture_default_str();
        tune.add_option("--budget", own.budget, "How many configurations; by default all of up to 1,000, or else 200")
            ->type_name("N")
            ->check(positive);
        tune.add_option("--time", own.seconds, "Start no configuration after this")
            ->type_name("SECONDS")
            ->check(positive);
        tune.add_option("--strategy", own.strategy, "auto, exhaustive, random, annealing or genetic")
            ->type_name("NAME");
        tune.add_option("--seed", own.seed, "For the strategy's random choices")->type_name("S");
        tune.add_option("--workers", own.workers, "How many compile at once")->type_name("N")->check(CLI::Range(1, 64));
        tune.add_flag("--count", own.count, "Only count the space");
        tune.add_flag("--fresh", own.fresh, "Forget this problem's stored results first");
        tune.add_flag("--offers", own.list_offers, "List the kernel's #defines and group sizes that could be tuned");
        syntax(tune).repeatable("--add", own.offers, "NAME", "Make one of those a parameter");
        CLI::Option* replay = tune.add_flag("--replay", own.replay, "Search recorded results, with no device");
        tune.add_option("--repeat", own.repeat, "How many seeds to replay")
            ->type_name("R")
            ->check(positive)
            ->needs(replay);
        tune.add_flag("--apply", own.apply, "Make the winner the experiment's default")->excludes(replay);
        tune.add_option("--t4", own.t4_file, "Write every row as T4")->type_name("FILE");
        tune.add_option("--csv", own.csv_file, "Write every row as CSV")->type_name("FILE");
        tune.add_option("--header", own.header_file, "Write the winner as #defines")->type_name("FILE");
        tune.add_option("--flags", own.flags_file, "Write the winner as -D flags")->type_name("FILE");
        tune.add_option("--best", own.best_file, "Write the winner as JSON")->type_name("FILE");
        tune.add_flag("-v,--verbose", options_.verbose, "Show every row");
    }

    int open_window(int& argc, char** argv) const {
        for (const std::string& file : files_) {
            if (std::error_code ignored; !std::filesystem::exists(file, ignored)) {
                const bool could_be_command = &file == &files_.front() && file.find_first_of("./") == std::string::npos;
                throw Error(ErrorCategory::input, could_be_command
                                                      ? fmt::format("'{}' is neither a command nor a file{}", file,
                                                                    suggestion_from_keys(file, commands_))
                                                      : fmt::format("cannot read {}: there is no such file", file));
            }
        }
        if ((environment("DISPLAY") + environment("WAYLAND_DISPLAY") + environment("QT_QPA_PLATFORM")).empty()) {
            throw Error(ErrorCategory::framework,
                        "there is no display for the window; the commands in 'lathe --help' need none");
        }
        return ui::runWindow(argc, argv, {files_.begin(), files_.end()});
    }

    CLI::App app_;
    Options options_;
    std::vector<std::string> files_;
    std::map<const CLI::App*, Syntax> syntaxes_;
    std::map<std::string, Command> commands_;
};

int run_or_report(int& argc, char** argv) {
    Run failure;
    try {
        return CommandLine().run(argc, argv);
    } catch (const Error& error) {
        record_failure(failure, error);
    } catch (const std::exception& error) {
        record_failure(failure, Error(ErrorCategory::framework, error.what()));
    }
    fmt::print(stderr, "lathe: {}\n", failure.message);
    if (std::count(argv, argv + argc, std::string_view("--json")) > 0) {
        print_json(failure, std::nullopt);
    }
    return exit_status(failure);
}

} // namespace

int run_command_line(int& argc, char** argv) {
    try {
        const int status = run_or_report(argc, argv);
        if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) {
            return status;
        }
    } catch (const std::system_error&) {
        // Not even the failure could be printed.
    }
    std::fputs("lathe: the output is incomplete, since it could not be written; is its disk full?\n", stderr);
    return 3;
}

} // namespace lathe::cli
