// Parameters that restrictions link together, and the combinations of their values that are allowed.
#pragma once

#include "sieve.hpp"

namespace lathe::tuning {

/// The functions that set a point change only this part's parameters.
class SpacePart {
public:
    /// Splits a space. A parameter that nothing restricts is a part of its own. `restrictions` must outlive the parts.
    [[nodiscard]] static std::vector<SpacePart> split(const Restrictions& restrictions, SpaceLimits limits);

    [[nodiscard]] double count() const { return count_; }
    [[nodiscard]] bool exact() const { return exact_; }
    [[nodiscard]] bool listed() const { return listed_; }

    [[nodiscard]] bool contains(const Point& point) const;
    /// For a listed part.
    void set(std::uint64_t index, Point& point) const;
    // These give false when they find nothing.
    bool set_random(Point& point, Random& random) const;
    bool set_default(Point& point) const;

private:
    /// Takes what it uses from `limits.steps`.
    SpacePart(const Restrictions& restrictions, const std::vector<std::size_t>& which, std::vector<std::size_t> order,
              SpaceLimits& limits);

    /// False when it ran out of steps.
    bool list(std::size_t level, std::uint64_t code, Point& point, Sieve::Scratch& scratch, const SpaceLimits& limits);
    void estimate(Point& point);
    /// Depth first, from the first values or from random ones.
    bool find(std::size_t level, Point& point, Sieve::Scratch& scratch, Random* random) const;

    Sieve sieve_;
    std::vector<std::uint32_t> extents_; ///< By level.
    std::vector<std::uint64_t> codes_;   ///< Ascending; a point's indices are a code's digits.
    double count_ = 0;
    bool exact_ = true;
    bool listed_ = true;
};

} // namespace lathe::tuning
