// conv and conv_grad on CUDA, through cuDNN.
#include "layers/cudnn_handle.hpp"
#include "layout.hpp"

#include <lathe/authoring/plans.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

namespace lathe::nn {
namespace {

/// One of cuDNN's three convolutions. Each makes a result from two tensors.
template <typename Ranked, auto Rank, auto Measure, auto Compute>
struct Routine {
    using Ranking = std::array<Ranked, 16>;
    static constexpr auto rank = Rank;
    static constexpr auto measure = Measure;
    static constexpr auto compute = Compute;

    const char* result;
    std::array<std::string_view, 8> families; ///< What the attribute `algorithm` calls each of its algorithms.
};

constexpr Routine<cudnnConvolutionFwdAlgoPerf_t, cudnnGetConvolutionForwardAlgorithm_v7,
                  cudnnGetConvolutionForwardWorkspaceSize, cudnnConvolutionForward>
    forward{"Y", {"implicit_gemm", "implicit_gemm", "gemm", "direct", "fft", "fft", "winograd", "winograd"}};
constexpr Routine<cudnnConvolutionBwdDataAlgoPerf_t, cudnnGetConvolutionBackwardDataAlgorithm_v7,
                  cudnnGetConvolutionBackwardDataWorkspaceSize, cudnnConvolutionBackwardData>
    backward_data{"dX", {"implicit_gemm", "implicit_gemm", "fft", "fft", "winograd", "winograd"}};
constexpr Routine<cudnnConvolutionBwdFilterAlgoPerf_t, cudnnGetConvolutionBackwardFilterAlgorithm_v7,
                  cudnnGetConvolutionBackwardFilterWorkspaceSize, cudnnConvolutionBackwardFilter>
    backward_filter{"dW", {"implicit_gemm", "implicit_gemm", "fft", "implicit_gemm", "winograd", "winograd", "fft"}};

/// A routine with one of its algorithms.
struct Candidate {
    std::size_t workspace_bytes = 0;
    std::function<cudnnStatus_t(cudnnHandle_t, const Buffer& a, const Buffer& b, const Buffer& result,
                                const Buffer& workspace)>
        enqueue;
};

/// Times each on scratch tensors of these sizes. A later one must be clearly faster, so that ties do not fall by
/// chance.
Candidate fastest(const Queue& queue, cudnnHandle_t cudnn, const std::vector<Candidate>& candidates,
                  const std::array<std::size_t, 3>& bytes) {
    const Buffer a = queue.device().allocate(bytes[0]);
    const Buffer b = queue.device().allocate(bytes[1]);
    const Buffer result = queue.device().allocate(bytes[2]);
    const Buffer workspace =
        queue.device().allocate(std::ranges::max(candidates, {}, &Candidate::workspace_bytes).workspace_bytes);
    queue.fill(a, std::uint8_t{0});
    queue.fill(b, std::uint8_t{0});
    Candidate best = candidates.front();
    double to_beat = INFINITY;
    for (const Candidate& candidate : candidates) {
        const auto runs = [&](int times) {
            while (times > 0 && candidate.enqueue(cudnn, a, b, result, workspace) == CUDNN_STATUS_SUCCESS) {
                --times;
            }
            return times == 0;
        };
        if (!runs(2)) { // The first call loads its kernels, and the second fills the queue.
            continue;
        }
        const Event start = queue.barrier();
        const bool ran = runs(3);
        const auto time = static_cast<double>(queue.barrier().since(start).count());
        if (ran && time < to_beat) {
            best = candidate;
            to_beat = 0.98 * time;
        }
    }
    queue.finish();
    return best;
}

/// cuDNN has no 1-dimensional convolution, so those get a height of 1.
Shape at_least_2d(Shape shape) {
    shape.insert(shape.begin() + 2, shape.size() == 3 ? 1 : 0, 1);
    return shape;
}

template <typename T>
class CudnnConv final : public Plan {
public:
    CudnnConv(const Backend& backend, const OpCall& call)
        : c_(call), x_(describe_tensor(c_.type, at_least_2d(call.input(conv_x).shape))),
          y_(describe_tensor(c_.type, at_least_2d(c_.output_shape()))),
          planes_(describe_tensor(c_.type, {c_.images, c_.filters(), 1, c_.window.outputs()})),
          bias_(describe_tensor(c_.type, {1, c_.filters(), 1, 1})), workspace_(backend.device().allocate(0)) {
        describe(call);
        const std::size_t x = call.input(conv_x).bytes();
        const std::size_t w = call.input(conv_w).bytes();
        const std::size_t y = c_.places() * c_.filters() * sizeof(T);
        if (!c_.is_gradient) {
            forward_ = choose(backend.queue(), forward, x_.get(), w_.get(), y_.get(), {x, w, y});
        }
        if (c_.is_gradient && call.wants(conv_x)) {
            data_ = choose(backend.queue(), backward_data, w_.get(), y_.get(), x_.get(), {w, y, x});
        }
        if (c_.is_gradient && call.wants(conv_w)) {
            filter_ = choose(backend.queue(), backward_filter, x_.get(), y_.get(), w_.get(), {x, y, w});
        }
        workspace_ = backend.device().allocate(
            std::max({forward_.workspace_bytes, data_.workspace_bytes, filter_.workspace_bytes}));
    }

