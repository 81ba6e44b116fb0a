#include "compile_job.hpp"

#include "placement.hpp"

#include <lathe/base/host_memory.hpp>
#include <lathe/compute/op_choices.hpp>

#include <fmt/core.h>

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

namespace lathe::worker {
namespace {

void compile_step(const Stage& stage, const PlacedStep& step, StepResult& result) {
    const bool wants_assembly = stage.context().job.assembly;
    KernelChoice choice = stage.instance().kernel_choice(step.keys);
    result.source = choice.path;
    result.name = choice.kernel;
    const auto build = [&] {
        if (stage.is_imaginary(step.hardware)) {
            const CrossCompiler compiler("cuda", step.hardware.architecture);
            Compilation compilation = stage.cross_compile(compiler, choice);
            result.assembly = wants_assembly ? compiler.assembly(compilation) : result.assembly;
            return compilation;
        }
        const Program program = stage.program(step.hardware, choice);
        result.assembly = wants_assembly ? program.assembly() : result.assembly;
        Compilation compilation = program.compilation();
        for (KernelInfo& kernel : compilation.kernels) {
            kernel = program.kernel(kernel.symbol).info(); // The loaded kernel knows its largest group.
        }
        return compilation;
    };

    // Asking for no kernel in particular lists them all. A template's instance has to be asked for.
    if (choice.kernel.find('<') == std::string::npos &&
        (step.hardware.framework == "native" || step.hardware.framework == "emulator")) {
        choice.options.kernels.clear();
        choice.kernel.clear();
    }
    const Compilation compilation = build();
    result.all_kernels = compilation.kernels;
    if (!result.name.empty() || compilation.kernels.size() <= 1) {
        result.kernel = stage.at_line(step.keys.kernel ? step.keys.kernel->line : step.line,
                                      [&] { return compilation.kernel(result.name); });
        result.name = result.kernel->name;
    }
}

} // namespace

void compile_job(const JobContext& context) {
    const Stage stage(context, true);
    for (const Step& step : stage.experiment().steps) {
        const PlacedStep placed = stage.place(step);
        StepResult& result = context.run.steps.emplace_back(StepResult{.device = placed.hardware.id()});
        if (placed.keys.op) {
            result.name = stage.at_line(placed.keys.op->line, [&] { return find_op(placed.keys.op->value).info.name; });
        } else {
            stage.at_line(placed.line, [&] { compile_step(stage, placed, result); });
        }
    }
    context.run.status = Status::compiled;
}

void build_ahead(const JobContext& context) {
    constexpr int niceness = 10;
    ::setpriority(PRIO_PROCESS, 0, niceness);
    const Stage stage(context, false);
    for (const PlacedStep& step : stage.placed_steps()) {
        if (step.keys.op) {
            continue;
        }
        KernelChoice choice = stage.instance().kernel_choice(step.keys);
        if (is_binary(choice.source.language)) {
            continue;
        }
        if (step.hardware.framework == "cuda") {
            static_cast<void>(stage.cross_compile(CrossCompiler("cuda", step.hardware.architecture), choice));
            continue;
        }
        stage.program(step.hardware, choice).store_in_cache();
        // An OpenCL binary may be PTX. Loading it once leaves the machine code in the driver's own cache.
        choice.options.kernels.resize(step.hardware.framework == "opencl" ? 0 : choice.options.kernels.size());
        static_cast<void>(stage.open(step.hardware).compile(choice.source, choice.options));
    }
    context.run.status = Status::compiled;
}

Survey survey(const JobContext& context) {
    const Stage stage(context, false);
    cpu_set_t cores;
    CPU_ZERO(&cores);
    ::sched_getaffinity(0, sizeof cores, &cores);
    Survey found{.hardware = *context.run.device,
                 .cores = static_cast<std::size_t>(CPU_COUNT(&cores)),
                 .host_memory = usable_memory()};
    for (const PlacedStep& step : stage.placed_steps()) {
        const Hardware& hardware = step.hardware;
        found.uses_host = found.uses_host || runs_on_host(hardware);
        found.identity += fmt::format("{} {} {} {} {}\n", hardware.framework, hardware.name, hardware.uuid,
                                      hardware.compute_units, hardware.driver);
        if (!step.keys.op) {
            const Language language = stage.instance().kernel_choice(step.keys).source.language;
            found.identity += stage.open(hardware).device().driver().compiler(language).identity();
        } else {
            found.identity +=
                choices_identity(hardware, step.keys.op->value, step.keys.implementation && step.keys.knobs);
        }
    }
    try {
        for (const TensorRecipe& recipe : stage.instance().tensors()) {
            found.tensor_bytes += recipe.spec.bytes();
        }
    } catch (const Error&) {
        // The tensors may depend on the parameters, so this is for each configuration to report.
    }
    return found;
}

} // namespace lathe::worker
