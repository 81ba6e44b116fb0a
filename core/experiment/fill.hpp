// A tensor's `fill`: how its initial values are made.
#pragma once

#include <lathe/compute/host_tensor.hpp>
#include <lathe/tuning/expression.hpp>

namespace lathe {

struct Fill {
    enum class Kind : std::uint8_t { uniform, normal, randint, arange, identity, values, dominant };

    Kind kind = Kind::values;
    /// A kind's two arguments, with the defaults filled in. For `values`, one constant or every element.
    std::vector<expr::Value> numbers;
    TensorSpec spec;
    std::uint64_t seed = 0; ///< 0 for a kind that is not random.

    /// Throws an input Error for a fill that is unknown, or whose values would not fit the type.
    [[nodiscard]] static Fill parse(const std::string& text, const expr::Scope& scope, const TensorSpec& spec,
                                    std::uint64_t seed);

    /// Equal keys mean equal values.
    [[nodiscard]] std::string key() const;
    [[nodiscard]] HostTensor make() const;
};

/// The seed of one tensor. It stays the same when other tensors are added, removed or reordered.
[[nodiscard]] std::uint64_t tensor_seed(std::uint64_t experiment_seed, std::string_view name);

/// The exact value of a number.
[[nodiscard]] Scalar to_scalar(const expr::Value& number);

/// The elements of nested lists, in row-major order.
[[nodiscard]] std::vector<expr::Value> flattened(const expr::Value& value);

/// Numbers as a row of `type`. Throws an input Error for one that does not fit.
[[nodiscard]] HostTensor tensor_of(const std::vector<expr::Value>& numbers, ElementType type);

} // namespace lathe
