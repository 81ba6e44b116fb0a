// The emulator framework: CUDA on the host's cores, as a device of its own.
#include "emulator_compiler.hpp"
#include "emulator_program.hpp"
#include "variables.hpp"

#include <lathe/base/host_memory.hpp>
#include <lathe/compute/host_driver.hpp>
#include <lathe/compute/module.hpp>

#include <mutex>

namespace lathe::emulator {
namespace {

class EmulatorDevice final : public driver::HostDevice {
public:
    [[nodiscard]] const driver::Compiler& compiler(Language /*language*/) override {
        const std::scoped_lock lock(mutex_);
        return compiler_ ? *compiler_ : compiler_.emplace();
    }
    [[nodiscard]] std::unique_ptr<driver::Program> load(const Compilation& compilation) override {
        return load_program(compilation.binaries.at(0));
    }

private:
    std::mutex mutex_;
    std::optional<EmulatorCompiler> compiler_;
};

class EmulatorFramework final : public driver::Framework {
public:
    [[nodiscard]] std::vector<Hardware> hardware() override {
        const std::uint64_t memory = installed_memory();
        return {{.name = "CUDA on the CPU",
                 .vendor = "Lathe",
                 .kind = HardwareKind::other,
                 .compute_units = host_threads(),
                 .memory_bytes = memory,
                 .driver = "Fibers on the host's cores",
                 .has_f64 = true,
                 .limits = {.max_group_size = 1024,
                            .max_group_extent = {1024, 1024, 64},
                            .max_groups = {2147483647, 65535, 65535},
                            .local_memory_bytes = shared_memory_bytes,
                            .max_allocation_bytes = memory,
                            .warp_size = warp_lanes},
                 .properties = {{"__CUDA_ARCH__", "750"}, {"Blocks at a time", std::to_string(host_threads())}}}};
    }
    [[nodiscard]] std::unique_ptr<driver::Device> open(std::span<const Hardware> /*hardware*/) override {
        return std::make_unique<EmulatorDevice>();
    }
};

void contribute(Contribution& contribution) {
    contribution.framework = std::make_unique<EmulatorFramework>();
}

} // namespace
} // namespace lathe::emulator

LATHE_MODULE(lathe::emulator::contribute)
