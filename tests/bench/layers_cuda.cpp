// bench-layers-cuda [DEVICE]: conv, lstm and their gradients beside cuDNN.
#include "layer_race.hpp"
#include "layers/cudnn_handle.hpp"

#include <algorithm>

namespace lathe::bench {
namespace {

using nn::check;
using nn::describe_tensor;
using nn::make_descriptor;

constexpr float one = 1;
constexpr float zero = 0;

/// The target is for Lathe's own choice.
double target_for(const Job& job) {
    return job.implementation.empty() ? 0.97 : 0;
}

/// The peer at its best: cuDNN times its algorithms, and the fastest runs.
Row conv(const Backend& backend, cudnnHandle_t cudnn, const Job& job) {
    const Shape& shape = job.call.inputs[0].value();
    const auto image = describe_tensor(ElementType::f32, shape);
    const auto filter = make_descriptor(cudnnCreateFilterDescriptor, cudnnDestroyFilterDescriptor);
    const auto window = make_descriptor(cudnnCreateConvolutionDescriptor, cudnnDestroyConvolutionDescriptor);
    auto* const x = image.get();
    auto* const w = filter.get();
    auto* const c = window.get();
    check(cudnnSetFilter4dDescriptor(w, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, 128, 128, 3, 3), "the filter");
    check(cudnnSetConvolution2dDescriptor(c, 1, 1, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT),
          "the window");
    const bool tf32 = job.call.attributes.contains(tf32_attribute);
    check(cudnnSetConvolutionMathType(c, tf32 ? CUDNN_TENSOR_OP_MATH : CUDNN_FMA_MATH), "the math type");

    int count = 0;
    cudnnConvolutionFwdAlgoPerf_t forward{};
    cudnnConvolutionBwdDataAlgoPerf_t data{};
    cudnnConvolutionBwdFilterAlgoPerf_t weights{};
    for (int round = 0; round < 2; ++round) { // The first also loads the kernels.
        if (job.op == "conv") {
            check(cudnnFindConvolutionForwardAlgorithm(cudnn, x, w, c, x, 1, &count, &forward), "finding");
        } else {
            check(cudnnFindConvolutionBackwardDataAlgorithm(cudnn, w, x, c, x, 1, &count, &data), "finding");
            check(cudnnFindConvolutionBackwardFilterAlgorithm(cudnn, x, x, c, w, 1, &count, &weights), "finding");
        }
    }
    const Buffer work = backend.device().allocate(std::max({forward.memory, data.memory, weights.memory}));
    return race_peer(backend, job, "cuDNN", target_for(job), [&](Buffers in, Buffers out) {
        return [&, in, out] {
            if (job.op == "conv") {
                check(cudnnConvolutionForward(cudnn, &one, x, in[0]->handle(), w, in[1]->handle(), c, forward.algo,
                                              work.handle(), work.bytes(), &zero, x, out[0]->handle()),
                      "cudnnConvolutionForward");
                return;
            }
            check(cudnnConvolutionBackwardData(cudnn, &one, w, in[1]->handle(), x, in[3]->handle(), c, data.algo,
                                               work.handle(), work.bytes(), &zero, x, out[0]->handle()),
                  "cudnnConvolutionBackwardData");
            check(cudnnConvolutionBackwardFilter(cudnn, &one, x, in[0]->handle(), x, in[3]->handle(), c, weights.algo,
                                                 work.handle(), work.bytes(), &zero, w, out[1]->handle()),
                  "cudnnConvolutionBackwardFilter");
        };
    });
}

/// The peer at its best: its weights are put into its own layout once, and their gradients stay in it.
class Lstm {
public:
    static constexpr int steps = 100;
    static constexpr int batch = 64;
    static constexpr int hidden = 512;

    Lstm(const Backend& backend, cudnnHandle_t cudnn) : backend_(backend), cudnn_(cudnn) {
        const std::vector lengths(batch, steps);
        backend.queue().write(lengths_, std::as_bytes(std::span(lengths)));
        check(cudnnSetDropoutDescriptor(dropout_.get(), cudnn, 0, nullptr, 0, 0), "the dropout");
        check(cudnnSetRNNDescriptor_v8(network_.get(), CUDNN_RNN_ALGO_STANDARD, CUDNN_LSTM, CUDNN_RNN_DOUBLE_BIAS,
                                       CUDNN_UNIDIRECTIONAL, CUDNN_LINEAR_INPUT, CUDNN_DATA_FLOAT, CUDNN_DATA_FLOAT,
                                       CUDNN_FMA_MATH, hidden, hidden, hidden, 1, dropout_.get(), 0),
              "the network");
        check(cudnnSetRNNDataDescriptor(data_.get(), CUDNN_DATA_FLOAT, CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED, steps,
                                        batch, hidden, lengths.data(), nullptr),
              "the sequences");
    }

