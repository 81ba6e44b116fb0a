#include "program.hpp"

#include "device_host.hpp"
#include "module.hpp"
#include "program_cache.hpp"

#include <lathe/base/suggestion.hpp>
#include <lathe/base/text.hpp>
#include <lathe/profiler/recorder.hpp>
#include <lathe/source/flatten.hpp>
#include <lathe/source/option_files.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <utility>

namespace lathe {
namespace {

void require_language(const Source& source, const std::string& framework) {
    const std::vector<std::string> able = frameworks_for(source.language);
    const bool built_in = std::ranges::count(built_in_frameworks, framework) > 0;
    if (built_in && std::find(able.begin(), able.end(), framework) == able.end()) {
        throw Error(ErrorCategory::program,
                    fmt::format("{} is {}, which runs on {}, not on {}", source.name, to_string(source.language),
                                format_list(able, "and"), framework));
    }
}

driver::Unit make_unit(const Source& source, const CompileOptions& options) {
    driver::Unit unit{source.language, source.name, {}, {}, options.kernels};
    Defines defines = options.defines;
    for (auto flag = options.flags.begin(); flag != options.flags.end(); ++flag) {
        if (!flag->starts_with("-D")) {
            unit.flags.push_back(*flag);
            continue;
        }
        std::string define = *flag == "-D" && flag + 1 != options.flags.end() ? *++flag : flag->substr(2);
        define.erase(0, define.find_first_not_of(' '));
        const std::size_t equals = define.find('=');
        defines.emplace(define.substr(0, equals), equals == std::string::npos ? "1" : define.substr(equals + 1));
    }
    unit.text = is_binary(source.language) ? source.text : flatten(source, defines);
    if (const std::string id = option_files_id(source, unit.flags); !id.empty()) {
        unit.text += fmt::format("// {}\n", id);
    }
    return unit;
}

driver::Built build(const driver::Compiler& compiler, const driver::Unit& unit, const Source& source) {
    try {
        return compiler.build(unit);
    } catch (const CompileError& error) {
        std::vector<std::string> own_files{source.name};
        for (const auto& header : source.headers) {
            own_files.push_back(header.first);
        }
        std::vector<Diagnostic> diagnostics = error.diagnostics();
        point_at_own_files(diagnostics, own_files);
        if (!is_binary(source.language)) {
            explain_replaced_names(diagnostics, unit.text);
        }
        for (Diagnostic& diagnostic : diagnostics) {
            diagnostic.file = diagnostic.file.empty() ? source.name : diagnostic.file;
        }
        throw CompileError(error.log(), std::move(diagnostics));
    }
}

} // namespace

std::unique_ptr<driver::Memory> driver::Program::symbol(const SymbolInfo& info) const {
    throw Error(ErrorCategory::program, fmt::format("this framework gives no access to the variable {}", info.name));
}

struct Program::State {
    State(Device owner, const driver::Compiler& builder, std::string cache_key)
        : device(std::move(owner)), compiler(builder), key(std::move(cache_key)) {}

    Device device;
    const driver::Compiler& compiler;
    std::string key;
    Source source;
    CompileOptions options;
    Compilation compilation;
    std::unique_ptr<driver::Program> program;
    std::mutex mutex;
    bool stored = false;

    /// The compilation, with the binaries that a driver may have kept back.
    [[nodiscard]] Compilation complete() const {
        Compilation whole = compilation;
        if (whole.binaries.empty()) {
            whole.binaries = program->binaries();
        }
        return whole;
    }
};

Program::Program(const Device& device, const Source& source, const CompileOptions& options) {
    require_language(source, device.hardware().framework);
    const Span span(Activity::compile, source.name, device.id());
    const driver::Compiler& compiler = device.driver().compiler(source.language);
    const driver::Unit unit = make_unit(source, options);
    state_ = std::make_shared<State>(device, compiler, ProgramCache::key(unit, compiler.identity()));
    state_->source = source;
    state_->options = options;

    if (auto cached = ProgramCache::standard().find(state_->key)) {
        try {
            state_->program = device.driver().load(*cached);
            state_->compilation = std::move(*cached);
            state_->stored = true;
            return;
        } catch (const Error&) {
            // The driver will not take the entry after all: it is built again, and replaced.
        }
    }
    driver::Built built = build(compiler, unit, source);
    state_->compilation = std::move(built.compilation);
    state_->program = built.program ? std::move(built.program) : device.driver().load(state_->compilation);
    if (!options.defer_caching) {
        store_in_cache();
    }
}

const Source& Program::source() const {
    return state_->source;
}

const CompileOptions& Program::options() const {
    return state_->options;
}

Kernel Program::kernel(std::string_view name) const {
    const KernelInfo& info = state_->compilation.kernel(name);
    return {*this, info, state_->program->kernel(info)};
}

Buffer Program::symbol(std::string_view name) const {
    const std::vector<SymbolInfo>& symbols = state_->compilation.symbols;
    const auto found = std::find_if(symbols.begin(), symbols.end(),
                                    [&](const SymbolInfo& info) { return info.name == name || info.symbol == name; });
    if (found == symbols.end()) {
        throw Error(ErrorCategory::program, fmt::format("the program has no __constant__ or __device__ variable '{}'{}",
                                                        name, suggestion_from_names(name, symbols)));
    }
    return {state_->device, state_->program->symbol(*found), found->bytes, KernelAccess::read_write, state_};
}

const Device& Program::device() const {
    return state_->device;
}

const Compilation& Program::compilation() const {
    return state_->compilation;
}

Source Program::binary() const {
    const std::string& framework = device().hardware().framework;
    if (framework != "cuda" && framework != "opencl") {
        throw Error(ErrorCategory::program, fmt::format("programs for {} have no portable binary", framework));
    }
    const bool cuda = framework == "cuda";
    return {cuda ? Language::cuda_binary : Language::opencl_binary, state_->complete().binaries.at(0),
            cuda ? "kernel.cubin" : "kernel.clbin"};
}

std::vector<Assembly> Program::assembly() const {
    return state_->compiler.disassemble(state_->complete());
}

void Program::store_in_cache() const {
    const std::scoped_lock lock(state_->mutex);
    if (!std::exchange(state_->stored, true)) {
        ProgramCache::standard().store(state_->key, state_->complete());
    }
}

CrossCompiler::CrossCompiler(std::string_view framework, std::string_view architecture)
    : framework_(framework), compiler_(make_compiler(framework_, architecture)) {}

Compilation CrossCompiler::compile(const Source& source, const CompileOptions& options) const {
    require_language(source, framework_);
    const Span span(Activity::compile, source.name);
    const driver::Unit unit = make_unit(source, options);
    const std::string key = ProgramCache::key(unit, compiler_->identity());
    const ProgramCache cache = ProgramCache::standard();
    if (auto cached = cache.find(key)) {
        return std::move(*cached);
    }
    Compilation compilation = build(*compiler_, unit, source).compilation;
    cache.store(key, compilation);
    return compilation;
}

std::vector<Assembly> CrossCompiler::assembly(const Compilation& compilation) const {
    return compiler_->disassemble(compilation);
}

} // namespace lathe
