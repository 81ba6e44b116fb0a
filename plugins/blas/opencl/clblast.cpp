// gemm and matmul on OpenCL, through CLBlast.
#include "layouts/product_plan.hpp"

#include <clblast.h>

#include <algorithm>

namespace lathe::blas {
namespace {

using clblast::Layout;
using clblast::StatusCode;
using clblast::Transpose;

std::string name_of(StatusCode status) {
    // What can still go wrong once the call has been validated.
    switch (status) {
    case StatusCode::kOpenCLCompilerNotAvailable:
        return "CL_COMPILER_NOT_AVAILABLE";
    case StatusCode::kTempBufferAllocFailure:
        return "CL_MEM_OBJECT_ALLOCATION_FAILURE";
    case StatusCode::kOpenCLOutOfResources:
        return "CL_OUT_OF_RESOURCES";
    case StatusCode::kOpenCLOutOfHostMemory:
        return "CL_OUT_OF_HOST_MEMORY";
    case StatusCode::kOpenCLBuildProgramFailure:
        return "CL_BUILD_PROGRAM_FAILURE";
    case StatusCode::kInvalidCommandQueue:
        return "CL_INVALID_COMMAND_QUEUE";
    case StatusCode::kInvalidLocalThreadsTotal:
        return "CL_INVALID_WORK_GROUP_SIZE";
    case StatusCode::kInvalidLocalThreadsDim:
        return "CL_INVALID_WORK_ITEM_SIZE";
    case StatusCode::kInvalidBufferSize:
        return "CL_INVALID_BUFFER_SIZE";
    case StatusCode::kInvalidLocalMemUsage:
        return "kInvalidLocalMemUsage";
    case StatusCode::kNoDoublePrecision:
        return "kNoDoublePrecision";
    case StatusCode::kDatabaseError:
        return "kDatabaseError";
    default:
        return "status " + std::to_string(static_cast<int>(status));
    }
}

void check(StatusCode status, const char* call) {
    if (status != StatusCode::kSuccess) {
        throw Error(ErrorCategory::device, "CLBlast could not multiply the matrices",
                    {static_cast<int>(status), name_of(status), call});
    }
}

cl_mem memory_of(const Buffer& buffer) {
    return static_cast<cl_mem>(buffer.handle());
}

template <typename T>
class ClBlastPlan final : public ProductPlan {
public:
    ClBlastPlan(const Backend& backend, const Product& product)
        : ProductPlan(backend, product), a_form_(product.transpose_a ? Transpose::kYes : Transpose::kNo),
          b_form_(product.transpose_b ? Transpose::kYes : Transpose::kNo) {}

private:
    void multiply(const Queue& queue, const Buffer& a, const Buffer& b, const Buffer& y) override {
        // Batches are a launch's third dimension, which NVIDIA's cards limit.
        constexpr std::size_t longest_batch = 65'535;
        const Product& p = product();
        auto* handle = static_cast<cl_command_queue>(queue.handle());
        const auto alpha = static_cast<T>(p.alpha);
        const auto beta = static_cast<T>(p.beta);
        for (std::size_t run = 0; run < p.run_count(); ++run) {
            for (std::size_t place = 0; place < p.run_length; place += longest_batch) {
                const Offsets start = p.start(run, place);
                if (p.run_length == 1) {
                    check(clblast::Gemm<T>(Layout::kRowMajor, a_form_, b_form_, p.m, p.n, p.k, alpha, memory_of(a),
                                           start.a, p.leading_a(), memory_of(b), start.b, p.leading_b(), beta,
                                           memory_of(y), start.y, p.n, &handle, nullptr, workspace(queue, start)),
                          "clblast::Gemm");
                } else {
                    check(clblast::GemmStridedBatched<T>(Layout::kRowMajor, a_form_, b_form_, p.m, p.n, p.k, alpha,
                                                         memory_of(a), start.a, p.leading_a(), p.step.a, memory_of(b),
                                                         start.b, p.leading_b(), p.step.b, beta, memory_of(y), start.y,
                                                         p.n, p.step.y, std::min(longest_batch, p.run_length - place),
                                                         &handle),
                          "clblast::GemmStridedBatched");
                }
            }
        }
    }

    /// Room for CLBlast's padded copies, which it would otherwise allocate on every call. Matrices at an offset need
    /// more of them, so a second run may enlarge it.
    cl_mem workspace(const Queue& queue, const Offsets& start) {
        const Product& p = product();
        if (!workspace_ || p.run_count() > 1) {
            auto* handle = static_cast<cl_command_queue>(queue.handle());
            std::size_t bytes = 0;
            check(clblast::GemmTempBufferSize<T>(Layout::kRowMajor, a_form_, b_form_, p.m, p.n, p.k, start.a,
                                                 p.leading_a(), start.b, p.leading_b(), start.y, p.n, &handle, bytes),
                  "clblast::GemmTempBufferSize");
            if (!workspace_ || workspace_->bytes() < bytes) {
                workspace_ = queue.device().allocate(bytes);
            }
        }
        return memory_of(*workspace_);
    }

    Transpose a_form_;
    Transpose b_form_;
    std::optional<Buffer> workspace_;
};

std::unique_ptr<ProductPlan> plan_product(const Backend& backend, const Product& product) {
    if (product.output.type == ElementType::f64) {
        return std::make_unique<ClBlastPlan<double>>(backend, product);
    }
    return std::make_unique<ClBlastPlan<float>>(backend, product);
}

void contribute(Contribution& contribution) {
    // Behind Lathe's own kernels, which are faster where they have been measured and compile sooner.
    add_products(
        contribution,
        {.name = "clblast", .framework = "opencl", .priority = -1, .has_int_offsets = true, .plan = plan_product});
}

} // namespace
} // namespace lathe::blas

LATHE_MODULE(lathe::blas::contribute)
