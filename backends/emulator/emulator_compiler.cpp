#include "emulator_compiler.hpp"

#include "variables.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/files.hpp>
#include <lathe/compute/cxx_signature.hpp>
#include <lathe/compute/listing.hpp>
#include <lathe/source/host_code.hpp>
#include <lathe/source/include.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

namespace lathe::emulator {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

fs::path header_directory() {
    return shared_directory() / "include/lathe/emulator";
}

/// Empty for a header that stays.
std::string replacement_for(const Include& include) {
    const std::string& name = include.name;
    constexpr std::array kept{"algorithm", "array",   "bit",     "cassert",    "cfloat",      "climits",
                              "cmath",     "complex", "cstddef", "cstdint",    "cstdio",      "cstdlib",
                              "cstring",   "limits",  "tuple",   "functional", "type_traits", "utility"};
    if (name.starts_with("cooperative_groups")) {
        return fmt::format("#include \"{}\"", (header_directory() / "cooperative_groups.h").string());
    }
    if (std::count(kept.begin(), kept.end(), name) > 0) {
        return "";
    }
    const bool thrust_type = name == "thrust/complex.h" || name == "thrust/pair.h" || name == "thrust/tuple.h";
    if ((is_host_header(name) && !thrust_type) || name == "cuda.h" || name == "vector_types.h" ||
        name == "vector_functions.h") {
        return " ";
    }
    if (name == "mma.h") {
        return "#error the emulator cannot run tensor cores (mma.h)";
    }
    if (thrust_type || name.starts_with("cuda_") || name.starts_with("cuda/") || name.starts_with("cub/") ||
        name.starts_with("curand")) {
        return fmt::format("#error the emulator cannot run {}, which is part of the CUDA toolkit", name);
    }
    return include.quoted || name.starts_with("helper_")
               ? fmt::format("#warning the header {} was not found, and is left out", name)
               : "";
}

void explain(Diagnostic& diagnostic, const std::set<std::string>& host_functions) {
    std::string& message = diagnostic.message;
    if (message.starts_with("attempt to use poisoned")) {
        message = "the emulator cannot run inline PTX";
    } else if (const std::size_t own = message.find("the emulator"); own != std::string::npos) {
        message.erase(0, own);
    } else if (message.starts_with("#warning ")) {
        message = message.substr(0, message.rfind(" [-W")).substr(message.find(' ') + 1);
    }
    for (const std::string& function : host_functions) {
        if (message.starts_with(fmt::format("'{}' was not declared", function))) {
            message = fmt::format("{} is a host function; mark it __device__ to call it here", function);
        }
    }
}

class Build {
public:
    Build(const CxxCompiler& compiler, const driver::Unit& unit)
        : unit_(unit), outlines_(outline_functions(unit.text)), code_{replace_includes(unit.text, replacement_for), {}},
          inlines_(std::count(unit.flags.begin(), unit.flags.end(), inspection_flag) > 0), build_(compiler, options()) {
    }

