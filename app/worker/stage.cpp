#include "stage.hpp"

#include <lathe/source/option_files.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace lathe::worker {
namespace {

constexpr std::string_view default_architecture = "sm_80";

/// The limits are those that every architecture of CUDA 12 and 13 has at least.
Hardware imaginary_gpu(std::string_view architecture) {
    return {.framework = "cuda",
            .name = fmt::format("any {} GPU", architecture),
            .vendor = "NVIDIA",
            .kind = HardwareKind::gpu,
            .compute_units = 1,
            .architecture = std::string(architecture),
            .has_f64 = true,
            .limits = {1024, {1024, 1024, 64}, {2147483647, 65535, 65535}, 48U << 10U, 0, 32}};
}

bool has(const std::vector<std::string>& names, std::string_view name) {
    return std::find(names.begin(), names.end(), name) != names.end();
}

std::string key_of(const Hardware& hardware, const KernelChoice& choice) {
    const auto field = [](std::string_view text) { return content_id(text); };
    std::string key = hardware.id() + field(choice.source.name) + field(choice.source.text);
    for (const auto* entries : {&choice.source.headers, &choice.options.defines}) {
        for (const auto& [name, text] : *entries) {
            key += field(name) + field(text);
        }
    }
    key += fmt::format("{}\n{}", fmt::join(choice.source.include_directories, "\n"),
                       fmt::join(choice.options.flags, "\n"));
    key += option_files_id(choice.source, choice.options.flags);
    // An OpenCL program holds all of its kernels, whichever is asked for.
    return hardware.framework == "opencl" ? key : key + field(choice.kernel);
}

WorkerStatus compiling(const KernelChoice& choice) {
    return {.progress = {Phase::compiling, "Compiling " + choice.path},
            .limit = Limit::compile,
            .subject = "the compiler, on " + choice.path + ","};
}

} // namespace

Stage::Stage(const JobContext& context, bool may_be_absent)
    : context_(context), experiment_(parse_experiment(context.bundle.text, context.bundle.name)) {
    if (context_.job.unrestricted) {
        experiment_.restrictions.clear();
    }
    choose_hardware(may_be_absent);
    Run& run = context_.run;
    run.device = hardware_;
    run.device->properties.clear();
    run.cache_warm = true;
    instance_.emplace(
        experiment_, context_.bundle, context_.job.choices, hardware_,
        [this](const std::string& path, const std::string& manner, const std::function<HostTensor()>& decode) {
            return context_.warm.decoded.get(context_.job.data.at(path) + manner, decode);
        });
    context_.reporter.partial(run);
}

void Stage::choose_hardware(bool may_be_absent) {
    const Job& job = context_.job;
    if (job.target) {
        hardware_ = *job.target;
        imaginary_ = true;
        return;
    }
    const auto frameworks = runnable_frameworks(experiment_, context_.bundle, job.choices.variant, Framework::names());
    try {
        if (job.architecture.empty()) {
            hardware_ = context_.reporter.find(job.choices.device, frameworks);
        }
    } catch (const Error&) {
        if (!may_be_absent || !job.choices.device.empty() || !has(frameworks, "cuda") ||
            compiler_architectures("cuda").empty()) {
            throw;
        }
    }
    // Registers and assembly are a GPU's, so compiling takes the emulator only when it is named or there is no NVRTC.
    const bool stands_in = may_be_absent && job.choices.device.empty() && hardware_.framework == "emulator";
    imaginary_ = hardware_.framework.empty() || (stands_in && !compiler_architectures("cuda").empty());
    if (imaginary_) {
        hardware_ = imaginary_gpu(job.architecture.empty() ? default_architecture : job.architecture);
    } else if (std::all_of(experiment_.steps.begin(), experiment_.steps.end(),
                           [&](const Step& step) {
                               return step.effective(hardware_.framework, job.choices.variant).device.has_value();
                           }) &&
               !experiment_.steps.empty()) {
        hardware_ = place(experiment_.steps.front()).hardware;
    }
}

PlacedStep Stage::place(const Step& step) const {
    const std::string& variant = context_.job.choices.variant;
    PlacedStep placed{step.effective(hardware_.framework, variant), hardware_, step.line};
    if (const auto device = placed.keys.device; device && !matches(hardware_, device->value)) {
        placed.hardware = context_.reporter.find(device->value);
        placed.keys = step.effective(placed.hardware.framework, variant);
    }
    return placed;
}

std::vector<PlacedStep> Stage::placed_steps() const {
    std::vector<PlacedStep> steps;
    for (const Step& step : experiment_.steps) {
        steps.push_back(place(step));
    }
    return steps;
}

PlacedStep Stage::place_reference(const Step& step) const {
    PlacedStep placed = place(step);
    const auto frameworks = frameworks_for(instance_->kernel_choice(placed.keys).source.language);
    if (!placed.keys.device && !has(frameworks, placed.hardware.framework)) {
        placed.hardware = context_.reporter.find({}, frameworks);
    }
    return placed;
}

Backend Stage::open(const Hardware& hardware) const {
    context_.reporter.announce({.progress = {Phase::starting, "Opening " + hardware.name},
                                .limit = Limit::compile,
                                .subject = "the " + hardware.framework + " driver"});
    return Backend::open(hardware);
}

Program Stage::program(const Hardware& hardware, const KernelChoice& choice) const {
    const Backend backend = open(hardware);
    bool warm = true;
    const bool was_warm = std::exchange(context_.run.cache_warm, false); // As it stays if the compile fails.
    Program program = context_.warm.programs.get(key_of(hardware, choice), [&] {
        context_.reporter.announce(compiling(choice));
        CompileOptions options = choice.options;
        options.defer_caching = true;
        options.kernels.resize(hardware.framework == "opencl" ? 0 : options.kernels.size());
        const Stopwatch stopwatch(context_.run.compile_ms);
        Program built = backend.compile(choice.source, options);
        warm = built.compilation().from_cache;
        return built;
    });
    context_.warm.uncached.push_back(program);
    note(program.compilation(), was_warm && warm);
    return program;
}

Compilation Stage::cross_compile(const CrossCompiler& compiler, const KernelChoice& choice) const {
    context_.reporter.announce(compiling(choice));
    const bool was_warm = std::exchange(context_.run.cache_warm, false);
    const Stopwatch stopwatch(context_.run.compile_ms);
    Compilation compilation = compiler.compile(choice.source, choice.options);
    note(compilation, was_warm && compilation.from_cache);
    return compilation;
}

void Stage::note(const Compilation& compilation, bool warm) const {
    Run& run = context_.run;
    run.cache_warm = warm;
    if (run.build_log.find(compilation.log) == std::string::npos) {
        run.build_log += compilation.log;
    }
    for (const Diagnostic& diagnostic : compilation.diagnostics) {
        if (std::find(run.diagnostics.begin(), run.diagnostics.end(), diagnostic) == run.diagnostics.end()) {
            run.diagnostics.push_back(diagnostic);
        }
    }
}

void Stage::rethrow_at(int line, const Error& error) const {
    Run probe;
    record_failure(probe, error);
    if (probe.unavailable || !probe.diagnostics.empty()) {
        throw; // It is the machine's fault, or has a place already.
    }
    throw ExperimentError(experiment_.file, line, error.what());
}

} // namespace lathe::worker
