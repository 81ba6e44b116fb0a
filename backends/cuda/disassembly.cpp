#include "disassembly.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/compute/listing.hpp>

namespace lathe::cuda {

std::vector<std::string> toolkit_programs(const std::string& name) {
    return {name, environment("CUDA_HOME") + "/bin/" + name, "/usr/local/cuda/bin/" + name};
}

std::vector<Assembly> disassemble(const Compilation& compilation) {
    std::vector<Assembly> listings;
    if (!compilation.listing.empty()) {
        listings.push_back(parse_listing("PTX", compilation.listing));
    }
    const std::string& binary = compilation.binaries.at(0);
    for (const std::string& program : toolkit_programs("nvdisasm")) {
        const auto sass = binary.starts_with("\177ELF")
                              ? run_disassembler("SASS", {program, "--print-code", "--print-line-info-inline"}, binary)
                              : std::nullopt;
        if (sass) {
            listings.push_back(*sass);
            break;
        }
    }
    return listings;
}

} // namespace lathe::cuda
