// The cuDNN handle of a device, and owners of cuDNN's descriptors.
#pragma once

#include <lathe/compute/module.hpp>

#include <cudnn.h>

#include <mutex>

namespace lathe::nn {

/// Throws a device Error that names `call` and has cuDNN's own explanation.
void check(cudnnStatus_t status, const char* call);

/// The device's one handle, set to the queue's stream. No other thread has it while this lives.
class Cudnn {
public:
    explicit Cudnn(const Queue& queue);
    operator cudnnHandle_t() const { return handle_; }

private:
    std::unique_lock<std::mutex> lock_;
    cudnnHandle_t handle_ = nullptr;
};

template <typename Struct>
using Descriptor = std::unique_ptr<Struct, cudnnStatus_t (*)(Struct*)>;

template <typename Struct>
[[nodiscard]] Descriptor<Struct> make_descriptor(cudnnStatus_t (*create)(Struct**), cudnnStatus_t (*destroy)(Struct*)) {
    Struct* made = nullptr;
    check(create(&made), "creating a descriptor");
    return {made, destroy};
}

[[nodiscard]] cudnnDataType_t cudnn_type(ElementType type);
/// cuDNN would round f32 to TF32 unless it is told not to.
[[nodiscard]] cudnnMathType_t cudnn_math(const OpCall& call);
[[nodiscard]] std::vector<int> cudnn_sizes(const Shape& shape);
/// A dense row-major tensor.
[[nodiscard]] Descriptor<cudnnTensorStruct> describe_tensor(ElementType type, const Shape& shape);

} // namespace lathe::nn
