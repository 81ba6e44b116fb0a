// rnn, lstm and gru on CUDA, through cuDNN.
#include "kernel_passes.hpp"
#include "layers/cudnn_handle.hpp"

#include <lathe/authoring/portable_kernels.hpp>
#include <lathe/authoring/shape_rules.hpp>

#include <climits>

namespace lathe::nn {
namespace {

using namespace authoring;

void* address(const Buffer* buffer) {
    return buffer != nullptr ? buffer->handle() : nullptr;
}

/// cuDNN's description of the network.
struct Described {
    Described(const Backend& backend, const OpCall& call, const RecurrentLayout& r)
        : x(sequences(r, r.features)), y(sequences(r, r.output_width())),
          state(describe_tensor(r.type, r.state_shape())) {
        const Cudnn cudnn(backend.queue());
        const cudnnRNNMode_t cell = r.network == Network::lstm  ? CUDNN_LSTM
                                    : r.network == Network::gru ? CUDNN_GRU
                                    : r.relu != 0               ? CUDNN_RNN_RELU
                                                                : CUDNN_RNN_TANH;
        const std::vector<int> sizes = cudnn_sizes({r.features, r.hidden, r.layers});
        check(cudnnSetDropoutDescriptor(no_dropout.get(), cudnn, 0, nullptr, 0, 0), "cudnnSetDropoutDescriptor");
        check(cudnnSetRNNDescriptor_v8(network.get(), CUDNN_RNN_ALGO_STANDARD, cell, CUDNN_RNN_DOUBLE_BIAS,
                                       r.directions == 2 ? CUDNN_BIDIRECTIONAL : CUDNN_UNIDIRECTIONAL,
                                       CUDNN_LINEAR_INPUT, cudnn_type(r.type), cudnn_type(r.type), cudnn_math(call),
                                       sizes[0], sizes[1], sizes[1], sizes[2], no_dropout.get(),
                                       CUDNN_RNN_PADDED_IO_DISABLED),
              "cudnnSetRNNDescriptor_v8");
        mode = r.is_gradient ? CUDNN_FWD_MODE_TRAINING : CUDNN_FWD_MODE_INFERENCE;
        check(cudnnGetRNNWeightSpaceSize(cudnn, network.get(), &weight_bytes), "cudnnGetRNNWeightSpaceSize");
        check(cudnnGetRNNTempSpaceSizes(cudnn, network.get(), mode, x.get(), &work_bytes, &reserve_bytes),
              "cudnnGetRNNTempSpaceSizes");
    }

    static std::vector<int> lengths(const RecurrentLayout& r) { return cudnn_sizes(Shape(r.batch, r.steps)); }

    static Descriptor<cudnnRNNDataStruct> sequences(const RecurrentLayout& r, std::size_t width) {
        auto data = make_descriptor(cudnnCreateRNNDataDescriptor, cudnnDestroyRNNDataDescriptor);
        const std::vector<int> sizes = cudnn_sizes({r.steps, r.batch, width});
        check(cudnnSetRNNDataDescriptor(data.get(), cudnn_type(r.type), CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED,
                                        sizes[0], sizes[1], sizes[2], lengths(r).data(), nullptr),
              "cudnnSetRNNDataDescriptor");
        return data;
    }

