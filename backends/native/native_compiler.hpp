// Builds C++ kernels into shared objects with the system's compiler: $LATHE_CXX, or else c++.
#pragma once

#include <lathe/compute/cxx_compiler.hpp>
#include <lathe/compute/driver.hpp>

namespace lathe::native {

/// A kernel's symbol is that of a `void(void**)` function that unpacks its arguments and calls it.
class NativeCompiler final : public driver::Compiler {
public:
    /// Throws a framework Error when there is no compiler.
    explicit NativeCompiler(const Hardware& cpu);

    [[nodiscard]] std::string identity() const override { return identity_; }
    [[nodiscard]] driver::Built build(const driver::Unit& unit) const override;
    [[nodiscard]] std::vector<Assembly> disassemble(const Compilation& compilation) const override;

private:
    CxxCompiler compiler_;
    std::string identity_;
    std::string architecture_;
};

} // namespace lathe::native
