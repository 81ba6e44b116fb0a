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

static_assert(sizeof(Axis) == 3 * sizeof(std::uint64_t), "the kernels read an axis as three ulongs");

class GatherPlan final : public Plan {
public:
    GatherPlan(const Backend& backend, const TensorSpec& spec, const std::vector<Axis>& axes)
        : size_(spec.size()), rank_(axes.size()), group_(group_size_for(backend.hardware())),
          kernel_(transpose_program(backend, spec, group_, usual_tile).kernel("transpose_gather")),
          axes_(uploaded(backend, axes)) {}

    void run(const Queue& queue, Buffers inputs, Buffers outputs) override {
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
        : planes_(std::move(planes)), tile_(tile_knob(backend.hardware(), spec.type, is_wide(backend.hardware()))),
          group_(
              group_knob(backend.hardware(), is_wide(backend.hardware()) ? std::optional(wide_group) : std::nullopt)),
          kernel_(transpose_program(backend, spec, group_, tile_).kernel("transpose_tiles")),
          batch_(uploaded(backend, planes_.batch)) {}

    void run(const Queue& queue, Buffers inputs, Buffers outputs) override {
        const Axis& rows = planes_.rows;
        const Axis& columns = planes_.columns;
        // One dimension of groups: CUDA's other two stop at 65,535.
        const Groups tiles{planes_.count() * divide_up(rows.extent, tile_) * divide_up(columns.extent, tile_)};
        kernel_.launch(queue, {tiles, GroupSize{tile_, group_ / tile_}},
                       {*inputs[0], *outputs[0], rows.extent, columns.extent, rows.input_stride, columns.output_stride,
                        batch_, planes_.batch.size()});
    }

private:
    static constexpr std::size_t wide_tile = 2 * usual_tile;
    static constexpr std::size_t wide_group = 512;

    /// On a GPU, a wide tile shares fewer sectors with its neighbours.
    [[nodiscard]] bool is_wide(const Hardware& hardware) const {
        return hardware.kind == HardwareKind::gpu && hardware.limits.max_group_size >= wide_group &&
               std::min(planes_.rows.extent, planes_.columns.extent) >= wide_tile;
    }

    static std::size_t tile_knob(const Hardware& hardware, ElementType type, bool prefers_wide) {
        const bool fits = group_size_for(hardware) >= wide_tile &&
                          wide_tile * (wide_tile + 1) * size_of(type) <= hardware.limits.local_memory_bytes;
        const std::size_t widest = fits ? wide_tile : usual_tile;
        return knob("TILE", prefers_wide ? widest : usual_tile, {usual_tile, widest});
    }

    Planes planes_;
    std::size_t tile_;
    std::size_t group_;
    Kernel kernel_;
    Buffer batch_;
};

std::unique_ptr<Plan> plan_transpose(const Backend& backend, const OpCall& call) {
    const std::vector<Axis> axes = moving_axes(call);
    if (axes.size() < 2 || call.input(0).size() == 0) {
        return plan_from(
            [](const Queue& queue, Buffers inputs, Buffers outputs) { queue.copy(*inputs[0], *outputs[0]); });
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