    Descriptor<cudnnDropoutStruct> no_dropout =
        make_descriptor(cudnnCreateDropoutDescriptor, cudnnDestroyDropoutDescriptor);
    Descriptor<cudnnRNNStruct> network = make_descriptor(cudnnCreateRNNDescriptor, cudnnDestroyRNNDescriptor);
    Descriptor<cudnnRNNDataStruct> x;
    Descriptor<cudnnRNNDataStruct> y;
    Descriptor<cudnnTensorStruct> state;
    cudnnForwardMode_t mode;
    std::size_t weight_bytes = 0;
    std::size_t work_bytes = 0;
    std::size_t reserve_bytes = 0;
};

/// Laid out like its namesake in kernels/recurrent_pack.cl.
struct Block {
    std::size_t tensor;
    std::size_t first;
    std::size_t row_stride;
    std::size_t rows;
    std::size_t columns;
    std::size_t packed_first;
};

/// Asks cuDNN where in `packed` it wants each gate's weights.
std::vector<Block> blocks_of(const Queue& queue, const RecurrentLayout& r, const Described& described,
                             const Buffer& packed) {
    // For each of cuDNN's gates, its place among ONNX's.
    const Shape order = r.network == Network::lstm  ? Shape{0, 2, 3, 1}
                        : r.network == Network::gru ? Shape{1, 0, 2}
                                                    : Shape{0};
    const auto matrix_shape = make_descriptor(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor);
    const auto bias_shape = make_descriptor(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor);
    const auto offset = [&](const void* place) {
        return (static_cast<const std::byte*>(place) - static_cast<const std::byte*>(packed.handle())) /
               size_of(r.type);
    };
    const Cudnn cudnn(queue);
    const std::size_t columns = r.first_column(r.layers);
    std::vector<Block> blocks;
    for (std::size_t part = 0; part < r.layers * r.directions; ++part) {
        for (std::size_t id = 0; id < 2 * r.gates(); ++id) {
            void* matrix = nullptr;
            void* bias = nullptr;
            check(cudnnGetRNNWeightParams(cudnn, described.network.get(), static_cast<int>(part), packed.bytes(),
                                          packed.handle(), static_cast<int>(id), matrix_shape.get(), &matrix,
                                          bias_shape.get(), &bias),
                  "cudnnGetRNNWeightParams");
            const std::size_t row = order[id % r.gates()] * r.hidden;
            const std::size_t layer = part / r.directions;
            const std::size_t w_first = (part % r.directions * r.gate_width() + row) * columns + r.first_column(layer);
            const std::size_t r_first = (part * r.gate_width() + row) * r.hidden;
            blocks.push_back(id < r.gates() ? Block{0, w_first, columns, r.hidden, r.input_width(layer), offset(matrix)}
                                            : Block{1, r_first, r.hidden, r.hidden, r.hidden, offset(matrix)});
            blocks.push_back({2, (2 * part + id / r.gates()) * r.gate_width() + row, 0, 1, r.hidden, offset(bias)});
        }
    }
    return blocks;
}

class CudnnRecurrent final : public Plan {
public:
    CudnnRecurrent(const Backend& backend, const OpCall& call)
        : r_(call), d_(backend, call, r_), device_(backend.device()),
          lengths_(authoring::uploaded(backend, Described::lengths(r_))), weights_(device_.allocate(d_.weight_bytes)),
          work_(device_.allocate(d_.work_bytes)), reserve_(for_gradient(d_.reserve_bytes)),
          weight_gradients_(for_gradient(d_.weight_bytes)),
          y_(device_.allocate(r_.rows() * r_.output_width() * size_of(r_.type))), dy_(for_gradient(y_.bytes())),
          dx_(for_gradient(call.wants(in_x) ? 0 : call.input(in_x).bytes())),
          blocks_(authoring::uploaded(backend, blocks_of(backend.queue(), r_, d_, weights_))),
          pack_(real_program(backend, "recurrent_pack.cl", r_.type).kernel("recurrent_pack")),
          gather_(backend, r_.type) {
        backend.queue().fill(weights_, std::uint8_t{0}).wait(); // Without B, the biases stay like this.
    }

    void run(const Queue& queue, Buffers inputs, Buffers outputs) override {
        pack(queue, inputs, weights_, false);
        const Buffer* const y = r_.is_gradient ? nullptr : outputs[out_y];
        const bool is_direct = y != nullptr && r_.directions == 1;
        const Buffers finals = r_.is_gradient ? Buffers() : outputs;
        check(cudnnRNNForward(Cudnn(queue), d_.network.get(), d_.mode, lengths(), d_.x.get(), inputs[in_x]->handle(),
                              d_.y.get(), (is_direct ? *y : y_).handle(), d_.state.get(), address(inputs[in_h]),
                              r_.is_gradient ? nullptr : address(outputs[out_h]), d_.state.get(), cell(inputs, in_c),
                              cell(finals, out_c), weights_.bytes(), weights_.handle(), work_.bytes(), work_.handle(),
                              reserve_.bytes(), reserve_.handle()),
              "cudnnRNNForward");
        if (r_.is_gradient) {
            backward(queue, inputs, outputs);
        } else if (y != nullptr && !is_direct) {
            gather_.launch(queue, y_, *y, rearranging(r_.row_strides(0, r_.hidden), r_.y_strides(), 1));
        }
    }

private:
    [[nodiscard]] Buffer for_gradient(std::size_t bytes) const { return device_.allocate(r_.is_gradient ? bytes : 0); }
    [[nodiscard]] const std::int32_t* lengths() const { return static_cast<const std::int32_t*>(lengths_.handle()); }
    /// An operand that only lstm has.
    [[nodiscard]] void* cell(Buffers buffers, std::size_t index) const {
        return r_.network == Network::lstm && index < buffers.size() ? address(buffers[index]) : nullptr;
    }
    /// cuDNN has the directions inside the batch, and ONNX outside.
    [[nodiscard]] Gather rearranging(const Strides& from, const Strides& to, std::size_t count) const {
        return {r_.steps, r_.batch, r_.directions, r_.hidden, from, to, count};
    }

