// Builds CUDA sources into shared objects with the system's C++ compiler.
#pragma once

#include <lathe/compute/cxx_compiler.hpp>
#include <lathe/compute/driver.hpp>

namespace lathe::emulator {

class EmulatorCompiler final : public driver::Compiler {
public:
    /// Throws a framework Error when there is no C++ compiler.
    EmulatorCompiler();

    [[nodiscard]] std::string identity() const override { return identity_; }
    [[nodiscard]] driver::Built build(const driver::Unit& unit) const override;
    [[nodiscard]] std::vector<Assembly> disassemble(const Compilation& compilation) const override;

private:
    CxxCompiler compiler_;
    std::string identity_;
};

} // namespace lathe::emulator
