// The CUDA framework and its contexts.
#include "cuda_program.hpp"
#include "cuda_queue.hpp"
#include "device_properties.hpp"

#include <lathe/compute/module.hpp>

#include <mutex>

namespace lathe::cuda {
namespace {

CUdevice device_at(std::size_t index) {
    CUdevice device = 0;
    check(cuDeviceGet(&device, static_cast<int>(index)), "cuDeviceGet");
    return device;
}

/// Uses the primary context, which cuBLAS and every other user of the CUDA runtime share.
class CudaDevice final : public driver::Device {
public:
    explicit CudaDevice(const Hardware& hardware)
        : device_(device_at(hardware.index)), architecture_(hardware.architecture) {
        check(cuDevicePrimaryCtxRetain(&context_, device_), "cuDevicePrimaryCtxRetain");
        binary_compiler_ = make_binary_compiler(context_, hardware);
    }
    ~CudaDevice() override { cuDevicePrimaryCtxRelease(device_); }

    [[nodiscard]] std::unique_ptr<driver::Memory> allocate(std::size_t bytes, KernelAccess /*access*/) override {
        activate();
        CUdeviceptr address = 0;
        check(cuMemAlloc(&address, bytes), "cuMemAlloc");
        return std::make_unique<CudaMemory>(address, context_);
    }
    [[nodiscard]] bool pools_memory() const override { return true; }
    [[nodiscard]] std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) override {
        activate();
        void* address = nullptr;
        check(cuMemHostAlloc(&address, bytes, CU_MEMHOSTALLOC_PORTABLE), "cuMemHostAlloc");
        return {static_cast<std::byte*>(address), [context = context_](std::byte* data) {
                    cuCtxSetCurrent(context);
                    cuMemFreeHost(data);
                }};
    }
    [[nodiscard]] std::unique_ptr<driver::Queue> create_queue(std::size_t /*processor*/,
                                                              QueueOrder /*order*/) override {
        return make_queue(context_);
    }

    [[nodiscard]] const driver::Compiler& compiler(Language language) override {
        if (is_binary(language)) {
            return *binary_compiler_;
        }
        const std::scoped_lock lock(mutex_);
        if (!source_compiler_) {
            source_compiler_ = make_compiler("cuda", architecture_);
        }
        return *source_compiler_;
    }
    [[nodiscard]] std::unique_ptr<driver::Program> load(const Compilation& compilation) override {
        return load_program(context_, compilation.binaries.at(0));
    }

    void activate() const override { cuda::activate(context_); }
    [[nodiscard]] void* handle() const override { return context_; }

private:
    CUdevice device_;
    std::string architecture_;
    CUcontext context_ = nullptr;
    std::unique_ptr<driver::Compiler> binary_compiler_;
    std::mutex mutex_;
    std::unique_ptr<driver::Compiler> source_compiler_;
};

class CudaFramework final : public driver::Framework {
public:
    [[nodiscard]] std::vector<Hardware> hardware() override {
        check(cuInit(0), "cuInit");
        int count = 0;
        check(cuDeviceGetCount(&count), "cuDeviceGetCount");
        check(count == 0 ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS, "cuDeviceGetCount");
        std::vector<Hardware> found;
        while (found.size() < static_cast<std::size_t>(count)) {
            found.push_back(describe_device(device_at(found.size())));
        }
        return found;
    }
    [[nodiscard]] std::unique_ptr<driver::Device> open(std::span<const Hardware> hardware) override {
        return std::make_unique<CudaDevice>(hardware.front());
    }
};

void contribute(Contribution& contribution) {
    contribution.framework = std::make_unique<CudaFramework>();
}

} // namespace
} // namespace lathe::cuda

LATHE_MODULE(lathe::cuda::contribute)