    void run(const Queue& queue, Buffers inputs, Buffers outputs) override {
        const Cudnn cudnn(queue);
        if (c_.is_gradient) {
            backward(cudnn, *inputs[conv_x], *inputs[conv_w], *inputs[conv_dy], outputs);
            return;
        }
        check(forward_.enqueue(cudnn, *inputs[conv_x], *inputs[conv_w], *outputs[0], workspace_),
              "cudnnConvolutionForward");
        if (inputs[conv_b] != nullptr) {
            check(cudnnAddTensor(cudnn, &one, bias_.get(), inputs[conv_b]->handle(), &one, planes_.get(),
                                 outputs[0]->handle()),
                  "cudnnAddTensor");
        }
    }

private:
    static constexpr T one = 1;
    static constexpr T zero = 0;

    void describe(const OpCall& call) {
        const std::vector<int> filters = cudnn_sizes(at_least_2d(call.input(conv_w).shape));
        check(cudnnSetFilterNdDescriptor(w_.get(), cudnn_type(c_.type), CUDNN_TENSOR_NCHW,
                                         static_cast<int>(filters.size()), filters.data()),
              "cudnnSetFilterNdDescriptor");
        std::vector<int> pads;
        std::vector<int> strides;
        std::vector<int> dilations;
        for (const Axis& axis : c_.window.axes(filters.size() - 2)) {
            pads.push_back(axis.before);
            strides.push_back(axis.stride);
            dilations.push_back(axis.dilation);
        }
        check(cudnnSetConvolutionNdDescriptor(window_.get(), static_cast<int>(pads.size()), pads.data(), strides.data(),
                                              dilations.data(), CUDNN_CROSS_CORRELATION, cudnn_type(c_.type)),
              "cudnnSetConvolutionNdDescriptor");
        check(cudnnSetConvolutionGroupCount(window_.get(), static_cast<int>(c_.groups)),
              "cudnnSetConvolutionGroupCount");
        check(cudnnSetConvolutionMathType(window_.get(), cudnn_math(call)), "cudnnSetConvolutionMathType");
    }

