// conv in f64, as a sum over the taps: each is a 1x1 convolution of a shifted image.
#include "layers/reference_product.hpp"
#include "layout.hpp"
#include "parts.hpp"

#include <lathe/authoring/gradient.hpp>

#include <numeric>

namespace lathe::nn {
namespace {

/// For each output, the offset in a plane of X that one tap reads, or -1 in the padding.
std::vector<int> sources_of(const Window& window, std::size_t tap) {
    std::vector<int> sources{0};
    std::size_t inner_taps = window.taps();
    for (const Axis& axis : window.axes(3)) {
        inner_taps /= axis.kernel;
        const int shift = static_cast<int>(tap / inner_taps % axis.kernel) * axis.dilation - axis.before;
        std::vector<int> longer;
        for (const int outer : sources) {
            for (int place = 0; place < axis.output; ++place) {
                const int at = place * axis.stride + shift;
                longer.push_back(outer < 0 || at < 0 || at >= axis.input ? -1 : outer * axis.input + at);
            }
        }
        sources = std::move(longer);
    }
    return sources;
}

/// [group_channels, outputs]: what one tap sees of the planes that start at `x`.
std::vector<double> shifted(const ConvLayout& layout, const double* x, const std::vector<int>& sources) {
    std::vector<double> seen;
    seen.reserve(layout.group_channels * sources.size());
    for (std::size_t channel = 0; channel < layout.group_channels; ++channel) {
        for (const int source : sources) {
            seen.push_back(source < 0 ? 0 : x[channel * layout.window.inputs() + source]);
        }
    }
    return seen;
}

/// Calls `visit(sources, x, w, y)` with the offsets of each tap, image and group, for several images at once.
template <typename Visit>
void for_each_part(const ConvLayout& layout, const Visit& visit) {
    constexpr double worth_threads = 1e7;
    for (std::size_t tap = 0; tap < layout.window.taps() && !layout.is_empty(); ++tap) {
        const std::vector<int> sources = sources_of(layout.window, tap);
#pragma omp parallel for if (layout.flops() > worth_threads)
        for (std::size_t part = 0; part < layout.images * layout.groups; ++part) {
            visit(sources, part * layout.group_channels * layout.window.inputs(),
                  part % layout.groups * layout.group_filters * layout.filter_size() + tap,
                  part * layout.group_filters * sources.size());
        }
    }
}

} // namespace

std::vector<HostTensor> conv_reference(const OpCall& call, const ReferenceInputs& inputs) {
    const ConvLayout layout(call);
    const std::size_t outputs = layout.window.outputs();
    const double* const x = inputs[conv_x]->values<double>().data();
    const double* const w = inputs[conv_w]->values<double>().data();
    return {HostTensor::build<double>(layout.output_shape(), [&](std::span<double> y) {
        for (std::size_t plane = 0; plane * outputs < y.size(); ++plane) {
            std::fill_n(&y[plane * outputs], outputs,
                        inputs[conv_b] ? inputs[conv_b]->values<double>()[plane % layout.filters()] : 0);
        }
        for_each_part(layout,
                      [&](const std::vector<int>& sources, std::size_t at_x, std::size_t at_w, std::size_t at_y) {
                          add_product(layout.group_filters, outputs, layout.group_channels,
                                      {w + at_w, layout.filter_size(), layout.window.taps()},
                                      {shifted(layout, x + at_x, sources).data(), outputs}, {&y[at_y], outputs});
                      });
    })};
}

std::vector<HostTensor> conv_grad_reference(const OpCall& call, const ReferenceInputs& inputs) {
    const ConvLayout layout(call);
    const std::size_t outputs = layout.window.outputs();
    const std::size_t taps = layout.window.taps();
    const std::size_t channels = layout.group_channels;
    const double* const x = inputs[conv_x]->values<double>().data();
    const double* const w = inputs[conv_w]->values<double>().data();
    const double* const dy = inputs[conv_dy]->values<double>().data();
    std::vector<double> dx(inputs[conv_x]->size());
    std::vector<double> dw(inputs[conv_w]->size());
    std::vector<double> db(layout.filters());
    for_each_part(layout, [&](const std::vector<int>& sources, std::size_t at_x, std::size_t at_w, std::size_t at_y) {
        std::vector<double> of_tap(layout.group_filters * channels);
        add_product(layout.group_filters, channels, outputs, {dy + at_y, outputs},
                    {shifted(layout, x + at_x, sources).data(), 1, outputs}, {of_tap.data(), channels});
#pragma omp critical
        for (std::size_t index = 0; index < of_tap.size(); ++index) {
            dw[at_w + index * taps] += of_tap[index];
        }
        std::vector<double> spread(channels * outputs);
        add_product(channels, outputs, layout.group_filters, {w + at_w, taps, layout.filter_size()},
                    {dy + at_y, outputs}, {spread.data(), outputs});
        for (std::size_t channel = 0; channel < channels; ++channel) {
            for (std::size_t place = 0; place < outputs; ++place) {
                if (sources[place] >= 0) {
                    dx[at_x + channel * layout.window.inputs() + sources[place]] += spread[channel * outputs + place];
                }
            }
        }
    });
    for (std::size_t plane = 0; plane * outputs < inputs[conv_dy]->size(); ++plane) {
        db[plane % db.size()] += std::accumulate(dy + plane * outputs, dy + (plane + 1) * outputs, 0.0);
    }
    return {HostTensor::from<double>(inputs[conv_x]->shape(), dx),
            HostTensor::from<double>(inputs[conv_w]->shape(), dw),
            inputs[conv_b] ? HostTensor::from<double>({db.size()}, db) : authoring::no_gradient()};
}

} // namespace lathe::nn
