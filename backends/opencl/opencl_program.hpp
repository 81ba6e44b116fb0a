// Builds and loads OpenCL programs for the devices of one context.
#pragma once

#include "api.hpp"

#include <lathe/compute/driver.hpp>

namespace lathe::opencl {

class OpenClCompiler final : public driver::Compiler {
public:
    /// The context outlives this.
    OpenClCompiler(cl_context context, std::vector<cl_device_id> devices, std::span<const Hardware> hardware);

    [[nodiscard]] std::string identity() const override { return identity_; }
    [[nodiscard]] driver::Built build(const driver::Unit& unit) const override;
    [[nodiscard]] std::vector<Assembly> disassemble(const Compilation& compilation) const override;
    [[nodiscard]] std::unique_ptr<driver::Program> load(const Compilation& compilation) const;

private:
    /// These throw CompileError.
    [[nodiscard]] Owned<cl_program> from_source(const std::string& text, const std::vector<std::string>& flags) const;
    [[nodiscard]] Owned<cl_program> from_binaries(const std::vector<std::string>& binaries) const;
    void build_program(cl_program program, const std::string& options) const;

    cl_context context_;
    std::vector<cl_device_id> devices_;
    std::string identity_;
    bool nvidia_ = false;
};

} // namespace lathe::opencl