    Row race(const Job& job) {
        const bool trains = job.op == "lstm_grad";
        const cudnnForwardMode_t mode = trains ? CUDNN_FWD_MODE_TRAINING : CUDNN_FWD_MODE_INFERENCE;
        auto* const n = network_.get();
        auto* const d = data_.get();
        auto* const h = state_.get();
        std::array<std::size_t, 3> bytes{};
        check(cudnnGetRNNWeightSpaceSize(cudnn_, n, &bytes[0]), "the weights' size");
        check(cudnnGetRNNTempSpaceSizes(cudnn_, n, mode, d, &bytes[1], &bytes[2]), "the workspace's size");
        const Buffer w = backend_.device().allocate(bytes[0]);
        const Buffer dw = backend_.device().allocate(bytes[0]);
        const Buffer work = backend_.device().allocate(bytes[1]);
        const Buffer reserve = backend_.device().allocate(bytes[2]);
        const Buffer y = backend_.device().allocate(sizeof(float) * steps * batch * hidden);
        const auto* const lengths = static_cast<const std::int32_t*>(lengths_.handle());
        return race_peer(backend_, job, "cuDNN", target_for(job), [&](Buffers in, Buffers out) {
            pack(in, w);
            return [&, in, out] {
                check(cudnnRNNForward(cudnn_, n, mode, lengths, d, in[0]->handle(), d, (trains ? y : *out[0]).handle(),
                                      h, nullptr, nullptr, h, nullptr, nullptr, w.bytes(), w.handle(), work.bytes(),
                                      work.handle(), reserve.bytes(), reserve.handle()),
                      "cudnnRNNForward");
                if (!trains) {
                    return;
                }
                check(cudnnRNNBackwardData_v8(cudnn_, n, lengths, d, y.handle(), in[8]->handle(), d, out[0]->handle(),
                                              h, nullptr, nullptr, nullptr, h, nullptr, nullptr, nullptr, w.bytes(),
                                              w.handle(), work.bytes(), work.handle(), reserve.bytes(),
                                              reserve.handle()),
                      "cudnnRNNBackwardData_v8");
                backend_.queue().fill(dw, 0.0F);
                check(cudnnRNNBackwardWeights_v8(cudnn_, n, CUDNN_WGRAD_MODE_ADD, lengths, d, in[0]->handle(), h,
                                                 nullptr, d, y.handle(), dw.bytes(), dw.handle(), work.bytes(),
                                                 work.handle(), reserve.bytes(), reserve.handle()),
                      "cudnnRNNBackwardWeights_v8");
            };
        });
    }

private:
    /// cuDNN keeps W's gates, then R's, then the biases. The check of the results would show if it did not.
    void pack(Buffers inputs, const Buffer& packed) const {
        constexpr std::size_t gate = sizeof(float) * hidden * hidden;
        backend_.queue().fill(packed, 0.0F);
        for (std::size_t index = 0; index < 8; ++index) {
            backend_.queue().copy(*inputs[1 + index / 4], library_gates.at(index % 4) * gate, packed, index * gate,
                                  gate);
        }
    }

    Backend backend_;
    cudnnHandle_t cudnn_;
    Buffer lengths_ = backend_.device().allocate(sizeof(std::int32_t) * batch);
    nn::Descriptor<cudnnDropoutStruct> dropout_ =
        make_descriptor(cudnnCreateDropoutDescriptor, cudnnDestroyDropoutDescriptor);
    nn::Descriptor<cudnnRNNStruct> network_ = make_descriptor(cudnnCreateRNNDescriptor, cudnnDestroyRNNDescriptor);
    nn::Descriptor<cudnnRNNDataStruct> data_ =
        make_descriptor(cudnnCreateRNNDataDescriptor, cudnnDestroyRNNDataDescriptor);
    nn::Descriptor<cudnnTensorStruct> state_ = describe_tensor(ElementType::f32, {1, batch, hidden});
};

Job pinned(Job job, const std::string& implementation) {
    job.name = "  " + implementation;
    job.implementation = implementation;
    return job;
}

/// The job's gradient, where dY has this place among the inputs.
Job gradient(Job job, std::size_t place, const Shape& dy) {
    job.name = job.op += "_grad";
    job.call.inputs.resize(place);
    job.call.inputs.emplace_back(dy);
    job.asked.clear();
    return job;
}

std::vector<Row> measure(const Backend& backend) {
    backend.device().driver().activate();
    const auto handle = make_descriptor(cudnnCreate, cudnnDestroy);
    check(cudnnSetStream(handle.get(), static_cast<cudaStream_t>(backend.queue().handle())), "cudnnSetStream");
    std::vector<Row> rows;

    const Job plain = conv_job(64);
    Job rounded = plain;
    rounded.name = "conv tf32";
    rounded.call.attributes.emplace(tf32_attribute, 1L);
    const Job conv_grad = gradient(plain, 3, plain.call.inputs[0].value());
    for (const Job& job : {plain, pinned(plain, "portable"), rounded, conv_grad, pinned(conv_grad, "portable")}) {
        rows.push_back(conv(backend, handle.get(), job));
    }

    Lstm lstm(backend, handle.get());
    const Job forward = lstm_job(Lstm::steps, Lstm::batch, Lstm::hidden);
    for (const Job& job : {forward, gradient(forward, 8, {Lstm::steps, 1, Lstm::batch, Lstm::hidden})}) {
        rows.insert(rows.end(), {lstm.race(job), lstm.race(pinned(job, "cublas")), lstm.race(pinned(job, "portable"))});
    }
    return rows;
}

} // namespace
} // namespace lathe::bench

int main(int argc, char** argv) {
    return lathe::bench::run({argv, argv + argc}, {"cuda"}, lathe::bench::measure);
}