    /// Among the algorithms that are of the wanted family and fit the workspace.
    template <typename Which, typename A, typename B, typename Result>
    Candidate choose(const Queue& queue, const Which& routine, A a, B b, Result result,
                     const std::array<std::size_t, 3>& bytes) const {
        const Cudnn cudnn(queue);
        auto* const window = window_.get();
        typename Which::Ranking ranking{};
        int count = 0;
        check(Which::rank(cudnn, a, b, window, result, static_cast<int>(ranking.size()), &count, ranking.data()),
              "ranking the algorithms");
        std::vector<Candidate> candidates;
        std::set<int> seen; // The ranking may have an algorithm once for each math type.
        std::size_t least = SIZE_MAX;
        for (const auto& ranked : std::span(ranking).first(count)) {
            std::size_t needed = 0;
            if (ranked.status != CUDNN_STATUS_SUCCESS || !seen.insert(ranked.algo).second ||
                (c_.algorithm != "auto" && routine.families.at(ranked.algo) != c_.algorithm) ||
                Which::measure(cudnn, a, b, window, result, ranked.algo, &needed) != CUDNN_STATUS_SUCCESS) {
                continue;
            }
            least = std::min(least, needed);
            if (needed <= c_.workspace_limit) {
                candidates.push_back({needed, [=, algorithm = ranked.algo](cudnnHandle_t handle, const Buffer& first,
                                                                           const Buffer& second, const Buffer& to,
                                                                           const Buffer& workspace) {
                                          return Which::compute(handle, &one, a, first.handle(), b, second.handle(),
                                                                window, algorithm, workspace.handle(), needed, &zero,
                                                                result, to.handle());
                                      }});
            }
        }
        if (candidates.empty()) {
            throw Error(ErrorCategory::device,
                        fmt::format("{}: cuDNN cannot compute {} with the algorithm {}: {}",
                                    c_.is_gradient ? "conv_grad" : "conv", routine.result, c_.algorithm,
                                    least == SIZE_MAX ? "it has none for these shapes and this type"
                                                      : fmt::format("it needs a workspace_limit of {}", least)));
        }
        // For smaller calls and larger ones, a trial would cost more than it can gain.
        const bool worth_trying =
            c_.flops() >= 1e9 && c_.flops() <= 1e12 && bytes[0] + bytes[1] + bytes[2] <= std::size_t{1} << 30U;
        return worth_trying && candidates.size() > 1 ? fastest(queue, cudnn, candidates, bytes) : candidates.front();
    }

    void backward(cudnnHandle_t cudnn, const Buffer& x, const Buffer& w, const Buffer& dy, Buffers outputs) const {
        if (outputs[conv_x] != nullptr) {
            check(data_.enqueue(cudnn, w, dy, *outputs[conv_x], workspace_), "cudnnConvolutionBackwardData");
        }
        if (outputs[conv_w] != nullptr) {
            check(filter_.enqueue(cudnn, x, dy, *outputs[conv_w], workspace_), "cudnnConvolutionBackwardFilter");
        }
        if (outputs[conv_b] != nullptr) {
            check(cudnnConvolutionBackwardBias(cudnn, &one, planes_.get(), dy.handle(), &zero, bias_.get(),
                                               outputs[conv_b]->handle()),
                  "cudnnConvolutionBackwardBias");
        }
    }

    ConvLayout c_;
    Descriptor<cudnnTensorStruct> x_;
    Descriptor<cudnnTensorStruct> y_;
    Descriptor<cudnnTensorStruct> planes_; ///< Y with its spatial axes as one.
    Descriptor<cudnnTensorStruct> bias_;
    Descriptor<cudnnFilterStruct> w_ = make_descriptor(cudnnCreateFilterDescriptor, cudnnDestroyFilterDescriptor);
    Descriptor<cudnnConvolutionStruct> window_ =
        make_descriptor(cudnnCreateConvolutionDescriptor, cudnnDestroyConvolutionDescriptor);
    Candidate forward_;
    Candidate data_;
    Candidate filter_;
    Buffer workspace_;
};

std::optional<std::string> refusal(const Hardware& /*hardware*/, const OpCall& call) {
    const ConvLayout layout(call);
    if (layout.algorithm == "direct" || layout.algorithm == "gemm") {
        return "it has the algorithms implicit_gemm, winograd and fft, but not " + layout.algorithm;
    }
    if (!layout.suits_libraries()) {
        return "it takes tensors of 1 to 2^31 - 1 elements";
    }
    if (std::ranges::any_of(layout.window.axes(3), [](const Axis& axis) { return axis.before != axis.after; })) {
        return "it needs the same padding at both ends of an axis";
    }
    return std::nullopt;
}

std::unique_ptr<Plan> plan(const Backend& backend, const OpCall& call) {
    using authoring::make_plan;
    return (call.type() == ElementType::f64 ? make_plan<CudnnConv<double>> : make_plan<CudnnConv<float>>)(backend,
                                                                                                          call);
}

void contribute(Contribution& contribution) {
    for (const char* op : {"conv", "conv_grad"}) {
        contribution.implementations.push_back({op, "cudnn", "cuda", authoring::vendor_priority, refusal, plan});
    }
}

} // namespace
} // namespace lathe::nn

LATHE_MODULE(lathe::nn::contribute)
