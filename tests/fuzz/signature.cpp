// Reads kernels' signatures from a source's text, a compiler's symbol and a compiler's log.
#include "fuzz.hpp"

#include <lathe/compute/cxx_signature.hpp>
#include <lathe/source/host_code.hpp>

void lathe::fuzz::try_input(std::string_view input) {
    const std::string text(input);
    if (input.starts_with("_Z")) {
        accepted([&] { static_cast<void>(probed_parameters(text)); });
        static_cast<void>(demangled_function(text));
        return;
    }
    std::vector<Diagnostic> diagnostics = parse_diagnostics(input);
    point_at_own_files(diagnostics, {"kernel"});
    static_cast<void>(has_host_program(input));
    require(without_host_code(input).text.size() == input.size(), "device code keeps its places");

    const std::string flat =
        flatten({.language = Language::cuda, .text = text, .headers = {{"a.h", "#define A 1\n"}}}, {{"N", "4"}});
    explain_replaced_names(diagnostics, flat);
    const std::vector<FunctionOutline> outlines = outline_functions(flat);
    for (const FunctionOutline& outline : outlines) {
        KernelInfo kernel{.name = outline.name};
        kernel.parameters.resize(outline.parameters.size());
        name_parameters(kernel, outlines);
    }
}
