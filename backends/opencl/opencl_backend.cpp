// The OpenCL framework and its contexts.
#include "device_properties.hpp"
#include "opencl_program.hpp"
#include "opencl_queue.hpp"
#include "platforms.hpp"

#include <lathe/compute/module.hpp>

#include <algorithm>

namespace lathe::opencl {
namespace {

Owned<cl_context> make_context(const std::vector<cl_device_id>& devices) {
    const auto platform_of = [](cl_device_id device) {
        return query<cl_platform_id>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
    };
    cl_platform_id platform = platform_of(devices.front());
    if (std::any_of(devices.begin(), devices.end(),
                    [&](cl_device_id device) { return platform_of(device) != platform; })) {
        throw Error(ErrorCategory::framework, "the devices of one OpenCL context must be of one platform");
    }
    const std::array<cl_context_properties, 3> properties{CL_CONTEXT_PLATFORM,
                                                          reinterpret_cast<cl_context_properties>(platform), 0};
    return create("clCreateContext", clCreateContext, properties.data(), static_cast<cl_uint>(devices.size()),
                  devices.data(), nullptr, nullptr);
}

class OpenClDevice final : public driver::Device {
public:
    OpenClDevice(std::vector<cl_device_id> devices, std::span<const Hardware> hardware)
        : devices_(std::move(devices)), context_(make_context(devices_)),
          compiler_(context_.get(), devices_, hardware) {
        std::transform(hardware.begin(), hardware.end(), std::back_inserter(ids_), std::mem_fn(&Hardware::id));
    }

    [[nodiscard]] std::unique_ptr<driver::Memory> allocate(std::size_t bytes, KernelAccess access) override {
        const cl_mem_flags flags = access == KernelAccess::read_only    ? CL_MEM_READ_ONLY
                                   : access == KernelAccess::write_only ? CL_MEM_WRITE_ONLY
                                                                        : CL_MEM_READ_WRITE;
        return std::make_unique<OpenClMemory>(
            create("clCreateBuffer", clCreateBuffer, context_.get(), flags, bytes, nullptr));
    }

    [[nodiscard]] bool pools_memory() const override { return true; }
    /// OpenCL's way to page-locked memory: a buffer that the driver allocates on the host, and that stays mapped.
    [[nodiscard]] std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) override {
        const std::shared_ptr buffer = create("clCreateBuffer", clCreateBuffer, context_.get(),
                                              CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, nullptr);
        const std::shared_ptr queue =
            create("clCreateCommandQueue", clCreateCommandQueue, context_.get(), devices_.front(), 0);
        cl_int status = CL_SUCCESS;
        void* mapped = clEnqueueMapBuffer(queue.get(), buffer.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0,
                                          nullptr, nullptr, &status);
        check(status, "clEnqueueMapBuffer");
        return {static_cast<std::byte*>(mapped), [buffer, queue](std::byte* data) {
                    clEnqueueUnmapMemObject(queue.get(), buffer.get(), data, 0, nullptr, nullptr);
                    clFinish(queue.get());
                }};
    }

    [[nodiscard]] std::unique_ptr<driver::Queue> create_queue(std::size_t processor, QueueOrder order) override {
        return make_queue(context_.get(), devices_[processor], ids_[processor], order);
    }
    [[nodiscard]] const driver::Compiler& compiler(Language /*language*/) override { return compiler_; }
    [[nodiscard]] std::unique_ptr<driver::Program> load(const Compilation& compilation) override {
        return compiler_.load(compilation);
    }
    [[nodiscard]] void* handle() const override { return context_.get(); }

private:
    std::vector<cl_device_id> devices_;
    Owned<cl_context> context_;
    OpenClCompiler compiler_;
    std::vector<std::string> ids_;
};

class OpenClFramework final : public driver::Framework {
public:
    [[nodiscard]] std::vector<Hardware> hardware() override {
        devices_ = find_devices();
        std::vector<Hardware> found;
        std::transform(devices_.begin(), devices_.end(), std::back_inserter(found), describe_device);
        return found;
    }

    [[nodiscard]] std::unique_ptr<driver::Device> open(std::span<const Hardware> hardware) override {
        std::vector<cl_device_id> chosen;
        for (const Hardware& one : hardware) {
            chosen.push_back(devices_.at(one.index));
        }
        return std::make_unique<OpenClDevice>(std::move(chosen), hardware);
    }

private:
    std::vector<cl_device_id> devices_;
};

void contribute(Contribution& contribution) {
    contribution.framework = std::make_unique<OpenClFramework>();
}

} // namespace
} // namespace lathe::opencl

LATHE_MODULE(lathe::opencl::contribute)
