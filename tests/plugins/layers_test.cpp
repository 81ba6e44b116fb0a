// conv, the pools, lrn and the recurrent networks: known answers, the typed functions, and refusals.
#include "support/devices.hpp"
#include "support/errors.hpp"
#include "tensors.hpp"

#include <lathe/checking/random_tensor.hpp>
#include <lathe/nn/nn.hpp>

#include <cmath>
#include <list>
#include <random>

namespace lathe {
namespace {

using test::agrees;
using test::holds;
using test::tensor;
using Integers = std::vector<std::int64_t>;

SharedTensor random(Shape shape, std::uint64_t seed) {
    return SharedTensor(random_uniform({ElementType::f32, std::move(shape)}, -0.5, 0.6, seed));
}

/// The `part`-th of `parts` equal stretches of each line of `length` elements.
SharedTensor cut(const SharedTensor& whole, Shape shape, std::size_t length, std::size_t part, std::size_t parts) {
    const auto all = whole.read<float>();
    std::vector<double> values;
    for (std::size_t offset = 0; offset < all.size(); ++offset) {
        if (offset % length / (length / parts) == part) {
            values.push_back(all[offset]);
        }
    }
    return tensor(std::move(shape), values);
}

double sigmoid(double x) {
    return 1 / (1 + std::exp(-x));
}

class Layers : public test::DeviceTest {
protected:
    /// Runs an op and its gradient on random inputs, and compares every output with the reference's.
    void expect_conformance(const std::string& name, const OpCase& sample) {
        const Op& forward = find_op(name);
        std::vector<std::optional<Shape>> shapes = sample.inputs;
        for (const Op* op : {&forward, &find_op(name + "_grad")}) {
            std::list<SharedTensor> tensors;
            OpInputs inputs;
            ReferenceInputs values;
            for (const std::optional<Shape>& shape : shapes) {
                inputs.push_back(&tensors.emplace_back(random(shape.value(), inputs.size())));
                values.emplace_back(inputs.back()->snapshot());
            }
            const std::vector<SharedTensor> outputs = run_op(backend(), op->info.name, inputs, sample.attributes);
            const std::vector<HostTensor> expected = op->evaluate(values, sample.attributes);
            std::string call = op->info.name + " on " + to_string(shapes[0].value());
            for (const auto& [attribute, value] : sample.attributes) {
                call += ", " + attribute + " = " + to_string(value);
            }
            for (std::size_t index = 0; index < outputs.size(); ++index) {
                EXPECT_TRUE(agrees(outputs[index], expected[index])) << "output " << index << " of " << call;
            }
            shapes.emplace_back(outputs[0].shape());
        }
    }
};

/// X and the attributes of a window that fits it.
OpCase random_window(std::mt19937& generator) {
    const auto below = [&](std::int64_t count) { return static_cast<std::int64_t>(generator() % count); };
    const std::size_t rank = 1 + below(3);
    Shape x{2, 6};
    Integers kernel;
    Integers strides;
    Integers dilations;
    Integers pads(2 * rank);
    const bool is_even = below(2) == 0;
    for (std::size_t axis = 0; axis < rank; ++axis) {
        kernel.push_back(1 + below(rank == 1 ? 40 : 5));
        strides.push_back(1 + below(below(4) == 0 ? 10 : 3));
        dilations.push_back(1 + below(3) / 2);
        pads[axis] = below(kernel.back());
        pads[rank + axis] = is_even ? pads[axis] : below(kernel.back());
        x.push_back(kernel.back() * dilations.back() + below(rank == 3 ? 5 : 30));
    }
    return {{x}, {{"kernel_shape", kernel}, {"strides", strides}, {"dilations", dilations}, {"pads", pads}}};
}

TEST_P(Layers, RandomWindowsAgreeWithTheReferences) {
    std::mt19937 generator(4);
    const bool is_gpu = hardware().kind == HardwareKind::gpu;
    for (std::size_t round = 0; round < 40; ++round) {
        OpCase conv = random_window(generator);
        OpCase pool = conv;
        const std::size_t groups = 1 + round % 3;
        Shape w{groups * (1 + round % 7), 6 / groups};
        for (const std::int64_t size : std::get<Integers>(conv.attributes["kernel_shape"])) {
            w.push_back(size);
        }
        conv.inputs.insert(conv.inputs.end(), {w, Shape{w[0]}});
        conv.attributes["group"] = static_cast<std::int64_t>(groups);
        expect_conformance("conv", conv);

        // Large tensors get kernels for their own window, which take too long to compile on PoCL.
        Shape& x = pool.inputs[0].value();
        x[0] *= is_gpu && round >= 34 ? (std::size_t{1} << 18U) / element_count(x) + 1 : 1;
        pool.attributes["ceil_mode"] = static_cast<std::int64_t>(generator() % 2);
        pool.attributes[round % 2 == 0 ? "storage_order" : "count_include_pad"] =
            static_cast<std::int64_t>(generator() % 2);
        expect_conformance(round % 2 == 0 ? "max_pool" : "average_pool", pool);
    }
    if (is_gpu) { // Large enough for cuDNN's algorithms to be timed.
        expect_conformance("conv",
                           {{Shape{16, 64, 32, 32}, Shape{64, 64, 3, 3}, Shape{64}}, {{"pads", Integers(4, 1)}}});
    }
}

TEST_P(Layers, ConvDoesNotFlipItsFilter) {
    const SharedTensor x = tensor({1, 1, 2, 3}, {1, 2, 3, 4, 5, 6});
    const SharedTensor w = tensor({1, 1, 2, 2}, {1, 10, 100, 1000});
    const SharedTensor bias = tensor({1}, {0.5});
    EXPECT_TRUE(holds(nn::conv(backend(), x, w), {1, 1, 1, 2}, {5421, 6532}));
    EXPECT_TRUE(holds(nn::conv(backend(), x, w, bias, {.strides = {1, 2}, .pads = {0, 1, 0, 0}}), {1, 1, 1, 2},
                      {4010.5, 6532.5}));

    const SharedTensor dy = tensor({1, 1, 1, 2}, {1, 2});
    const nn::ConvGradients gradients = nn::conv_grad(backend(), x, w, &bias, dy);
    EXPECT_TRUE(holds(gradients.x, x.shape(), {1, 12, 20, 100, 1200, 2000}));
    EXPECT_TRUE(holds(gradients.w, w.shape(), {5, 8, 14, 17}));
    EXPECT_TRUE(holds(gradients.bias, {1}, {3}));
    EXPECT_TRUE(agrees(nn::conv_data_grad(backend(), x, w, dy), gradients.x.snapshot()));
    EXPECT_TRUE(agrees(nn::conv_filter_grad(backend(), x, w, dy), gradients.w.snapshot()));
}

TEST_P(Layers, ConvRunsTheAlgorithmThatIsAskedForOrSaysWhyNot) {
    const SharedTensor x = random({2, 8, 12, 12}, 1);
    const SharedTensor w = random({8, 8, 3, 3}, 2);
    const SharedTensor dy = random({2, 8, 12, 12}, 3);
    const Op& conv = find_op("conv");
    const bool has_cudnn = implementations_of("conv", hardware().framework).front()->name == "cudnn";
    for (const std::string algorithm : {"direct", "gemm", "implicit_gemm", "winograd", "fft"}) {
        const nn::ConvOptions options{.pads = {1, 1, 1, 1}, .algorithm = algorithm};
        if (!has_cudnn && algorithm != "direct" && algorithm != "gemm") {
            EXPECT_REFUSED(nn::conv(backend(), x, w, options), "but not " + algorithm);
            continue;
        }
        const auto expected = conv.evaluate({x.snapshot(), w.snapshot()}, options.attributes());
        EXPECT_TRUE(agrees(nn::conv(backend(), x, w, options), expected[0])) << algorithm;
        const auto slopes =
            find_op("conv_grad").evaluate({x.snapshot(), w.snapshot(), {}, dy.snapshot()}, options.attributes());
        const nn::ConvGradients gradients = nn::conv_grad(backend(), x, w, nullptr, dy, options);
        EXPECT_TRUE(agrees(gradients.x, slopes[0])) << algorithm;
        EXPECT_TRUE(agrees(gradients.w, slopes[1])) << algorithm;
    }
    if (has_cudnn) {
        EXPECT_REFUSED(nn::conv(backend(), x, w, {.strides = {3, 3}, .algorithm = "winograd"}),
                       "none for these shapes");
        EXPECT_REFUSED(nn::conv(backend(), x, w, {.algorithm = "fft", .workspace_limit = 0}),
                       "needs a workspace_limit");
    }
}

TEST_P(Layers, NothingIsRoundedToTf32Unasked) {
    constexpr std::size_t n = 128;
    constexpr double fine = 1 + 0x1p-11 - 0x1p-20; // TF32 makes it 1, which is five times the tolerance away.
    const auto filled = [](const Shape& shape, double value) {
        return tensor(shape, std::vector(element_count(shape), value));
    };
    const SharedTensor w = filled({n, n, 1, 1}, 1.0 / n);
    const SharedTensor x = filled({2, n, 8, 8}, fine);
    EXPECT_TRUE(agrees(nn::conv(backend(), x, w), x.snapshot()));
    const SharedTensor square = filled({1, n, n}, 1.0 / n);
    const nn::RecurrentResults results =
        nn::rnn(backend(), filled({1, n, n}, fine), {.w = &square, .r = &square}, {.relu = true});
    EXPECT_TRUE(agrees(results.h, filled({1, n, n}, fine).snapshot()));
}

TEST_P(Layers, PoolsGiveKnownAnswers) {
    const SharedTensor x = tensor({1, 2, 1, 3}, {1, 5, 2, -7, -3, -3});
    const SharedTensor dy = tensor({1, 2, 1, 2}, {2, 4, 6, 8});
    const nn::PoolOptions pairs{.kernel_shape = {1, 2}};
    const nn::Maxima maxima = nn::max_pool_with_indices(backend(), x, pairs);
    EXPECT_TRUE(holds(maxima.values, dy.shape(), {5, 5, -3, -3}));
    EXPECT_TRUE(holds(maxima.indices, dy.shape(), {1, 1, 4, 4}));
    EXPECT_TRUE(holds(nn::max_pool_grad(backend(), x, dy, pairs), x.shape(), {0, 6, 0, 0, 14, 0}));
    EXPECT_TRUE(holds(nn::average_pool_grad(backend(), x, dy, pairs), x.shape(), {1, 3, 2, 3, 7, 4}));

    const nn::PoolOptions padded{.kernel_shape = {1, 2}, .strides = {1, 2}, .pads = {0, 1, 0, 0}};
    EXPECT_TRUE(holds(nn::max_pool(backend(), x, padded), dy.shape(), {1, 5, -7, -3}));
    EXPECT_TRUE(holds(nn::average_pool(backend(), x, padded), dy.shape(), {1, 3.5, -7, -3}));
    EXPECT_TRUE(holds(nn::average_pool(backend(), x, padded, true), dy.shape(), {0.5, 3.5, -3.5, -3}));
}

TEST_P(Layers, LrnOfAnEvenSizeLooksUpwards) {
    const SharedTensor x = tensor({1, 2}, {1, 2});
    const nn::LrnOptions options{.size = 2, .alpha = 2, .beta = 1, .bias = 0};
    EXPECT_TRUE(holds(nn::lrn(backend(), x, options), {1, 2}, {0.2, 0.5}));
    EXPECT_TRUE(holds(nn::lrn_grad(backend(), x, tensor({1, 2}, {1, 0}), options), {1, 2}, {0.12, -0.16}));
}

TEST_P(Layers, GatesComeInOnnxOrder) {
    const SharedTensor x = tensor({1, 1, 1}, {1});
    const SharedTensor h = tensor({1, 1, 1}, {0.5});
    const SharedTensor c = tensor({1, 1, 1}, {2});
    const SharedTensor four = tensor({1, 4, 1}, {0.2, -0.4, 1, 0.6});
    const nn::RecurrentResults lstm =
        nn::lstm(backend(), x, {.w = &four, .r = &four, .initial_h = &h, .initial_c = &c});
    const double cell = sigmoid(1.5) * 2 + sigmoid(0.3) * std::tanh(0.9);
    EXPECT_TRUE(holds(lstm.c, {1, 1, 1}, {cell}));
    EXPECT_TRUE(holds(lstm.y, {1, 1, 1, 1}, {sigmoid(-0.6) * std::tanh(cell)}));

    const SharedTensor three = tensor({1, 3, 1}, {0.2, -0.4, 1});
    const SharedTensor bias = tensor({1, 6}, {0, 0, 0, 0, 0, -2});
    for (const bool after : {false, true}) {
        const double candidate = std::tanh(after ? 1 + sigmoid(-0.6) * (0.5 - 2) : 1 + sigmoid(-0.6) * 0.5 - 2);
        const nn::RecurrentResults gru = nn::gru(
            backend(), x, {.w = &three, .r = &three, .bias = &bias, .initial_h = &h}, {.linear_before_reset = after});
        EXPECT_TRUE(holds(gru.h, {1, 1, 1}, {(1 - sigmoid(0.3)) * candidate + sigmoid(0.3) * 0.5}));
    }
}

TEST_P(Layers, EachSequenceEndsAtItsOwnLength) {
    // With a skipped input and R = 1, this network adds up its inputs.
    const SharedTensor x = tensor({3, 2, 1}, {1, 10, 2, 20, 3, NAN});
    const SharedTensor r = tensor({2, 1, 1}, {1, 1});
    const SharedTensor lengths = tensor({2}, {3, 2}, ElementType::i32);
    const nn::RecurrentTensors with{.r = &r, .sequence_lens = &lengths};
    const nn::RecurrentOptions options{.direction = "bidirectional", .skip_input = true, .relu = true};
    const nn::RecurrentResults results = nn::rnn(backend(), x, with, options);
    EXPECT_TRUE(holds(results.y, {3, 2, 2, 1}, {1, 10, 6, 30, 3, 30, 5, 20, 6, 0, 3, 0}));
    EXPECT_TRUE(holds(results.h, {2, 2, 1}, {6, 30, 6, 30}));
    const SharedTensor dh = tensor({2, 2, 1}, {1, 2, 4, 8});
    const nn::RecurrentGradients gradients = nn::rnn_grad(backend(), x, with, {.h = &dh}, options);
    EXPECT_TRUE(holds(gradients.x, x.shape(), {5, 10, 5, 10, 5, 0}));
    EXPECT_TRUE(holds(gradients.r, r.shape(), {1 * (1 + 3) + 2 * 10, 4 * (3 + 5) + 8 * 20}));
}

TEST_P(Layers, AStackIsItsLayersWithTheDropoutOpBetweenThem) {
    const SharedTensor x = random({4, 3, 5}, 1);
    const SharedTensor w = random({1, 15, 10}, 2);
    const SharedTensor r = random({2, 15, 5}, 3);
    const SharedTensor dy = random({4, 1, 3, 5}, 4);
    const std::array ws{cut(w, {1, 15, 5}, 10, 0, 2), cut(w, {1, 15, 5}, 10, 1, 2)};
    const std::array rs{cut(r, {1, 15, 5}, 150, 0, 2), cut(r, {1, 15, 5}, 150, 1, 2)};
    const nn::RecurrentTensors lower{.w = &ws[0], .r = &rs[0]};
    const nn::RecurrentTensors upper{.w = &ws[1], .r = &rs[1]};
    const auto dropped = [&](const SharedTensor& values, const Shape& shape) {
        return nn::dropout(backend(), SharedTensor(values.snapshot().reshaped(shape)), {.ratio = 0.3, .seed = 9});
    };
    const nn::RecurrentOptions stacked{.num_layers = 2, .dropout = 0.3, .seed = 9};

    const SharedTensor between = dropped(nn::gru(backend(), x, lower).y, x.shape());
    EXPECT_TRUE(
        agrees(nn::gru(backend(), x, {.w = &w, .r = &r}, stacked).y, nn::gru(backend(), between, upper).y.snapshot()));
    const SharedTensor d_between = dropped(nn::gru_grad(backend(), between, upper, {.y = &dy}).x, dy.shape());
    EXPECT_TRUE(agrees(nn::gru_grad(backend(), x, {.w = &w, .r = &r}, {.y = &dy}, stacked).x,
                       nn::gru_grad(backend(), x, lower, {.y = &d_between}).x.snapshot()));
}

TEST_P(Layers, TheTypedLstmGradientsAreTheOps) {
    const std::array given{random({3, 2, 4}, 1), random({1, 20, 4}, 2), random({1, 20, 5}, 3), random({1, 40}, 4),
                           random({1, 2, 5}, 5), random({1, 2, 5}, 6),  random({1, 15}, 7),    random({1, 2, 5}, 8)};
    const auto& [x, w, r, b, h, c, p, dc] = given;
    const nn::RecurrentGradients got = nn::lstm_grad(backend(), x, {&w, &r, &b, nullptr, &h, &c, &p}, {.c = &dc});
    const auto expected = find_op("lstm_grad")
                              .evaluate({x.snapshot(),
                                         w.snapshot(),
                                         r.snapshot(),
                                         b.snapshot(),
                                         {},
                                         h.snapshot(),
                                         c.snapshot(),
                                         p.snapshot(),
                                         {},
                                         {},
                                         dc.snapshot()},
                                        {});
    std::size_t index = 0;
    for (const SharedTensor* gradient :
         {&got.x, &got.w, &got.r, &got.bias, &got.initial_h, &got.initial_c, &got.peepholes}) {
        EXPECT_TRUE(agrees(*gradient, expected[index])) << index;
        index += index == 3 ? 2 : 1;
    }
    EXPECT_REFUSED(nn::gru(backend(), given[0], {.initial_c = &given[5]}), "gru: only lstm has a state c");
}

LATHE_ON_ALL_DEVICES(Layers);

OpCall bind(const char* op, const std::vector<std::optional<Shape>>& shapes, const Attributes& attributes = {}) {
    return find_op(op).bind_case({shapes, attributes}, ElementType::f32);
}

TEST(LayerCalls, ConvNamesWhatDoesNotFit) {
    const Shape x{2, 4, 5, 6};
    const Shape w{6, 4, 3, 3};
    EXPECT_REFUSED(bind("conv", {Shape{4, 5}, w}),
                   "conv: X must be [images, channels] and one to three spatial axes, but is f32[4, 5]");
    EXPECT_REFUSED(bind("conv", {x, Shape{6, 4, 3}}), "W must have 4 dimensions like X, but is f32[6, 4, 3]");
    EXPECT_REFUSED(bind("conv", {x, w}, {{"group", 2L}}), "W must have 2 in dimension 1");
    EXPECT_REFUSED(bind("conv", {x, w}, {{"group", 0L}}),
                   "group must divide the 4 channels of X and the 6 filters of W, but is 0");
    EXPECT_REFUSED(bind("conv", {x, w, Shape{4}}), "B must have the shape [6], but is f32[4]");
    EXPECT_REFUSED(bind("conv", {x, w}, {{"pads", Integers{1, 1}}}), "pads must have 4 numbers");
    EXPECT_REFUSED(bind("conv", {x, w}, {{"strides", Integers{1, 0}}}), "strides must hold numbers from 1");
    EXPECT_REFUSED(bind("conv", {x, w}, {{"dilations", Integers{3, 1}}}), "room for a window that spans 7");
    EXPECT_REFUSED(bind("conv", {x, w}, {{"kernel_shape", Integers{3, 2}}}), "kernel_shape must be [3, 3] as in W");
    EXPECT_REFUSED(bind("conv", {x, w}, {{"pads", Integers{1, 1, 1, 1}}, {"auto_pad", "VALID"}}),
                   "pads must be left out");
    EXPECT_REFUSED(bind("conv", {x, w}, {{"pads", Integers(4, 1L << 30)}}), "at most 2^30 elements in a channel");
    EXPECT_REFUSED(bind("conv_grad", {x, w, {}, x}), "conv_grad: dY must have the shape [2, 6, 3, 4]");
}

TEST(LayerCalls, PoolsAndLrnNeedTheirSizes) {
    EXPECT_REFUSED(bind("max_pool", {Shape{1, 1, 4, 4}}), "max_pool: kernel_shape must have 2 numbers");
    EXPECT_REFUSED(bind("lrn", {Shape{1, 3, 4}}), "lrn: size must be given");
    const auto outputs = [](std::size_t length, std::int64_t pad) {
        const Attributes attributes{
            {"kernel_shape", Integers{2}}, {"strides", Integers{2}}, {"pads", Integers{0, pad}}, {"ceil_mode", 1L}};
        return bind("average_pool", {Shape{1, 1, length}}, attributes).outputs[0].shape[2];
    };
    EXPECT_EQ(outputs(5, 0), 3U);
    EXPECT_EQ(outputs(4, 1), 2U) << "no window starts in the padding";
}

TEST(LayerCalls, RecurrentNetworksNameWhatDoesNotFit) {
    using Names = std::vector<std::string>;
    const Shape x{7, 2, 3};
    const Shape w{1, 20, 3};
    const Shape r{1, 20, 5};
    EXPECT_REFUSED(bind("lstm", {Shape{7, 3}, w, r}), "lstm: X must be [steps, batch, features], but is f32[7, 3]");
    EXPECT_REFUSED(bind("gru", {x, w, r}), "gru: R must have the shape [1, 15, 5], but is f32[1, 20, 5]");
    EXPECT_REFUSED(bind("lstm", {x, w, r}, {{"direction", "bidirectional"}}), "R must have the shape [2, 20, 5]");
    EXPECT_REFUSED(bind("lstm", {x, w, Shape{2, 20, 5}}, {{"num_layers", 2L}}), "W must have the shape [1, 20, 8]");
    EXPECT_REFUSED(bind("lstm", {x, {}, r}), "W must have the shape [1, 20, 3], but is missing");
    EXPECT_REFUSED(bind("lstm", {x, {}, r}, {{"input_mode", "skip"}}), "X must have the 5 features of the state");
    EXPECT_REFUSED(bind("lstm", {x, w, r, Shape{1, 20}}), "B must have the shape [1, 40]");
    EXPECT_REFUSED(bind("lstm", {x, w, r, {}, Shape{7}}), "sequence_lens must have the shape [2]");
    EXPECT_REFUSED(bind("lstm", {x, w, r, {}, {}, {}, Shape{2, 5}}), "initial_c must have the shape [1, 2, 5]");
    EXPECT_REFUSED(bind("lstm", {x, w, r}, {{"hidden_size", 4L}}), "hidden_size must be 5 as in R");
    EXPECT_REFUSED(bind("lstm", {x, w, r}, {{"dropout", 1.0}}), "dropout must be at least 0 and less than 1, but is 1");
    EXPECT_REFUSED(bind("lstm", {x, w, r}, {{"num_layers", 0L}}), "num_layers must be from 1");
    EXPECT_REFUSED(bind("lstm", {x, w, r}, {{"activations", Names(3, "Tanh")}}), "activations must be [\"Sigmoid\"");
    EXPECT_REFUSED(bind("lstm_grad", {x, w, r}), "needs the gradient of at least one output");
}

} // namespace
} // namespace lathe
