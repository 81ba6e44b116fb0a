#include "layouts/permutation.hpp"
#include "ops.hpp"
#include "references.hpp"

#include <lathe/authoring/portable_kernels.hpp>
#include <lathe/authoring/shape_rules.hpp>
#include <lathe/authoring/workloads.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <climits>

namespace lathe::blas {
namespace {

using namespace authoring;

std::vector<TensorSpec> permuted_shape(const OpCall& call) {
    TensorSpec output{call.type(), {}};
    for (const std::size_t d : permutation_of(call)) {
        output.shape.push_back(call.input(0).shape[d]);
    }
    return {output};
}

Op transpose() {
    const auto perm = [](std::vector<std::int64_t> order) { return Attributes{{"perm", std::move(order)}}; };
    return {
        .info = {.name = "transpose",
                 .plugin = "blas",
                 .summary = "Permutes a tensor's dimensions",
                 .formula = "transposed.shape[i] = data.shape[perm[i]]",
                 .inputs = {{"data", "Any shape"}},
                 .outputs = {{"transposed", "The same elements in the new order"}},
                 .attributes = {{"perm", "The input's dimensions in their new order; [] reverses them",
                                 std::vector<std::int64_t>{}}},
                 .types = {all_element_types().begin(), all_element_types().end()},
                 .example = {{{"m", 1024}, {"n", 768}}, {"[m, n]"}}},
        .shape_rule = permuted_shape,
        .reference = transpose_reference,
        .flops = [](const OpCall&) { return 0.0; },
        .tolerance_factor = 0,
        .cases = {{{Shape{93, 257}}},
                  {{Shape{4097, 3}}},
                  {{Shape{2, 33, 3, 70}}},
                  {{Shape{3, 17, 2, 5, 19}}, perm({2, 4, 0, 3, 1})},
                  {{Shape{5, 37, 9, 11}}, perm({0, 2, 3, 1})},
                  {{Shape{7, 5, 93}}, perm({1, 0, 2})},
                  {{Shape{7, 1, 93}}, perm({1, 0, 2})},
                  {{Shape{1, 1}}},
                  {{Shape{}}},
                  {{Shape{3, 0, 2}}}},
        .shape_class = size_class,
        .workloads = [](std::size_t elements) { return std::vector<OpCase>{{{Shape(2, square_side(elements))}}}; },
    };
}

constexpr std::size_t usual_tile = 32;

/// Elements move as unsigned integers, so that every type of one width shares a program and no NaN changes.
Program transpose_program(const Backend& backend, const TensorSpec& spec, std::size_t group, std::size_t tile) {
    constexpr std::array words{"uchar", "ushort", "uint", "ulong"};
    return portable_program(backend, "transpose.cl",
                            {{"WORD", words.at(std::countr_zero(size_of(spec.type)))},
                             {"INDEX", spec.size() <= INT_MAX ? "uint" : "ulong"},
                             {"GROUP", std::to_string(group)},
                             {"TILE", std::to_string(tile)}});
}

Buffer upload_axes(const Backend& backend, const std::vector<Axis>& axes) {
    static_assert(sizeof(Axis) == 3 * sizeof(std::uint64_t), "the kernels read an axis as three ulongs");
    Buffer table = backend.device().allocate(axes.size() * sizeof(Axis));
    backend.queue().write(table, std::as_bytes(std::span(axes)));
    return table;
}

class CopyPlan final : public Plan {
public:
    void run(const Queue& queue, std::span<const Buffer* const> inputs,
             std::span<const Buffer* const> outputs) override {
        queue.copy(*inputs[0], *outputs[0]);
    }
};

class GatherPlan final : public Plan {
public:
    GatherPlan(const Backend& backend, const TensorSpec& spec, const std::vector<Axis>& axes)
        : size_(spec.size()), rank_(axes.size()), group_(group_size_for(backend.hardware())),
          kernel_(transpose_program(backend, spec, group_, usual_tile).kernel("transpose_gather")),
          axes_(upload_axes(backend, axes)) {}

    void run(const Queue& queue, std::span<const Buffer* const> inputs,
             std::span<const Buffer* const> outputs) override {
        kernel_.launch(queue, {Items{size_}, GroupSize{group_}}, {*inputs[0], *outputs[0], size_, axes_, rank_});
    }

private:
    std::size_t size_;
    std::size_t rank_;
    std::size_t group_;
    Kernel kernel_;
    Buffer axes_;
};

class TilePlan final : public Plan {
public:
    TilePlan(const Backend& backend, const TensorSpec& spec, Planes planes)
        : planes_(std::move(planes)), group_(group_knob(backend.hardware())),
          tile_(tile_knob(backend.hardware(), spec.type)),
          kernel_(transpose_program(backend, spec, group_, tile_).kernel("transpose_tiles")),
          batch_(upload_axes(backend, planes_.batch)) {}

    void run(const Queue& queue, std::span<const Buffer* const> inputs,
             std::span<const Buffer* const> outputs) override {
        const Axis& rows = planes_.rows;
        const Axis& columns = planes_.columns;
        // One dimension of groups: CUDA's other two stop at 65,535.
        const Groups tiles{planes_.count() * divide_up(rows.extent, tile_) * divide_up(columns.extent, tile_)};
        kernel_.launch(queue, {tiles, GroupSize{tile_, group_ / tile_}},
                       {*inputs[0], *outputs[0], rows.extent, columns.extent, rows.input_stride, columns.output_stride,
                        batch_, planes_.batch.size()});
    }

private:
    static std::size_t tile_knob(const Hardware& hardware, ElementType type) {
        constexpr std::size_t wide = 2 * usual_tile;
        const bool fits =
            group_size_for(hardware) >= wide && wide * (wide + 1) * size_of(type) <= hardware.limits.local_memory_bytes;
        return knob("TILE", usual_tile, {fits ? wide : usual_tile});
    }

    Planes planes_;
    std::size_t group_;
    std::size_t tile_;
    Kernel kernel_;
    Buffer batch_;
};

std::unique_ptr<Plan> plan_transpose(const Backend& backend, const OpCall& call) {
    const std::vector<Axis> axes = moving_axes(call);
    if (axes.size() < 2 || call.input(0).size() == 0) {
        return std::make_unique<CopyPlan>();
    }
    // A tile of a thin matrix would be mostly empty.
    if (Planes planes(axes); planes.are_transposed() && group_size_for(backend.hardware()) >= usual_tile &&
                             std::min(planes.rows.extent, planes.columns.extent) >= usual_tile / 4) {
        return std::make_unique<TilePlan>(backend, call.input(0), std::move(planes));
    }
    return std::make_unique<GatherPlan>(backend, call.input(0), axes);
}

} // namespace

void describe_transpose(Contribution& contribution) {
    contribution.ops.push_back(transpose());
    add_portable(contribution, "transpose", refuses_nothing, plan_transpose);
}

} // namespace lathe::blas
