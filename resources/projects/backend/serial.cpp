// The least that a backend can be: a framework with one device, which keeps its data in host memory and compiles
// nothing. One for real hardware derives from driver::Device, and adds its own Memory, Queue and Compiler.
#include <lathe/compute/host_driver.hpp>
#include <lathe/compute/module.hpp>

namespace {

class SerialFramework final : public lathe::driver::Framework {
public:
    std::vector<lathe::Hardware> hardware() override {
        return {{.name = "One thread of the CPU",
                 .vendor = "example",
                 .kind = lathe::HardwareKind::other,
                 .compute_units = 1,
                 .memory_bytes = 1U << 30U,
                 .driver = "serial 1.0",
                 .has_f64 = true}};
    }

    std::unique_ptr<lathe::driver::Device> open(std::span<const lathe::Hardware> /*hardware*/) override {
        return std::make_unique<lathe::driver::HostDevice>();
    }
};

void contribute(lathe::Contribution& contribution) {
    contribution.framework = std::make_unique<SerialFramework>();
}

} // namespace

LATHE_MODULE(contribute)
