// The cases of ONNX's backend test suite, from Debian's libonnx-testdata, whose graphs consist of Lathe's ops.
#include "support/devices.hpp"
#include "support/text.hpp"
#include "tensors.hpp"

#include <lathe/base/error.hpp>
#include <lathe/base/files.hpp>
#include <lathe/compute/op_plan.hpp>

#include <fmt/core.h>

#include <onnx/onnx-ml.pb.h>

#include <algorithm>
#include <set>

namespace lathe {
namespace {

namespace fs = std::filesystem;

const std::map<std::string, std::string> op_names{{"Add", "add"},
                                                  {"AveragePool", "average_pool"},
                                                  {"BatchNormalization", "batch_norm"},
                                                  {"Conv", "conv"},
                                                  {"Div", "div"},
                                                  {"Dropout", "dropout"},
                                                  {"GRU", "gru"},
                                                  {"Gelu", "gelu"},
                                                  {"Gemm", "gemm"},
                                                  {"LRN", "lrn"},
                                                  {"LSTM", "lstm"},
                                                  {"LayerNormalization", "layer_norm"},
                                                  {"LogSoftmax", "log_softmax"},
                                                  {"MatMul", "matmul"},
                                                  {"MaxPool", "max_pool"},
                                                  {"Mul", "mul"},
                                                  {"RNN", "rnn"},
                                                  {"ReduceMax", "reduce_max"},
                                                  {"ReduceMean", "reduce_mean"},
                                                  {"ReduceSum", "reduce_sum"},
                                                  {"Relu", "relu"},
                                                  {"Sigmoid", "sigmoid"},
                                                  {"Softmax", "softmax"},
                                                  {"Sub", "sub"},
                                                  {"Tanh", "tanh"},
                                                  {"Transpose", "transpose"}};

/// docs/ops.md lists the same. Each must fail, so that none stays here once it works.
const std::set<std::string> left_out{// Integers, where the op has f32 and f64.
                                     "test_add_uint8", "test_sub_uint8", "test_mul_uint8", "test_div_uint8",
                                     "test_maxpool_2d_uint8", "test_operator_non_float_params",
                                     // The expected mask is that of NumPy's generator, which ONNX does not prescribe.
                                     "test_training_dropout", "test_training_dropout_default",
                                     "test_training_dropout_default_mask", "test_training_dropout_mask"};

/// Attributes of opset 6 that asked for what opset 20 does by itself.
bool is_obsolete(const std::string& op, const std::string& attribute) {
    return attribute == "broadcast" || attribute == "is_test" || (op == "add" && attribute == "axis");
}

template <typename Message>
Message read_message(const fs::path& file) {
    Message message;
    EXPECT_TRUE(message.ParseFromString(test::text_of(file))) << file;
    return message;
}

HostTensor to_tensor(const onnx::TensorProto& proto) {
    using Proto = onnx::TensorProto;
    const std::map<int, ElementType> types{{Proto::FLOAT, ElementType::f32}, {Proto::DOUBLE, ElementType::f64},
                                           {Proto::UINT8, ElementType::u8},  {Proto::BOOL, ElementType::u8},
                                           {Proto::INT32, ElementType::i32}, {Proto::INT64, ElementType::i64}};
    return {{types.at(proto.data_type()), Shape(proto.dims().begin(), proto.dims().end())},
            Bytes::copy(std::as_bytes(std::span(proto.raw_data())))};
}

Attribute to_attribute(const onnx::AttributeProto& proto) {
    switch (proto.type()) {
    case onnx::AttributeProto::INT:
        return proto.i();
    case onnx::AttributeProto::FLOAT:
        return double{proto.f()};
    case onnx::AttributeProto::STRING:
        return proto.s();
    case onnx::AttributeProto::STRINGS:
        return std::vector(proto.strings().begin(), proto.strings().end());
    default:
        return std::vector(proto.ints().begin(), proto.ints().end());
    }
}

using Values = std::map<std::string, SharedTensor>;

void run_node(const Backend& backend, const onnx::NodeProto& node, Values& values) {
    if (node.op_type() == "Constant") {
        values.emplace(node.output(0), to_tensor(node.attribute(0).t()));
        return;
    }
    const std::string& op = op_names.at(node.op_type());
    OpInputs inputs;
    for (const std::string& name : node.input()) {
        inputs.push_back(name.empty() ? nullptr : &values.at(name));
    }
    Attributes attributes;
    for (const onnx::AttributeProto& attribute : node.attribute()) {
        if (!is_obsolete(op, attribute.name())) {
            attributes[attribute.name()] = to_attribute(attribute);
        }
    }
    std::vector<bool> asked;
    for (const std::string& name : node.output()) {
        asked.push_back(!name.empty());
    }
    std::vector<SharedTensor> outputs = run_op(backend, op, inputs, attributes, asked);
    for (int index = 0; index < node.output_size(); ++index) {
        values.emplace(node.output(index), std::move(outputs.at(index)));
    }
}

testing::AssertionResult passes(const Backend& backend, const onnx::GraphProto& graph, const fs::path& folder) {
    const auto stored = [&](const char* kind, int index) {
        return to_tensor(
            read_message<onnx::TensorProto>(folder / fmt::format("test_data_set_0/{}_{}.pb", kind, index)));
    };
    Values values;
    for (const onnx::TensorProto& weights : graph.initializer()) {
        values.emplace(weights.name(), to_tensor(weights));
    }
    int files = 0;
    for (const onnx::ValueInfoProto& input : graph.input()) {
        if (!values.contains(input.name())) {
            values.emplace(input.name(), stored("input", files++));
        }
    }
    try {
        for (const onnx::NodeProto& node : graph.node()) {
            run_node(backend, node, values);
        }
    } catch (const Error& error) {
        return testing::AssertionFailure() << error.what();
    }
    for (int index = 0; index < graph.output_size(); ++index) {
        const SharedTensor& output = values.at(graph.output(index).name());
        const HostTensor expected = stored("output", index);
        if (output.type() != expected.type()) {
            return testing::AssertionFailure() << "output " << index << " is " << to_string(output.spec());
        }
        if (auto result = test::agrees(output, expected); !result) {
            return result << " (output " << index << ")";
        }
    }
    return testing::AssertionSuccess();
}

class Onnx : public test::DeviceTest {};

TEST_P(Onnx, CasesPass) {
    const char* const elsewhere = std::getenv("LATHE_ONNX_DATA");
    const fs::path data = elsewhere != nullptr ? elsewhere : "/usr/share/libonnx-testdata/data";
    if (!fs::exists(data)) {
        GTEST_SKIP() << "install libonnx-testdata, or name its data folder in LATHE_ONNX_DATA";
    }
    std::size_t cases = 0;
    for (const fs::directory_entry& file : fs::recursive_directory_iterator(data)) {
        if (file.path().filename() != "model.onnx") {
            continue;
        }
        const auto model = read_message<onnx::ModelProto>(file.path());
        const auto& nodes = model.graph().node();
        if (std::ranges::all_of(
                nodes,
                [](const auto& node) { return op_names.contains(node.op_type()) || node.op_type() == "Constant"; }) &&
            std::ranges::any_of(nodes, [](const auto& node) { return node.op_type() != "Constant"; })) {
            const fs::path folder = file.path().parent_path();
            const testing::AssertionResult result = passes(backend(), model.graph(), folder);
            EXPECT_NE(static_cast<bool>(result), left_out.contains(folder.filename()))
                << folder.filename() << ": " << result.message();
            ++cases;
        }
    }
    fmt::print("{} cases on {}, of which {} are left out\n", cases, hardware().id(), left_out.size());
    EXPECT_GE(cases, 235U);
}

LATHE_ON_ALL_DEVICES(Onnx);

} // namespace
} // namespace lathe
