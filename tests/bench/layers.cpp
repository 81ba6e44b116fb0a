// bench-layers [DEVICE]: conv and lstm beside oneDNN, and pooling beside a copy. bench-layers-cuda has cuDNN.
#include "layer_race.hpp"

#include <oneapi/dnnl/dnnl.hpp>

namespace lathe::bench {
namespace {

using dnnl::memory;
using Tag = memory::format_tag;

struct OneDnn {
    dnnl::engine cpu{dnnl::engine::kind::cpu, 0};
    dnnl::stream stream{cpu};

    static memory::desc f32(const memory::dims& sizes, Tag tag) { return {sizes, memory::data_type::f32, tag}; }

    /// The peer at its best: its weights are put into its own layout once, outside the timing.
    memory prepared(const memory::desc& given, void* values, const memory::desc& wanted) {
        memory from(given, cpu, values);
        memory to(wanted, cpu);
        dnnl::reorder(from, to).execute(stream, from, to);
        stream.wait();
        return to;
    }

    /// X and Y are NCHW either way. With Tag::any, oneDNN works on reordered copies.
    Row conv(const Backend& backend, const std::string& peer, Tag inner) {
        constexpr int images = 16;
        const memory::dims image{images, 128, 28, 28};
        const memory::dims filter{128, 128, 3, 3};
        const dnnl::convolution_forward::primitive_desc described({dnnl::prop_kind::forward_inference,
                                                                   dnnl::algorithm::convolution_direct,
                                                                   f32(image, inner),
                                                                   f32(filter, Tag::any),
                                                                   f32(image, inner),
                                                                   {1, 1},
                                                                   {1, 1},
                                                                   {1, 1}},
                                                                  cpu);
        return race_peer(backend, conv_job(images), peer, 0.95, [&](Buffers inputs, Buffers outputs) {
            const memory x(f32(image, Tag::nchw), cpu, inputs[0]->handle());
            const memory y(f32(image, Tag::nchw), cpu, outputs[0]->handle());
            const memory from = inner == Tag::any ? memory(described.src_desc(), cpu) : x;
            const memory to = inner == Tag::any ? memory(described.dst_desc(), cpu) : y;
            const memory w = prepared(f32(filter, Tag::oihw), inputs[1]->handle(), described.weights_desc());
            return [=, this, before = dnnl::reorder(x, from), primitive = dnnl::convolution_forward(described),
                    after = dnnl::reorder(to, y)] {
                if (inner == Tag::any) {
                    before.execute(stream, {{DNNL_ARG_FROM, x}, {DNNL_ARG_TO, from}});
                }
                primitive.execute(stream, {{DNNL_ARG_SRC, from}, {DNNL_ARG_WEIGHTS, w}, {DNNL_ARG_DST, to}});
                if (inner == Tag::any) {
                    after.execute(stream, {{DNNL_ARG_FROM, to}, {DNNL_ARG_TO, y}});
                }
                stream.wait();
            };
        });
    }

    Row lstm(const Backend& backend) {
        constexpr std::size_t steps = 50;
        constexpr std::size_t batch = 64;
        constexpr std::size_t hidden = 256;
        const memory::dims sizes{1, 1, hidden, 4, hidden};
        const memory::desc sequences = f32({steps, batch, hidden}, Tag::tnc);
        const memory::desc bias = f32({1, 1, 4, hidden}, Tag::ldgo);
        const dnnl::lstm_forward::primitive_desc described({dnnl::prop_kind::forward_inference,
                                                            dnnl::rnn_direction::unidirectional_left2right,
                                                            sequences,
                                                            {},
                                                            {},
                                                            f32(sizes, Tag::any),
                                                            f32(sizes, Tag::any),
                                                            bias,
                                                            sequences,
                                                            {},
                                                            {}},
                                                           cpu);
        const auto weights = [&](const Buffer& buffer, const memory::desc& wanted) {
            std::vector<float> gates;
            for (const std::size_t gate : library_gates) {
                const float* const first = static_cast<const float*>(buffer.handle()) + gate * hidden * hidden;
                gates.insert(gates.end(), first, first + hidden * hidden);
            }
            return prepared(f32(sizes, Tag::ldgoi), gates.data(), wanted);
        };
        std::vector<float> zeros(4 * hidden);
        return race_peer(backend, lstm_job(steps, batch, hidden), "oneDNN", 0, [&](Buffers inputs, Buffers outputs) {
            const std::unordered_map<int, memory> arguments{
                {DNNL_ARG_SRC_LAYER, memory(sequences, cpu, inputs[0]->handle())},
                {DNNL_ARG_WEIGHTS_LAYER, weights(*inputs[1], described.weights_layer_desc())},
                {DNNL_ARG_WEIGHTS_ITER, weights(*inputs[2], described.weights_iter_desc())},
                {DNNL_ARG_BIAS, memory(bias, cpu, zeros.data())},
                {DNNL_ARG_DST_LAYER, memory(sequences, cpu, outputs[0]->handle())}};
            return [this, arguments, primitive = dnnl::lstm_forward(described)] {
                primitive.execute(stream, arguments);
                stream.wait();
            };
        });
    }
};

std::vector<Row> measure(const Backend& backend) {
    std::vector<Row> rows = race_pooling(backend);
    if (backend.device().is_host()) {
        OneDnn library;
        rows.insert(rows.begin(), {library.conv(backend, "oneDNN, reordering", Tag::any),
                                   library.conv(backend, "oneDNN on NCHW", Tag::nchw), library.lstm(backend)});
    }
    return rows;
}

} // namespace
} // namespace lathe::bench

int main(int argc, char** argv) {
    return lathe::bench::run({argv, argv + argc}, {"native", "opencl", "cuda"}, lathe::bench::measure);
}
