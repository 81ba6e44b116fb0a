// The passes of kernels/recurrent.cl, on OpenCL and CUDA.
#pragma once

#include "schedule.hpp"

namespace lathe::nn {

/// Launches recurrent_gather.
class GatherKernel {
public:
    GatherKernel(const Backend& backend, ElementType type);
    void launch(const Queue& queue, const Buffer& from, const Buffer& to, const Gather& gather);

private:
    Kernel kernel_;
};

/// All but the matrix product.
class KernelPasses : public Passes {
public:
    KernelPasses(const Backend& backend, const OpCall& call);

    void cells(const Queue& queue, bool backward, const Buffer& work, const Buffer& out, const Buffer& lengths,
               const Step& step) final;
    void gather(const Queue& queue, const Buffer& from, const Buffer& to, const Gather& gather) final;
    void trim(const Queue& queue, const Buffer& x, const Buffer& lengths, const Buffer& work, std::size_t first) final;
    void dropout(const Queue& queue, const Buffer& work, std::size_t first, std::size_t layer) final;

private:
    Program program_;
    Kernel forward_ = program_.kernel("recurrent_forward");
    Kernel backward_ = program_.kernel("recurrent_backward");
    Kernel trim_ = program_.kernel("recurrent_trim");
    Kernel dropout_ = program_.kernel("recurrent_dropout");
    GatherKernel gather_;
};

/// The Planner whose products are gemm.cl's.
[[nodiscard]] std::unique_ptr<Plan> plan_portable_recurrent(const Backend& backend, const OpCall& call);

} // namespace lathe::nn