    void pack(const Queue& queue, Buffers tensors, const Buffer& packed, bool unpacks) {
        constexpr std::size_t per_item = 4;
        const auto given = [&](std::size_t index) -> const Buffer& {
            return tensors[index] != nullptr ? *tensors[index] : packed;
        };
        const auto bit = [&](std::size_t index) { return tensors[index] != nullptr ? 1U << (index - in_w) : 0U; };
        const std::size_t largest = r_.hidden * std::max(r_.features, r_.input_width(r_.layers - 1));
        pack_.launch(
            queue,
            {Items{divide_up(std::max(largest, r_.hidden * r_.hidden), per_item), blocks_.bytes() / sizeof(Block)},
             GroupSize{group_size_for(queue.hardware()), 1}},
            {given(in_w), given(in_r), given(in_b), packed, blocks_, bit(in_w) | bit(in_r) | bit(in_b),
             unpacks ? 1 : 0});
    }

    void backward(const Queue& queue, Buffers inputs, Buffers outputs) {
        const Buffers given = inputs.subspan(r_.input_count);
        const Buffer* dy = given[out_y];
        if (dy == nullptr || r_.directions == 2) {
            gather_.launch(queue, dy != nullptr ? *dy : y_, dy_,
                           rearranging(r_.y_strides(), r_.row_strides(0, r_.hidden), dy != nullptr ? 1 : 0));
            dy = &dy_;
        }
        check(cudnnRNNBackwardData_v8(Cudnn(queue), d_.network.get(), lengths(), d_.y.get(), y_.handle(), dy->handle(),
                                      d_.x.get(), (outputs[in_x] != nullptr ? *outputs[in_x] : dx_).handle(),
                                      d_.state.get(), address(inputs[in_h]), address(given[out_h]),
                                      address(outputs[in_h]), d_.state.get(), cell(inputs, in_c), cell(given, out_c),
                                      cell(outputs, in_c), weights_.bytes(), weights_.handle(), work_.bytes(),
                                      work_.handle(), reserve_.bytes(), reserve_.handle()),
              "cudnnRNNBackwardData_v8");
        if (outputs[in_w] == nullptr && outputs[in_r] == nullptr && outputs[in_b] == nullptr) {
            return;
        }
        queue.fill(weight_gradients_, std::uint8_t{0});
        check(cudnnRNNBackwardWeights_v8(Cudnn(queue), d_.network.get(), CUDNN_WGRAD_MODE_ADD, lengths(), d_.x.get(),
                                         inputs[in_x]->handle(), d_.state.get(), address(inputs[in_h]), d_.y.get(),
                                         y_.handle(), weight_gradients_.bytes(), weight_gradients_.handle(),
                                         work_.bytes(), work_.handle(), reserve_.bytes(), reserve_.handle()),
              "cudnnRNNBackwardWeights_v8");
        pack(queue, outputs, weight_gradients_, true);
    }

    RecurrentLayout r_;
    Described d_;
    Device device_;
    Buffer lengths_;
    Buffer weights_;
    Buffer work_;
    Buffer reserve_;
    Buffer weight_gradients_;
    Buffer y_; ///< These three stand in for a tensor that is skipped, or is laid out otherwise.
    Buffer dy_;
    Buffer dx_;
    Buffer blocks_;
    Kernel pack_;
    GatherKernel gather_;
};

std::optional<std::string> refusal(const Hardware& /*hardware*/, const OpCall& call) {
    const RecurrentLayout r(call);
    const std::size_t widest = std::max(r.features, r.directions * r.gate_width());
    const std::initializer_list<std::pair<bool, const char*>> obstacles{
        {r.is_empty() || r.rows() * widest > INT_MAX || r.hidden * widest > INT_MAX,
         "empty tensors, or 2^31 elements in a layer"},
        {r.network == Network::gru && !r.linear_before_reset, "linear_before_reset = 0"},
        {r.network == Network::lstm && call.has(in_p), "peepholes"},
        {r.input_forget, "input_forget"},
        {r.clip > 0, "clip"},
        {r.is_reverse, "direction = reverse"},
        {r.relu == 1 || r.relu == 2, "two different activations"},
        {r.batch_first, "layout = 1"},
        {r.skips_input, "input_mode = skip"},
        {r.drops(), "dropout, for which cuDNN has a mask of its own"},
        {call.has(in_lengths), "sequence_lens, which cuDNN needs on the host"}};
    for (const auto& [applies, what] : obstacles) {
        if (applies) {
            return std::string("it does not take ") + what;
        }
    }
    return std::nullopt;
}

void contribute(Contribution& contribution) {
    for (const char* op : recurrent_ops) {
        contribution.implementations.push_back(
            {op, "cudnn", "cuda", vendor_priority, refusal, make_plan<CudnnRecurrent>});
    }
}

} // namespace
} // namespace lathe::nn

LATHE_MODULE(lathe::nn::contribute)
