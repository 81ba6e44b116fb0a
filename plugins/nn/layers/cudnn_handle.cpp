#include "cudnn_handle.hpp"

#include <algorithm>
#include <array>

namespace lathe::nn {
namespace {

struct SharedHandle {
    Descriptor<cudnnContext> handle = make_descriptor(cudnnCreate, cudnnDestroy);
    std::mutex mutex;
};

} // namespace

void check(cudnnStatus_t status, const char* call) {
    if (status != CUDNN_STATUS_SUCCESS) {
        std::array<char, 512> explanation{};
        cudnnGetLastErrorString(explanation.data(), explanation.size());
        throw Error(ErrorCategory::device, std::string("cuDNN failed: ") + explanation.data(),
                    {status, cudnnGetErrorString(status), call});
    }
}

Cudnn::Cudnn(const Queue& queue) {
    auto& shared = queue.device().attachment<SharedHandle>([] { return std::make_shared<SharedHandle>(); });
    lock_ = std::unique_lock(shared.mutex);
    handle_ = shared.handle.get();
    check(cudnnSetStream(handle_, static_cast<cudaStream_t>(queue.handle())), "cudnnSetStream");
}

cudnnDataType_t cudnn_type(ElementType type) {
    return type == ElementType::f64 ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT;
}

cudnnMathType_t cudnn_math(const OpCall& call) {
    return call.type() == ElementType::f32 && !call.is_on(tf32_attribute) ? CUDNN_FMA_MATH : CUDNN_DEFAULT_MATH;
}

std::vector<int> cudnn_sizes(const Shape& shape) {
    std::vector<int> sizes(shape.size());
    std::ranges::transform(shape, sizes.begin(), [](std::size_t size) { return static_cast<int>(size); });
    return sizes;
}

Descriptor<cudnnTensorStruct> describe_tensor(ElementType type, const Shape& shape) {
    const std::vector<int> sizes = cudnn_sizes(shape);
    std::vector strides(sizes.size(), 1);
    for (std::size_t axis = sizes.size() - 1; axis > 0; --axis) {
        strides[axis - 1] = strides[axis] * sizes[axis];
    }
    auto tensor = make_descriptor(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor);
    check(cudnnSetTensorNdDescriptor(tensor.get(), cudnn_type(type), static_cast<int>(sizes.size()), sizes.data(),
                                     strides.data()),
          "cudnnSetTensorNdDescriptor");
    return tensor;
}

} // namespace lathe::nn
