#include "arithmetic.hpp"

#include <lathe/checking/random_tensor.hpp>
#include <lathe/compute/op_plan.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace lathe::worker {
namespace {

constexpr std::size_t chains = 12;
constexpr std::size_t rounds = 4096;
constexpr std::size_t seed_vectors = 1024;
// Both are exact in every type. x swings from side to side and settles slowly, so its bits keep changing, and the
// result tells how many steps were taken.
constexpr float factor = -(1 - 0x1p-11F);
constexpr float addend = 0.34375F;

/// To the nearest value of the type, with one rounding.
double rounded(double value, ElementType type) {
    if (type != ElementType::f16) {
        return type == ElementType::f32 ? static_cast<double>(static_cast<float>(value)) : value;
    }
    const int last_place = std::max(value == 0 ? 0 : std::ilogb(value), -14) - 10;
    return std::ldexp(std::nearbyint(std::ldexp(value, -last_place)), last_place);
}

/// What the kernel makes of one lane's seeds, bit for bit. A compiler may round the product or not.
double chain_result(const std::array<double, chains>& seeds, ElementType type, bool fused) {
    double sum = 0;
    for (double x : seeds) {
        for (std::size_t turn = 0; turn < rounds; ++turn) {
            if (!fused) {
                x = rounded(rounded(std::fma(x, double{factor}, 0.0), type) + addend, type);
            } else if (type == ElementType::f32) {
                x = std::fma(static_cast<float>(x), factor, addend);
            } else {
                x = rounded(std::fma(x, double{factor}, double{addend}), type);
            }
        }
        sum = rounded(sum + x, type);
    }
    return sum;
}

double element_of(const Queue& queue, const Buffer& buffer, ElementType type, std::size_t index) {
    std::array<std::byte, 8> bytes{};
    queue.read(buffer, std::span(bytes).first(size_of(type)), index * size_of(type));
    return to_double(load_scalar(type, bytes.data()));
}

/// Places spread over `count` elements, from the first to the last.
std::array<std::size_t, 8> places_in(std::size_t count) {
    std::array<std::size_t, 8> places{};
    for (std::size_t index = 0; index < places.size(); ++index) {
        places[index] = (count - 1) * index / (places.size() - 1);
    }
    return places;
}

bool has_tensor_cores(const Hardware& hardware, ElementType type) {
    int number = 0;
    if (const std::string& name = hardware.architecture; name.starts_with("sm_")) {
        std::from_chars(name.data() + 3, name.data() + name.size(), number);
    }
    return type == ElementType::f64 ? number == 80 || number == 90 || number == 100
                                    : number >= (type == ElementType::f16 ? 70 : 80);
}

Figure measure_product(const Backend& backend, ElementType type, std::size_t side, std::string_view implementation) {
    const std::size_t depth = 2 * side;
    const Op& op = find_op("matmul");
    OpPlan plan(backend, op,
                op.bind({TensorSpec{type, {side, depth}}, TensorSpec{type, {depth, side}}},
                        {{std::string(tf32_attribute), std::int64_t{type == ElementType::f32 ? 1 : 0}}}),
                implementation);
    const Queue queue = backend.queue();
    const HostTensor left = random_uniform({type, {100'003}}, -1, 1, 2);
    const HostTensor right = random_uniform({type, {99'991}}, -1, 1, 3);
    const Buffer a = backend.device().allocate(side * depth * size_of(type));
    const Buffer b = backend.device().allocate(a.bytes());
    const Buffer c = backend.device().allocate(side * side * size_of(type));
    fill_with(queue, a, left.bytes().view());
    fill_with(queue, b, right.bytes().view());
    queue.fill(c, std::uint8_t{0xFF});
    const double seconds = best_seconds(150, [&] {
        const Event first = queue.barrier();
        plan.enqueue(queue, std::array{&a, &b}, std::array{&c});
        return queue.barrier().since(first);
    });
    for (const std::size_t place : places_in(side * side)) {
        double expected = 0;
        for (std::size_t index = 0; index < depth; ++index) {
            expected += to_double(left.at((place / side * depth + index) % left.size())) *
                        to_double(right.at((index * side + place % side) % right.size()));
        }
        // A sum's typical size is the root of the depth over 3. tf32 and f16 keep eleven bits of it.
        const double tolerance = std::sqrt(static_cast<double>(depth)) * (type == ElementType::f64 ? 1e-11 : 4e-3);
        require_right(std::abs(element_of(queue, c, type, place) - expected) <= tolerance, "a matrix product");
    }
    return {2 * static_cast<double>(side * side * depth) / seconds,
            fmt::format("{0}×{1} by {1}×{0}, {2}", side, depth, plan.implementation())};
}

} // namespace

Figure measure_arithmetic(Rig& rig, ElementType type) {
    const std::size_t lanes = rig.lanes(type);
    if (lanes == 0) {
        return {.note = rig.hardware().framework != "opencl" ? "not in hardware"
                        : type == ElementType::f16           ? "no cl_khr_fp16"
                                                             : "no cl_khr_fp64"};
    }
    const Device& device = rig.backend().device();
    const Queue queue = device.queue();
    const HostTensor seeds = random_uniform({type, {seed_vectors * lanes}}, -1.5, 1.5, 4);
    const Buffer starts = device.allocate(seeds.bytes().size());
    const Buffer results = device.allocate(std::min(rig.large_bytes(), std::size_t{64} << 20U));
    queue.write(starts, seeds.bytes().view());

    const std::size_t most_items = results.bytes() / (lanes * size_of(type));
    const std::size_t groups_per_unit = rig.is_cpu() ? 128 : 8;
    std::size_t items = std::min(rig.hardware().compute_units * groups_per_unit * rig.group_size(), most_items);
    const std::string kernel = fmt::format("chains_{}", to_string(type));
    const auto timed = [&] {
        return rig
            .launch(kernel, items, {starts, results, std::uint32_t{seed_vectors - 1}, factor, addend, int{rounds}})
            .duration();
    };
    // Long enough to dwarf the launch, and short enough to fit between two of the scheduler's interruptions.
    while (2 * items <= most_items && best_seconds(0, timed) < 2e-3) {
        items *= 2;
    }
    queue.fill(results, std::uint8_t{0xFF});
    const double seconds = rig.best_with_all_units(250, timed);

    for (const std::size_t place : places_in(items * lanes)) {
        std::array<double, chains> own{};
        for (std::size_t chain = 0; chain < chains; ++chain) {
            own[chain] = to_double(seeds.at((place / lanes + chain) % seed_vectors * lanes + place % lanes));
        }
        const double result = element_of(queue, results, type, place);
        require_right(result == chain_result(own, type, true) || result == chain_result(own, type, false),
                      fmt::format("{} arithmetic", to_string(type)));
    }
    return {2 * static_cast<double>(items * lanes * chains * rounds) / seconds,
            lanes == 1 ? "scalars" : fmt::format("vectors of {}", lanes)};
}

Figure measure_tensor_cores(const Rig& rig, ElementType type) {
    const Hardware& hardware = rig.hardware();
    if (hardware.framework != "cuda") {
        return {.note = "CUDA only"};
    }
    if (!has_tensor_cores(hardware, type)) {
        return {.note = "not in hardware"};
    }
    return measure_product(rig.backend(), type, 4096, "cublas");
}

} // namespace lathe::worker
