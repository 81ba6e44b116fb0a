// A tensor's range and mean, in one pass and with no copy of it.
#pragma once

#include <lathe/compute/host_tensor.hpp>

namespace lathe {

struct TensorSummary {
    /// Of the finite elements; nothing when there are none. The extremes are exact for every type.
    std::optional<Scalar> min;
    std::optional<Scalar> max;
    std::optional<double> mean;
    std::size_t nans = 0;
    std::size_t infinities = 0;
};

[[nodiscard]] TensorSummary summarize(const HostTensor& tensor);

} // namespace lathe
