// OpenCL's buffers, kernels and command queues behind the driver contract.
#pragma once

#include "api.hpp"

#include <lathe/compute/driver.hpp>

namespace lathe::opencl {

class OpenClMemory final : public driver::Memory {
public:
    /// A slice gives the buffer that it is part of, since OpenCL has no sub-buffers of sub-buffers.
    explicit OpenClMemory(Owned<cl_mem> buffer, cl_mem root = nullptr, std::size_t origin = 0)
        : buffer_(std::move(buffer)), root_(root != nullptr ? root : buffer_.get()), origin_(origin) {}

    [[nodiscard]] std::unique_ptr<Memory> slice(std::size_t offset, std::size_t bytes) const override;
    [[nodiscard]] void* handle() const override { return buffer_.get(); }

private:
    Owned<cl_mem> buffer_;
    cl_mem root_;
    std::size_t origin_;
};

class OpenClKernel final : public driver::Kernel {
public:
    explicit OpenClKernel(Owned<cl_kernel> kernel) : kernel_(std::move(kernel)) {}

    [[nodiscard]] cl_kernel get() const { return kernel_.get(); }

private:
    Owned<cl_kernel> kernel_;
};

[[nodiscard]] std::unique_ptr<driver::Queue> make_queue(cl_context context, cl_device_id device, const std::string& id,
                                                        QueueOrder order);

} // namespace lathe::opencl
