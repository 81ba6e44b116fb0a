#include "moment_finder.hpp"

#include <algorithm>

namespace lathe::nn {
namespace {

/// With short runs, the neighbours in memory are on different channels.
authoring::Lines lines_of(const Channels& shape) {
    constexpr std::size_t long_run = 8;
    return shape.run >= long_run || shape.batch == 1 ? authoring::Lines{shape.channels, shape.count(), 1}
                                                     : authoring::Lines{1, shape.count(), shape.channels};
}

} // namespace

MomentFinder::MomentFinder(const Backend& backend, ElementType type, const Channels& shape)
    : shape_(shape), division_(backend, type, lines_of(shape), {.scattered = true}),
      program_(division_.program(backend, "moments.cl")), measure_values_(program_.kernel("measure_values")),
      measure_slopes_(program_.kernel("measure_slopes")), combine_(program_.kernel("combine_moments")),
      of_pieces_(division_.piece_summaries(backend)), of_lines_(division_.line_summaries(backend)) {}

const Buffer& MomentFinder::of_values(const Queue& queue, const Buffer& x) {
    division_.launch(queue, measure_values_, {x, of_pieces_, std::max<std::size_t>(shape_.run, 1)});
    return combined(queue);
}

const Buffer& MomentFinder::of_slopes(const Queue& queue, const Buffer& x, const Buffer& dy, const Buffer* weights) {
    division_.launch(queue, measure_slopes_,
                     {x, dy, weights != nullptr ? *weights : x, of_pieces_, weights != nullptr ? 1 : 0,
                      std::max<std::size_t>(shape_.run, 1)});
    return combined(queue);
}

const Buffer& MomentFinder::combined(const Queue& queue) {
    if (division_.is_whole()) {
        return of_pieces_;
    }
    division_.launch_combining(queue, combine_, {of_pieces_, of_lines_, shape_.count(), division_.piece_length()});
    return of_lines_;
}

} // namespace lathe::nn
