// bench-pool-shapes [DEVICE]: the pools, lrn and their gradients beside a copy, on seeded shapes of 256 MB.
#include "layer_race.hpp"

#include <fmt/format.h>

#include <cmath>
#include <random>

namespace lathe::bench {
namespace {

using Integers = std::vector<std::int64_t>;

Job seeded_job(std::size_t index) {
    std::mt19937_64 random(index);
    const auto between = [&](std::int64_t low, std::int64_t high) {
        return low + static_cast<std::int64_t>(random() % (high - low + 1));
    };
    Job job{.op = std::array{"max_pool", "average_pool", "lrn"}.at(index % 3), .asked = {true}};
    const std::size_t rank = std::array<std::size_t, 4>{2, 1, 2, 3}.at(index / 3 % 4);
    Shape x{1, static_cast<std::size_t>(between(3, 200))};
    while (x.size() < 2 + rank) {
        x.push_back(between(7, std::array{5000, 230, 50}.at(rank - 1)));
    }
    x[0] = (std::size_t{1} << 26U) / element_count(x) + 1;
    job.call.inputs = {x};
    if (job.op == "lrn") {
        job.call.attributes = {{"size", between(2, 9)}, {"alpha", 0.5}, {"beta", index % 2 == 0 ? 0.75 : 0.6}};
    } else {
        const std::int64_t kernel = between(2, rank == 3 ? 3 : 5);
        job.call.attributes = {{"kernel_shape", Integers(rank, kernel)},
                               {"strides", Integers(rank, between(1, std::min<std::int64_t>(kernel, 3)))},
                               {"pads", Integers(2 * rank, between(0, kernel / 2))}};
    }
    return job;
}

std::vector<Row> measure(const Backend& backend) {
    std::vector<Row> rows;
    double logarithms = 0;
    for (std::size_t index = 0; index < 12; ++index) {
        Job job = seeded_job(index);
        fmt::print("{:>2}: {}", index, to_string(job.call.inputs[0].value()));
        for (const auto& [name, value] : job.call.attributes) {
            fmt::print(", {} {}", name, to_string(value));
        }
        fmt::print("\n");
        const Shape y = find_op(job.op).bind_case(job.call, ElementType::f32).outputs[0].shape;
        for (int pass = 0; pass < 2; ++pass, job.op += "_grad", job.call.inputs.emplace_back(y)) {
            job.name = pass == 0 ? fmt::format("{:>2} {}", index, job.op) : "   its gradient";
            rows.push_back(race_copy(backend, job, 0));
            logarithms += std::log(rows.back().result.peer.median / rows.back().result.ours.median);
        }
    }
    fmt::print("The geometric mean of the speeds is {:.2f}×; the target on a GPU is 0.70×.\n",
               std::exp(logarithms / static_cast<double>(rows.size())));
    return rows;
}

} // namespace
} // namespace lathe::bench

int main(int argc, char** argv) {
    return lathe::bench::run({argv, argv + argc}, {"native", "opencl", "cuda"}, lathe::bench::measure);
}
