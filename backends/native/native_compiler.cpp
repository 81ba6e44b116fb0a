#include "native_compiler.hpp"

#include <lathe/compute/listing.hpp>

#include <algorithm>

namespace lathe::native {
namespace {

std::vector<std::string> joined(std::vector<std::string> own, const std::vector<std::string>& more) {
    own.insert(own.end(), more.begin(), more.end());
    return own;
}

std::vector<std::string> c_functions(const CxxBuild& build) {
    std::vector<std::string> names = build.functions();
    std::erase_if(names, [](const std::string& name) { return name.starts_with("_Z") || name == "main"; });
    return names;
}

} // namespace

NativeCompiler::NativeCompiler(const Hardware& cpu)
    : identity_(compiler_.identity() + cpu.name), architecture_(cpu.architecture) {
    // -march=native depends on the processor's features, and a home folder may be shared between machines.
    for (const Property& property : cpu.properties) {
        identity_ += property.name == "flags" || property.name == "Features" ? property.value : "";
    }
}

driver::Built NativeCompiler::build(const driver::Unit& unit) const {
    const std::vector<FunctionOutline> outlines = outline_functions(unit.text);
    std::vector<std::string> kernels = unit.kernels;
    for (const FunctionOutline& outline : outlines) {
        if (unit.kernels.empty() && outline.c_linkage) {
            kernels.push_back(outline.name);
        }
    }

    // The text's word is tried first, as it is nearly always right. Otherwise the compiler says what there is.
    CxxBuild build(compiler_, joined({"-fopenmp", "-std=c++20", "-O3", "-march=native", "-fPIC",
                                      "-fno-semantic-interposition", "-g1", "-Wall", "-Wno-unknown-pragmas"},
                                     unit.flags));
    const bool named_well = build.compile(unit.text, kernels);
    if (!named_well) {
        build.compile(unit.text, {});
    }
    if (!named_well || unit.kernels.empty()) {
        const std::vector<std::string> found = c_functions(build);
        if (!named_well || !std::is_permutation(found.begin(), found.end(), kernels.begin(), kernels.end())) {
            kernels = found;
            build.compile(unit.text, kernels);
        }
    }
    return {build.link(build.listing(), joined({"-fopenmp", "-Wl,--strip-all"}, unit.flags), kernels, outlines),
            nullptr};
}

std::vector<Assembly> NativeCompiler::disassemble(const Compilation& compilation) const {
    return {parse_listing(architecture_ == "x86_64" ? "x86-64" : architecture_, compilation.listing)};
}

} // namespace lathe::native
