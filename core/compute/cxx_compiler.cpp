#include "cxx_compiler.hpp"

#include "cxx_signature.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/process.hpp>

#include <fmt/core.h>

#include <dlfcn.h>

#include <algorithm>
#include <sstream>

namespace lathe {
namespace {

constexpr std::string_view callers_file = "<kernel>";

/// The function pointer is volatile so that the kernel is compiled once, as itself, and not into its caller.
std::string callers(const std::vector<std::string>& kernels) {
    std::string text = "#pragma GCC diagnostic ignored \"-Wignored-attributes\"\n" + line_directive(1, callers_file);
    for (std::size_t index = 0; index < kernels.size(); ++index) {
        text += fmt::format("template <> void lathe_probe::call<{0}, lathe_probe::described<decltype(&{1})>>"
                            "(void** lathe_values) {{ auto volatile lathe_kernel = &{1}; "
                            "lathe_probe::unpack(lathe_kernel, lathe_values); }}\n",
                            index, kernels[index]);
    }
    return text;
}

} // namespace

CxxCompiler::CxxCompiler() : program_(environment("LATHE_CXX")) {
    program_ = program_.empty() ? "c++" : program_;
    try {
        identity_ = run_program({program_, "--version"}).text + signature_probe_text();
    } catch (const Error& error) {
        throw error.within("C++ kernels need a compiler (install g++, or name one in LATHE_CXX)");
    }
}

bool CxxBuild::compile(std::string_view text, const std::vector<std::string>& kernels) {
    write_file(scratch_.path() / "kernel.cpp", {signature_probe_text(), text, callers(kernels)}, Durability::cache);
    std::vector<std::string> command{compiler_.program(),
                                     "-S",
                                     "kernel.cpp",
                                     "-o",
                                     "kernel.s",
                                     fmt::format("-fdebug-prefix-map={}={}",
                                                 std::filesystem::canonical(scratch_.path()).string(),
                                                 own_source_prefix.substr(0, own_source_prefix.size() - 1))};
    command.insert(command.end(), options_.begin(), options_.end());
    const ProgramOutput output = run_program(command, scratch_.path());
    compilation_.log = output.text;
    compilation_.diagnostics = parse_diagnostics(output.text);
    if (output.status.succeeded()) {
        compilation_.listing = read_file(scratch_.path() / "kernel.s").text();
        return true;
    }
    auto& found = compilation_.diagnostics;
    const auto error =
        std::find_if(found.begin(), found.end(), [](const auto& d) { return d.severity == Severity::error; });
    if (error != found.end() && error->file == callers_file) {
        return false;
    }
    std::erase_if(found, [](const Diagnostic& diagnostic) { return diagnostic.file == callers_file; });
    throw CompileError(output.text, found);
}

std::vector<std::string> CxxBuild::functions() const {
    std::vector<std::string> names;
    std::istringstream lines(listing());
    std::string exported;
    for (std::string line; std::getline(lines, line);) {
        std::string directive;
        std::string operand;
        if (line.starts_with("\t.globl") || line.starts_with("\t.type")) {
            std::istringstream(line) >> directive >> operand;
        }
        if (directive == ".globl") {
            exported = operand;
        } else if (operand.starts_with(exported + ",") && line.find("function") != std::string::npos) {
            names.push_back(exported);
        }
    }
    return names;
}

Compilation CxxBuild::link(const std::string& assembly, const std::vector<std::string>& options,
                           const std::vector<std::string>& kernels, const std::vector<FunctionOutline>& outlines) {
    write_file(scratch_.path() / "kernel.s", {assembly}, Durability::cache);
    // -Bsymbolic keeps a kernel called "step" or "index" from being taken for the C library's function.
    std::vector<std::string> command{
        compiler_.program(), "-shared", "kernel.s", "-o", "kernel.so", "-Wl,-Bsymbolic,--no-undefined"};
    command.insert(command.end(), options.begin(), options.end());
    const ProgramOutput output = run_program(command, scratch_.path());
    if (!output.status.succeeded()) {
        throw CompileError(output.text);
    }
    compilation_.binaries = {std::string(read_file(scratch_.path() / "kernel.so").text())};
    const std::vector<std::string> symbols = functions();
    for (std::size_t index = 0; index < kernels.size(); ++index) {
        const std::string prefix = fmt::format("_ZN11lathe_probe4callILi{}E", index);
        const auto symbol =
            std::find_if(symbols.begin(), symbols.end(), [&](const auto& s) { return s.starts_with(prefix); });
        if (symbol != symbols.end()) {
            name_parameters(
                compilation_.kernels.emplace_back(KernelInfo{kernels[index], *symbol, probed_parameters(*symbol)}),
                outlines);
        }
    }
    return std::move(compilation_);
}

KernelLibrary::~KernelLibrary() {
    if (library_ != nullptr) {
        ::dlclose(library_);
    }
}

void* KernelLibrary::address(const std::string& symbol) const {
    const std::scoped_lock lock(mutex_);
    if (library_ == nullptr) {
        const ScratchDirectory scratch;
        write_file(scratch.path() / "kernel.so", {binary_}, Durability::cache);
        library_ = ::dlopen((scratch.path() / "kernel.so").c_str(), RTLD_NOW | RTLD_LOCAL);
    }
    void* found = library_ != nullptr ? ::dlsym(library_, symbol.c_str()) : nullptr;
    if (found == nullptr) {
        throw Error(ErrorCategory::program, fmt::format("the compiled kernel does not load: {}", ::dlerror()));
    }
    return found;
}

KernelLibrary::Extent KernelLibrary::extent() const {
    dl_find_object found{};
    ::_dl_find_object(address("lathe_launch_geometry"), &found);
    const auto base = reinterpret_cast<std::uintptr_t>(found.dlfo_map_start);
    return {base, reinterpret_cast<std::uintptr_t>(found.dlfo_map_end) - base};
}

} // namespace lathe
