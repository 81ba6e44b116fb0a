#include "tensor_summary.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace lathe {
namespace {

/// For the integers that a double would round.
template <typename T>
TensorSummary summarize_wide(std::span<const T> values) {
    long double sum = 0;
    for (const T value : values) {
        sum += static_cast<long double>(value);
    }
    const auto extremes = std::minmax_element(values.begin(), values.end());
    return {*extremes.first, *extremes.second, static_cast<double>(sum / static_cast<long double>(values.size()))};
}

} // namespace

TensorSummary summarize(const HostTensor& tensor) {
    if (tensor.size() > 0 && tensor.type() == ElementType::i64) {
        return summarize_wide(tensor.values<std::int64_t>());
    }
    if (tensor.size() > 0 && tensor.type() == ElementType::u64) {
        return summarize_wide(tensor.values<std::uint64_t>());
    }
    TensorSummary summary;
    double low = std::numeric_limits<double>::max();
    double high = -low;
    long double sum = 0; // No sum of doubles overflows it.
    std::array<double, 1024> block{};
    for (std::size_t offset = 0; offset < tensor.size(); offset += block.size()) {
        const auto part = std::span(block).first(std::min(block.size(), tensor.size() - offset));
        tensor.widen(offset, part);
        for (const double value : part) {
            if (std::isfinite(value)) {
                low = std::min(low, value);
                high = std::max(high, value);
                sum += value;
            } else {
                ++(std::isnan(value) ? summary.nans : summary.infinities);
            }
        }
    }
    if (const std::size_t finite = tensor.size() - summary.nans - summary.infinities; finite > 0) {
        const auto typed = [&](double value) {
            return is_floating(tensor.type()) ? Scalar(value) : Scalar(static_cast<std::int64_t>(value));
        };
        summary.min = typed(low);
        summary.max = typed(high);
        summary.mean = static_cast<double>(sum / static_cast<long double>(finite));
    }
    return summary;
}

} // namespace lathe
