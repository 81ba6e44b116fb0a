#include "layer_race.hpp"

#include <lathe/checking/agreement.hpp>
#include <lathe/checking/random_tensor.hpp>

#include <cmath>
#include <list>

namespace lathe::bench {
namespace {

using Integers = std::vector<std::int64_t>;

HostTensor image_of(const HostTensor& tensor, std::size_t image) {
    Shape shape = tensor.shape();
    shape[0] = 1;
    const std::size_t size = element_count(shape);
    return HostTensor::from<float>(shape, tensor.values<float>().subspan(image * size, size));
}

/// A job's plan and tensors.
class Contestant {
public:
    Contestant(const Backend& backend, const Job& job) : backend_(backend), name_(job.name), plan_(plan(backend, job)) {
        const OpCall& call = plan_.call();
        for (const std::optional<TensorSpec>& spec : call.inputs) {
            const bool is_weights = plan_.op().info.inputs[inputs.size()].domain == Domain::weights;
            const double bound = spec && is_weights ? 1 / std::sqrt(static_cast<double>(spec->shape.back())) : 1;
            values.push_back(spec ? std::optional(random_uniform(*spec, -bound, bound, inputs.size())) : std::nullopt);
            inputs.push_back(spec ? &tensors_.emplace_back(*values.back()) : nullptr);
        }
        for (const TensorSpec& spec : call.outputs) {
            outputs.push_back(call.asked[outputs.size()] ? &tensors_.emplace_back(spec) : nullptr);
        }
    }

    [[nodiscard]] Work work() const { return plan_.op().work(plan_.call()); }

    [[nodiscard]] Result race_against(const std::function<void()>& peer) {
        const std::size_t repeats = backend_.hardware().kind == HardwareKind::gpu ? 10 : 1;
        const auto repeated = [&](const std::function<void()>& once) {
            return [this, once, repeats] {
                for (std::size_t count = 0; count < repeats; ++count) {
                    once();
                }
                backend_.finish();
            };
        };
        return race(repeated([&] { plan_.run(inputs, outputs); }), repeated(peer), 20, repeats);
    }

    void require(const HostTensor& result, const HostTensor& expected) const {
        const OpCall& call = plan_.call();
        const bool tf32 = call.attributes.contains(tf32_attribute) && call.is_on(tf32_attribute);
        const double factor = plan_.op().tolerance_factor_for(ElementType::f32, tf32);
        const Agreement agreement =
            measure_agreement(result, expected, default_tolerance(ElementType::f32, expected, factor));
        if (!agreement.passed()) {
            throw Error(ErrorCategory::device, name_ + ": " + describe(agreement, "the result", expected.spec()));
        }
    }

    ReferenceInputs values;
    OpInputs inputs;
    OpOutputs outputs;

private:
    static OpPlan plan(const Backend& backend, const Job& job) {
        const Op& op = find_op(job.op);
        const OpCall whole = op.bind_case(job.call, ElementType::f32);
        return {backend, op, op.bind(whole.inputs, whole.attributes, job.asked), job.implementation};
    }

    Backend backend_;
    std::string name_;
    OpPlan plan_;
    std::list<SharedTensor> tensors_;
};

} // namespace

Row race_copy(const Backend& backend, const Job& job, double target) {
    Contestant ours(backend, job);
    // The gradient of an average needs the shape of X, but not its values.
    const double unread = job.op == "average_pool_grad" ? static_cast<double>(ours.inputs[0]->spec().bytes()) : 0;
    const auto half = static_cast<std::size_t>((ours.work().bytes - unread) / 2);
    const Buffer from = backend.device().allocate(half);
    const Buffer to = backend.device().allocate(half);
    backend.queue().fill(from, std::uint8_t{1});
    const Result result = ours.race_against([&] { backend.queue().copy(from, to); });
    const HostTensor output = ours.outputs[0]->snapshot();
    for (const std::size_t image : {std::size_t{0}, output.shape()[0] - 1}) {
        ReferenceInputs inputs;
        for (const std::optional<HostTensor>& input : ours.values) {
            inputs.emplace_back(image_of(input.value(), image));
        }
        ours.require(image_of(output, image), find_op(job.op).evaluate(inputs, job.call.attributes).front());
    }
    return {job.name, "a copy", result, backend.hardware().kind == HardwareKind::gpu ? target : 0};
}

Row race_peer(const Backend& backend, const Job& job, const std::string& peer, double target, const Peer& prepare) {
    Contestant ours(backend, job);
    std::list<SharedTensor> theirs;
    Result result;
    {
        std::list<TensorGuard> guards;
        std::vector<const Buffer*> inputs;
        std::vector<const Buffer*> outputs;
        for (const SharedTensor* input : ours.inputs) {
            inputs.push_back(input != nullptr ? &guards.emplace_back(input->read(backend.device())).buffer() : nullptr);
        }
        for (const SharedTensor* output : ours.outputs) {
            outputs.push_back(
                output != nullptr
                    ? &guards.emplace_back(theirs.emplace_back(output->spec()).write_only(backend.device())).buffer()
                    : nullptr);
        }
        result = ours.race_against(prepare(inputs, outputs));
    }
    ours.require(ours.outputs[0]->snapshot(), theirs.front().snapshot());
    return {job.name, peer, result, target, ours.work().flops};
}

std::vector<Row> race_pooling(const Backend& backend) {
    const std::size_t images = backend.hardware().kind == HardwareKind::gpu ? 64 : 8;
    const Shape x{images, 64, 112, 112};
    const Shape pooled{images, 64, 56, 56};
    const Attributes window{{"kernel_shape", Integers{3, 3}}, {"strides", Integers{2, 2}}, {"pads", Integers(4, 1)}};
    std::vector<Row> rows;
    for (const std::string op : {"max_pool", "average_pool", "lrn"}) {
        const Attributes attributes = op == "lrn" ? Attributes{{"size", 5L}, {"alpha", 0.5}} : window;
        rows.push_back(race_copy(backend, {op, op, {{x}, attributes}, {true}}, 0.8));
        rows.push_back(
            race_copy(backend, {op + "_grad", op + "_grad", {{x, op == "lrn" ? x : pooled}, attributes}}, 0.7));
    }
    return rows;
}

Job conv_job(std::size_t images) {
    return {"conv f32", "conv", {{Shape{images, 128, 28, 28}, Shape{128, 128, 3, 3}}, {{"pads", Integers(4, 1)}}}};
}

Job lstm_job(std::size_t steps, std::size_t batch, std::size_t hidden) {
    const Shape weights{1, 4 * hidden, hidden};
    return {"lstm f32", "lstm", {{Shape{steps, batch, hidden}, weights, weights}}, {true}};
}

} // namespace lathe::bench
