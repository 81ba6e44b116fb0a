// Short ways to write the layers' conformance cases.
#pragma once

#include <lathe/compute/op.hpp>

#include <cmath>
#include <limits>

namespace lathe::nn {

[[nodiscard]] inline Attributes::value_type list(const char* name, std::vector<std::int64_t> values) {
    return {name, std::move(values)};
}

/// For OpCase::values: a NaN and an infinity, so far apart that most sums of neighbours meet neither.
[[nodiscard]] inline std::vector<double> sparse_special_values() {
    std::vector<double> values(131);
    for (std::size_t index = 0; index < values.size(); ++index) {
        values[index] = std::sin(static_cast<double>(index * index));
    }
    values[17] = -std::numeric_limits<double>::infinity();
    values[70] = NAN;
    return values;
}

} // namespace lathe::nn
