#include "workloads.hpp"

#include <algorithm>
#include <bit>

namespace lathe::authoring {
namespace {

constexpr std::size_t shortest_rows = 32;
constexpr std::size_t longest_class = 131'072;

} // namespace

std::string size_class(const OpCall& call) {
    constexpr std::size_t least_large = std::size_t{4} << 20U;
    return call.input(0).bytes() >= least_large ? "large" : "small";
}

decltype(Op::workloads) vector_workloads(std::size_t inputs) {
    return [inputs](std::size_t elements) {
        return std::vector<OpCase>{{std::vector<std::optional<Shape>>(inputs, Shape{elements})}};
    };
}

std::string line_class(const OpCall& call, const Lines& lines) {
    std::size_t bound = shortest_rows;
    while (bound < lines.length && bound < longest_class) {
        bound *= 4;
    }
    return size_class(call) + (lines.inner == 1 ? ", rows of " : ", columns of ") +
           (lines.length <= bound ? "up to " : "more than ") + std::to_string(bound);
}

std::vector<Shape> row_workloads(std::size_t elements) {
    std::vector<Shape> shapes;
    for (std::size_t length = shortest_rows; length <= longest_class; length *= 4) {
        shapes.push_back({divide_up(elements, length), length});
    }
    shapes.push_back({divide_up(elements, 2 * longest_class), 2 * longest_class});
    return shapes;
}

std::size_t square_side(std::size_t elements) {
    return std::size_t{1} << (std::bit_width(elements) / 2);
}

Shape image_workload(std::size_t elements) {
    constexpr std::size_t channels = 64;
    constexpr std::size_t side = 112;
    return {divide_up(elements, channels * side * side), channels, side, side};
}

} // namespace lathe::authoring
