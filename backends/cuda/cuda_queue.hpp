// CUDA's memory, functions and streams behind the driver contract.
#pragma once

#include "api.hpp"

#include <lathe/compute/cuda_launch.hpp>

namespace lathe::cuda {

class CudaMemory final : public driver::Memory {
public:
    /// Frees the memory in `owner`, unless that is null.
    CudaMemory(CUdeviceptr address, CUcontext owner) : address_(address), owner_(owner) {}
    ~CudaMemory() override;

    [[nodiscard]] std::unique_ptr<Memory> slice(std::size_t offset, std::size_t /*bytes*/) const override {
        return std::make_unique<CudaMemory>(address_ + offset, nullptr);
    }
    [[nodiscard]] void* handle() const override { return reinterpret_cast<void*>(address_); }

private:
    CUdeviceptr address_;
    CUcontext owner_;
};

class CudaKernel final : public driver::Kernel {
public:
    /// Its context is current.
    explicit CudaKernel(CUfunction function);

    void describe(KernelInfo& info) const override;
    /// Its context is current.
    void launch(CUstream stream, const driver::Launch& launch);

private:
    [[nodiscard]] std::size_t attribute(CUfunction_attribute which) const;

    CUfunction function_;
    std::size_t max_group_size_;
    std::size_t max_shared_bytes_;
    CudaLaunch launch_;
};

/// Streams are always in order.
[[nodiscard]] std::unique_ptr<driver::Queue> make_queue(CUcontext context);

} // namespace lathe::cuda
