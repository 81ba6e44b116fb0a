// The host's side of moments.cl.
#pragma once

#include "division.hpp"
#include "layouts.hpp"

namespace lathe::nn {

/// Finds the Moments of each channel, and keeps them on the device.
class MomentFinder {
public:
    MomentFinder(const Backend& backend, ElementType type, const Channels& shape);

    [[nodiscard]] const Buffer& of_values(const Queue& queue, const Buffer& x);
    /// With dy, times `weights` along each channel if that is not null.
    [[nodiscard]] const Buffer& of_slopes(const Queue& queue, const Buffer& x, const Buffer& dy, const Buffer* weights);

private:
    [[nodiscard]] const Buffer& combined(const Queue& queue);

    Channels shape_;
    Division division_;
    Program program_;
    Kernel measure_values_;
    Kernel measure_slopes_;
    Kernel combine_;
    Buffer of_pieces_;
    Buffer of_lines_;
};

} // namespace lathe::nn
