// OpenCL in Oclgrind's interpreter, as a device that runs kernels only for an AccessObserver.
#include "bitcode.hpp"
#include "simulation.hpp"

#include <lathe/base/host_memory.hpp>
#include <lathe/compute/host_driver.hpp>
#include <lathe/compute/module.hpp>

namespace lathe::oclgrind_device {
namespace {

class SimulatedKernel final : public driver::HostKernel {
public:
    SimulatedKernel(std::string_view bitcode, std::string name) : bitcode_(bitcode), name_(std::move(name)) {}

    void run(const driver::Launch& launch) override {
        AccessObserver* observer = AccessObserver::current();
        if (observer == nullptr) {
            throw Error(ErrorCategory::device, "Oclgrind runs kernels only to inspect them");
        }
        simulate(bitcode_, name_, launch, *observer);
    }

private:
    std::string_view bitcode_;
    std::string name_;
};

class SimulatedProgram final : public driver::Program {
public:
    explicit SimulatedProgram(std::string bitcode) : bitcode_(std::move(bitcode)) {}

    [[nodiscard]] std::unique_ptr<driver::Kernel> kernel(const KernelInfo& info) const override {
        return std::make_unique<SimulatedKernel>(bitcode_, info.symbol);
    }

private:
    std::string bitcode_;
};

class OclgrindCompiler final : public driver::Compiler {
public:
    [[nodiscard]] std::string identity() const override { return "Oclgrind 21.10, LLVM 14, mem2reg"; }

    [[nodiscard]] driver::Built build(const driver::Unit& unit) const override {
        if (unit.language != Language::opencl && unit.language != Language::portable) {
            throw Error(ErrorCategory::program, unit.name + " is not OpenCL source, so Oclgrind cannot inspect it");
        }
        // The step's other options are a driver's, or are about optimising.
        std::string options = "-fdebug-compilation-dir=.";
        for (const std::string& flag : unit.flags) {
            if ((flag.starts_with("-cl-std=") || flag.starts_with("-U")) && flag.find(' ') == std::string::npos) {
                options.append(" ").append(flag);
            }
        }
        Compilation compilation;
        const std::string bitcode = compile(unit.text, options, compilation.log);
        if (bitcode.empty()) {
            throw CompileError(compilation.log);
        }
        PreparedCode code = prepare(bitcode);
        compilation.diagnostics = parse_diagnostics(compilation.log);
        compilation.kernels = std::move(code.kernels);
        compilation.binaries = {std::move(code.bitcode)};
        return {std::move(compilation), nullptr};
    }

    [[nodiscard]] std::vector<Assembly> disassemble(const Compilation& /*compilation*/) const override { return {}; }
};

class OclgrindDevice final : public driver::HostDevice {
public:
    [[nodiscard]] const driver::Compiler& compiler(Language /*language*/) override { return compiler_; }
    [[nodiscard]] std::unique_ptr<driver::Program> load(const Compilation& compilation) override {
        return std::make_unique<SimulatedProgram>(compilation.binaries.at(0));
    }

private:
    OclgrindCompiler compiler_;
};

class OclgrindFramework final : public driver::Framework {
public:
    [[nodiscard]] std::vector<Hardware> hardware() override {
        const std::uint64_t memory = installed_memory();
        // A group may be as large as any OpenCL device's, so that whatever runs can be inspected.
        constexpr std::size_t group = 8192;
        return {{.name = "Oclgrind",
                 .vendor = "Oclgrind",
                 .compute_units = 1,
                 .memory_bytes = memory,
                 .driver = "Oclgrind 21.10",
                 .has_f64 = true,
                 .limits = {.max_group_size = group,
                            .max_group_extent = {group, group, group},
                            .local_memory_bytes = std::size_t{4} << 20U,
                            .max_allocation_bytes = memory,
                            .warp_size = warp_lanes}}};
    }
    [[nodiscard]] std::unique_ptr<driver::Device> open(std::span<const Hardware> /*hardware*/) override {
        return std::make_unique<OclgrindDevice>();
    }
};

void contribute(Contribution& contribution) {
    contribution.framework = std::make_unique<OclgrindFramework>();
}

} // namespace
} // namespace lathe::oclgrind_device

LATHE_MODULE(lathe::oclgrind_device::contribute)
