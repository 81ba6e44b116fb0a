// Estimates the least and greatest value of a kernel's integer expressions, in terms of its sizes.
// It follows the common idioms and proves nothing: the guard zones catch what it gets wrong.
#pragma once

#include "body_outline.hpp"
#include "polynomial.hpp"

#include <array>
#include <set>

namespace lathe::guessing {

struct Range {
    Polynomial low;
    Polynomial high;
};

/// "#0": the symbol for the number of items along a dimension.
[[nodiscard]] std::string items_symbol(unsigned dimension);
/// "@x": the symbol that every integer in a buffer is below.
[[nodiscard]] std::string data_symbol(const std::string& buffer);

/// What the names outside the body stand for.
struct Surroundings {
    std::map<std::string, Polynomial> scalars; ///< Integer parameters, and fields as "p.n".
    std::set<std::string> integer_buffers;
    std::array<std::size_t, 3> group{1, 1, 1};
};

class IndexRanges {
public:
    /// The arguments must outlive it.
    IndexRanges(const Words& body, const Surroundings& surroundings);

    [[nodiscard]] const BodyOutline& outline() const { return outline_; }
    /// Nothing when it cannot be told.
    [[nodiscard]] std::optional<Range> of(Phrase phrase);
    /// What an assignment such as `p += n` adds in all, over the loops that it is in and `since` is not.
    [[nodiscard]] std::optional<Polynomial> total_added(const Assignment& assignment, std::size_t since);
    [[nodiscard]] std::optional<Polynomial> trips(const Loop& loop);
    /// The items along each dimension that the comparisons seen so far ask for.
    [[nodiscard]] const std::array<std::optional<Polynomial>, 3>& items() const { return items_; }

private:
    std::optional<Range> unguarded(Phrase phrase);
    std::optional<Range> primary(Phrase phrase);
    std::optional<Range> called(const std::string& function, const std::vector<Phrase>& arguments);
    std::optional<Range> variable(const std::string& name, std::size_t at);
    std::optional<Range> counter(const Loop& loop);
    [[nodiscard]] Range query(const std::string& word) const;
    std::optional<Polynomial> bound_of(const UpperLimit& limit);
    void note_items(const Polynomial& high, const Polynomial& bound);

    const Words& body_;
    const Surroundings& surroundings_;
    BodyOutline outline_;
    std::array<std::optional<Polynomial>, 3> items_;
    std::set<std::string> open_guards_;
    std::map<std::pair<std::size_t, std::size_t>, std::optional<Range>> known_;
    std::size_t depth_ = 0;
    std::size_t budget_ = 100'000; ///< Phrases and assignments that may still be visited.
};

/// The value of an expression of numbers alone.
[[nodiscard]] std::optional<double> constant_value(const Words& words);

} // namespace lathe::guessing
