// A search space: parameters, and the combinations of their values that the restrictions allow.
#pragma once

#include "value.hpp"

#include <map>
#include <optional>
#include <random>
#include <stop_token>

namespace lathe::tuning {

struct Parameter {
    std::string name;
    std::vector<expr::Value> values; ///< Distinct. The first is the default.
};

/// A configuration: for each parameter, the index of its value.
using Point = std::vector<std::uint32_t>;

/// Its sequence is fixed by the standard, so a seed means the same everywhere.
using Random = std::mt19937_64;

struct SpaceDefinition {
    std::vector<Parameter> parameters;
    /// Expressions that must be true. One that has no value somewhere, as after a division by zero, is false there.
    std::vector<std::string> restrictions;
    std::map<std::string, expr::Value> constants;
    std::map<std::string, std::string> formulas; ///< Names for expressions, which may read parameters and each other.
};

struct SpaceSize {
    double cartesian = 0; ///< Before the restrictions.
    double valid = 0;
    bool exact = true; ///< Otherwise `valid` is an estimate.
};

/// "6,768", "about 8.06e+17".
[[nodiscard]] std::string to_string(const SpaceSize& size);

struct SpaceLimits {
    /// Values tried while listing, about a second's work. Past it the space is sampled, and its size estimated.
    std::uint64_t steps = std::uint64_t{1} << 25U;
    std::stop_token stop; ///< A stop has the same effect.
};

/// Parameters that no restriction links are kept apart, so a space costs the sum of its parts and not their product.
/// Unchangeable and cheap to copy. Any number of threads may use one.
class Space {
public:
    /// Throws an input Error for a restriction that is malformed, reads an unknown name or never has a value.
    explicit Space(SpaceDefinition definition, const SpaceLimits& limits = {});
    /// Exactly these points, as in a recording.
    Space(std::vector<Parameter> parameters, std::vector<Point> points);

    [[nodiscard]] const std::vector<Parameter>& parameters() const;
    [[nodiscard]] SpaceSize size() const;
    [[nodiscard]] bool contains(const Point& point) const;

    /// Whether at() works: every part is listed, and there are fewer than 2^53 points.
    [[nodiscard]] bool listed() const;
    /// `index` is below size().valid.
    [[nodiscard]] Point at(std::uint64_t index) const;
    /// Uniform where the space is listed. Nothing when it is empty, or no point could be found.
    [[nodiscard]] std::optional<Point> sample(Random& random) const;
    /// Every parameter's first value or, if the restrictions forbid that, a point that changes few of them.
    [[nodiscard]] std::optional<Point> default_point() const;
    /// The points that differ from `point` in one parameter. A long list of values gives its nearest and some others.
    [[nodiscard]] std::vector<Point> neighbours(const Point& point) const;

private:
    struct State;
    std::shared_ptr<const State> state_;
};

/// Each value's place when the values are put in order: numbers by size, then strings as they are listed.
[[nodiscard]] std::vector<std::uint32_t> value_ranks(const Parameter& parameter);

} // namespace lathe::tuning
