#include "portable_gemm.hpp"

#include "portable_kernels.hpp"
#include "shape_rules.hpp"

#include <algorithm>

namespace lathe::authoring {
namespace {

std::size_t tile_count(const GemmSize& size, std::size_t rows, std::size_t columns) {
    return divide_up(size.m, rows) * divide_up(size.n, columns) * size.batch;
}

/// The largest tile that is not mostly empty and leaves no compute unit idle.
std::size_t per_item_for(const Hardware& hardware, std::size_t most, const GemmSize& size, std::size_t side) {
    std::size_t per_item = most;
    while (per_item > 2 && (std::min(size.m, size.n) <= side * per_item / 2 ||
                            tile_count(size, side * per_item, side * per_item) < hardware.compute_units)) {
        per_item /= 2;
    }
    return per_item;
}

std::size_t vector_lanes(const Hardware& hardware, ElementType type) {
    const auto found = std::ranges::find(hardware.properties, "CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT", &Property::name);
    const std::string width = found != hardware.properties.end() ? found->value : "";
    const std::size_t floats = width == "16" ? 16 : width == "8" ? 8 : 4;
    return type == ElementType::f64 ? floats / 2 : floats;
}

} // namespace

PortableGemm::Tiling PortableGemm::tiling_for(const Backend& backend, ElementType type, const GemmSize& typical) {
    const Hardware& hardware = backend.hardware();
    Defines defines{{"REAL", real_type_name(type)},
                    {"STORAGE", type == ElementType::f16    ? "1"
                                : type == ElementType::bf16 ? "2"
                                                            : "0"}};
    if (hardware.kind == HardwareKind::cpu && hardware.framework == "opencl") {
        constexpr std::size_t rows = 96;
        constexpr std::size_t columns = 128;
        defines.insert({{"LANES", std::to_string(vector_lanes(hardware, type))},
                        {"ROWS", std::to_string(rows)},
                        {"COLUMNS", std::to_string(columns)}});
        return {portable_program(backend, "gemm_cpu.cl", defines).kernel("gemm"), rows, columns, 1};
    }
    const std::size_t side = group_size_for(hardware) >= 256 ? 16 : 8;
    const std::size_t most = type == ElementType::f64 ? 4 : 8; // What local memory has room for.
    const std::size_t per_item =
        std::min(most, knob("PER_ITEM", per_item_for(hardware, most, typical, side), {2, 4, 8}));
    defines.emplace("DEPTH", std::to_string(knob("DEPTH", 16, {8})));
    defines.insert({{"SIDE", std::to_string(side)}, {"PER_ITEM", std::to_string(per_item)}});
    return {portable_program(backend, "gemm.cl", defines).kernel("gemm"), side * per_item, side * per_item,
            side * side};
}

PortableGemm::PortableGemm(const Backend& backend, ElementType type, const GemmSize& typical)
    : tiling_(tiling_for(backend, type, typical)) {}

void PortableGemm::launch(const Queue& queue, const GemmSize& size, double alpha, const Matrices& a, const Matrices& b,
                          double beta, const Matrices& c, const Matrices& y, Triangle written) {
    const auto part = static_cast<unsigned>(written);
    const Matrices& addend = beta == 0 ? a : c;
    tiling_.kernel.launch(queue, {Groups{tile_count(size, tiling_.rows, tiling_.columns)}, GroupSize{tiling_.items}},
                          {size.m,
                           size.n,
                           size.k,
                           alpha,
                           beta,
                           part,
                           *a.buffer,
                           a.first,
                           a.row_stride,
                           a.column_stride,
                           a.batch_stride,
                           *b.buffer,
                           b.first,
                           b.row_stride,
                           b.column_stride,
                           b.batch_stride,
                           *addend.buffer,
                           addend.first,
                           addend.row_stride,
                           addend.column_stride,
                           addend.batch_stride,
                           *y.buffer,
                           y.first,
                           y.row_stride,
                           y.column_stride,
                           y.batch_stride});
}

} // namespace lathe::authoring
