#include "ptx_assembler.hpp"

#include "disassembly.hpp"
#include "ptx.hpp"

#include <lathe/base/process.hpp>
#include <lathe/compute/cxx_signature.hpp>
#include <lathe/compute/listing.hpp>

#include <fmt/core.h>

namespace lathe::cuda {
namespace {

ProgramOutput run_ptxas(const std::string& architecture, const std::filesystem::path& directory) {
    for (const std::string& program : toolkit_programs("ptxas")) {
        try {
            return run_program({program, "-v", "-arch", architecture, "kernel.ptx", "-o", "kernel.cubin"}, directory);
        } catch (const Error&) {
            continue; // It is not installed there.
        }
    }
    throw Error(ErrorCategory::framework,
                "compiling PTX with no GPU needs the CUDA toolkit's ptxas, in PATH, CUDA_HOME or /usr/local/cuda");
}

} // namespace

Compilation assemble_ptx(const driver::Unit& unit, const std::string& architecture) {
    const std::string_view text = without_byte_order_mark(std::string_view(unit.text).substr(0, unit.text.find('\0')));
    if (unit.text.find('\0') < unit.text.size() - 1) {
        throw Error(ErrorCategory::program, fmt::format("{} is compiled already; only a GPU can load it", unit.name));
    }
    const ScratchDirectory scratch;
    write_file(scratch.path() / "kernel.ptx", {text}, Durability::cache);
    const bool specific = text.find(".target " + architecture + "a") != std::string_view::npos;
    const ProgramOutput output = run_ptxas(architecture + (specific ? "a" : ""), scratch.path());
    Compilation done{.log = output.text, .diagnostics = parse_diagnostics(output.text), .listing = std::string(text)};
    for (Diagnostic& diagnostic : done.diagnostics) {
        diagnostic.file = unit.name;
    }
    if (!output.status.succeeded()) {
        throw CompileError(done.log, done.diagnostics);
    }
    for (const PtxEntry& entry : read_ptx(text).entries) {
        name_parameters(done.kernels.emplace_back(kernel_of(entry)), {});
    }
    read_ptxas_report(done.log, done.kernels);
    done.binaries = {std::string(read_file(scratch.path() / "kernel.cubin").text())};
    return done;
}

} // namespace lathe::cuda
