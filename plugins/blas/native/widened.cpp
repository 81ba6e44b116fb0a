// gemm and matmul of f16 and bf16 on the CPU: the operands are widened to f32, and the result is rounded once.
#include "implementations.hpp"

#include <lathe/authoring/native_loops.hpp>

#include <array>

namespace lathe::blas {
namespace {

using namespace authoring;

void convert(ElementType from_type, const Buffer& from, ElementType to_type, const Buffer& to) {
    constexpr std::size_t block = 2048;
    const std::size_t size = from.bytes() / size_of(from_type);
    for_blocks(size, block, size >= parallel_elements, [&](std::size_t first, std::size_t end) {
        std::array<double, block> wide;
        const std::span<double> values = std::span(wide).first(end - first);
        widen(from_type, elements<std::byte>(from) + first * size_of(from_type), values);
        narrow(values, to_type, elements<std::byte>(to) + first * size_of(to_type));
    });
}

std::unique_ptr<Plan> plan_widened(const Backend& backend, const char* op, const OpCall& call) {
    OpCall wide = call;
    std::vector<Buffer> copies;
    for (std::optional<TensorSpec>& input : wide.inputs) {
        input = input ? std::optional(TensorSpec{ElementType::f32, input->shape}) : std::nullopt;
        copies.push_back(backend.device().allocate(input ? input->bytes() : 0));
    }
    wide.outputs[0].type = ElementType::f32;
    return plan_from(
        [type = call.type(), copies = std::move(copies), result = backend.device().allocate(wide.outputs[0].bytes()),
         product = OpPlan(backend, find_op(op), wide)](const Queue& queue, Buffers inputs, Buffers outputs) mutable {
            std::vector<const Buffer*> operands(inputs.size());
            for (std::size_t index = 0; index < inputs.size(); ++index) {
                if (inputs[index] != nullptr) {
                    convert(type, *inputs[index], ElementType::f32, copies[index]);
                    operands[index] = &copies[index];
                }
            }
            product.enqueue(queue, operands, std::array<const Buffer*, 1>{&result});
            convert(ElementType::f32, result, type, *outputs[0]);
        });
}

} // namespace

void add_widened_products(Contribution& contribution) {
    const auto refusal = [](const Hardware&, const OpCall& call) {
        return size_of(call.type()) == 2 ? std::nullopt : std::optional<std::string>("it is for f16 and bf16");
    };
    for (const char* op : {"gemm", "matmul"}) {
        contribution.implementations.push_back(
            {op, "widened", "native", 0, refusal,
             [op](const Backend& backend, const OpCall& call) { return plan_widened(backend, op, call); }});
    }
}

} // namespace lathe::blas
