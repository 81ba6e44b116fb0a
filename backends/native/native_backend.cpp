// The native framework: the host's memory, and kernels that are functions in a shared object.
#include "cpu_properties.hpp"
#include "native_compiler.hpp"

#include <lathe/compute/host_driver.hpp>
#include <lathe/compute/module.hpp>

#include <mutex>

namespace lathe::native {
namespace {

class NativeProgram final : public driver::Program {
public:
    explicit NativeProgram(std::string binary) : library_(std::move(binary)) {}

    [[nodiscard]] std::unique_ptr<driver::Kernel> kernel(const KernelInfo& info) const override;

private:
    KernelLibrary library_;
};

class NativeKernel final : public driver::HostKernel {
public:
    NativeKernel(const KernelLibrary& library, std::string symbol) : library_(library), symbol_(std::move(symbol)) {}

    void run(const driver::Launch& launch) override {
        if (call_ == nullptr) {
            geometry_ = static_cast<unsigned long*>(library_.address("lathe_launch_geometry"));
            call_ = reinterpret_cast<void (*)(void**)>(library_.address(symbol_));
        }
        pointers_.resize(launch.arguments.size());
        values_.resize(launch.arguments.size());
        for (std::size_t index = 0; index < values_.size(); ++index) {
            const driver::Argument& argument = launch.arguments[index];
            pointers_[index] = argument.memory != nullptr ? argument.memory->handle() : nullptr;
            values_[index] =
                argument.kind == ParameterKind::buffer ? &pointers_[index] : const_cast<void*>(argument.value);
        }
        std::copy(launch.offset.begin(), launch.offset.end(),
                  std::copy(launch.items.begin(), launch.items.end(), geometry_));
        call_(values_.data());
    }

private:
    const KernelLibrary& library_;
    std::string symbol_;
    void (*call_)(void**) = nullptr;
    unsigned long* geometry_ = nullptr;
    std::vector<void*> pointers_;
    std::vector<void*> values_;
};

std::unique_ptr<driver::Kernel> NativeProgram::kernel(const KernelInfo& info) const {
    return std::make_unique<NativeKernel>(library_, info.symbol);
}

class NativeDevice final : public driver::HostDevice {
public:
    explicit NativeDevice(Hardware cpu) : cpu_(std::move(cpu)) {}

    [[nodiscard]] bool pools_memory() const override { return true; }
    /// Made on first use: ops run on a machine that has no compiler.
    [[nodiscard]] const driver::Compiler& compiler(Language /*language*/) override {
        const std::scoped_lock lock(mutex_);
        return compiler_ ? *compiler_ : compiler_.emplace(cpu_);
    }
    [[nodiscard]] std::unique_ptr<driver::Program> load(const Compilation& compilation) override {
        return std::make_unique<NativeProgram>(compilation.binaries.at(0));
    }

private:
    Hardware cpu_;
    std::mutex mutex_;
    std::optional<NativeCompiler> compiler_;
};

class NativeFramework final : public driver::Framework {
public:
    [[nodiscard]] std::vector<Hardware> hardware() override { return {describe_cpu()}; }
    [[nodiscard]] std::unique_ptr<driver::Device> open(std::span<const Hardware> hardware) override {
        return std::make_unique<NativeDevice>(hardware.front());
    }
};

void contribute(Contribution& contribution) {
    contribution.framework = std::make_unique<NativeFramework>();
}

} // namespace
} // namespace lathe::native

LATHE_MODULE(lathe::native::contribute)