    Compilation run() {
        Names names = wanted_kernels(outlines_, unit_.kernels);
        if (has_host_program(code_.text)) {
            code_ = without_host_code(code_.text, names);
        }
        // The text's word is tried first, as it is nearly always right. Otherwise the compiler says what there is.
        const bool named_well = compile(names);
        if (!named_well) {
            const Names doubtful = std::exchange(names, {});
            compile({});
            for (const std::string& name : doubtful) {
                if (name.find('<') != std::string::npos && compile({name})) {
                    names.push_back(name);
                }
            }
        }
        const Names known = names;
        for (const std::string& symbol :
             !named_well || unit_.kernels.empty() ? kernel_symbols(build_.listing()) : Names{}) {
            if (std::string name = demangled_function(symbol).name; std::count(names.begin(), names.end(), name) == 0) {
                names.push_back(std::move(name));
            }
        }
        if ((!named_well || names != known) && !compile(names)) {
            throw CompileError(build_.log());
        }
        // A misspelt __global__ makes a kernel look like host code. The first complaint is then the useful one.
        if (names.empty() && as_written_) {
            throw CompileError(as_written_->log(), as_written_->diagnostics());
        }
        return link(names);
    }

private:
    [[nodiscard]] Names options() const {
        // A GPU wraps on overflow, and kernels read floats through pointers to vectors all the time.
        Names options{"-std=gnu++20",
                      "-fPIC",
                      "-fno-semantic-interposition",
                      "-fno-extern-tls-init",
                      "-fwrapv",
                      "-fno-strict-aliasing",
                      "-fno-math-errno",
                      "-fstack-clash-protection",
                      "-fno-gnu-unique",
                      "-Wno-narrowing",
                      "-Wno-attributes",
                      "-Wno-volatile",
                      "-Werror=return-type"};
        // Optimising would split a vector's load into its lanes, and drop accesses that the source makes.
        const Names mode = inlines_ ? Names{"-O0",
                                            "-g",
                                            "-fsanitize=thread,bounds",
                                            "-fsanitize-coverage=trace-pc",
                                            "--param=tsan-instrument-func-entry-exit=0",
                                            "-fno-builtin-memcpy",
                                            "-fno-builtin-memset"}
                                    : Names{"-O2", "-g1"};
        options.insert(options.end(), mode.begin(), mode.end());
        // The step's other options are nvcc's.
        std::copy_if(unit_.flags.begin(), unit_.flags.end(), std::back_inserter(options),
                     [](const std::string& flag) { return flag.starts_with("-U"); });
        return options;
    }

    /// False when only the kernels' names were at fault.
    bool compile(const Names& kernels) {
        try {
            return build_.compile(fmt::format("{}#include \"{}\"\n{}", inlines_ ? "#define LATHE_INLINE_ALL\n" : "",
                                              (header_directory() / "prelude.h").string(), code_.text),
                                  kernels);
        } catch (const CompileError& error) {
            // A function that calls itself, for one.
            if (error.log().find("inlining failed") != std::string::npos && std::exchange(inlines_, false)) {
                return compile(kernels);
            }
            std::vector<Diagnostic> diagnostics = error.diagnostics();
            for (Diagnostic& diagnostic : diagnostics) {
                explain(diagnostic, code_.host_functions);
            }
            // Host functions beside the kernels need headers that were left out.
            if (DeviceCode device = without_host_code(code_.text, kernels); device.text != code_.text) {
                code_ = std::move(device);
                as_written_.emplace(error.log(), std::move(diagnostics));
                return compile(kernels);
            }
            throw CompileError(error.log(), std::move(diagnostics));
        }
    }

    Compilation link(const Names& kernels) {
        const Linkable linkable = lay_out_variables(build_.listing());
        Compilation compilation = build_.link(linkable.assembly, {}, kernels, outlines_);
        for (Diagnostic& diagnostic : compilation.diagnostics) {
            explain(diagnostic, {});
        }
        for (const Variable& variable : linkable.variables) {
            if (variable.space == MemorySpace::global && variable.function().empty()) {
                compilation.symbols.push_back({variable.name(), variable.symbol, variable.bytes});
            }
        }
        return compilation;
    }

    const driver::Unit& unit_;
    std::vector<FunctionOutline> outlines_;
    DeviceCode code_;
    bool inlines_; ///< Whether device functions are inlined: under inspection, until that fails.
    CxxBuild build_;
    std::optional<CompileError> as_written_;
};

} // namespace

EmulatorCompiler::EmulatorCompiler() : identity_("emulator 2\n" + compiler_.identity()) {
    for (const fs::path& header : std::set<fs::path>(fs::directory_iterator(header_directory()), {})) {
        identity_ += content_id(read_file(header).view());
    }
}

driver::Built EmulatorCompiler::build(const driver::Unit& unit) const {
    return {Build(compiler_, unit).run(), nullptr};
}

std::vector<Assembly> EmulatorCompiler::disassemble(const Compilation& compilation) const {
    return {parse_listing("the host's assembly", compilation.listing)};
}

} // namespace lathe::emulator
