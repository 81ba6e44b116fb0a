#include "group_guess.hpp"

#include "index_ranges.hpp"

#include <bit>
#include <cmath>

namespace lathe::guessing {
namespace {

constexpr std::size_t largest_group = 1024;

std::size_t as_extent(const Words& words) {
    const double value = constant_value(words).value_or(0);
    return value >= 2 && value <= largest_group ? static_cast<std::size_t>(value) : 0;
}

/// The value of a constant that is named like a group's extent, and ends in one of `endings`. 0 without one.
std::size_t named_extent(const KernelText& text, std::initializer_list<std::string_view> endings) {
    for (const auto& [original, words] : text.constants()) {
        const std::string name = lower_case(original);
        const bool fits = name == "ts" || name == "bs" || name == "tpb" ||
                          contains_any(name, {"block", "tile", "group", "thread", "local", "wg"});
        const bool ends = std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
        if (fits && ends && !contains_any(name, {"per_thread", "blocks", "groups"}) && as_extent(words) > 0) {
            return as_extent(words);
        }
    }
    return 0;
}

/// The extents of the first array of a fixed size that the group shares.
std::vector<std::size_t> shared_extents(const Words& body) {
    std::vector<std::size_t> extents;
    for (std::size_t at = 0; at < body.size() && extents.empty(); ++at) {
        if (body.is(at, {"__shared__", "__local", "local", "SHARED"})) {
            for (std::size_t open = body.forward_to(at, {"[", ";", "="}); body[open] == "[";
                 open = body.partner(open) + 1) {
                extents.push_back(as_extent(Words(body.slice(body.inside(open)))));
            }
            std::erase(extents, 0);
        }
    }
    return extents;
}

/// Whether a row of items is folded into a square, as by `threadIdx.x / TILE` and `threadIdx.x % TILE`.
bool folds_items(const KernelText& text, std::size_t side) {
    const Words& body = text.body();
    for (std::size_t at = 0; at < body.size(); ++at) {
        if (body[at] == query_word(Query::local_id, 0) && body[at + 1] == "%" &&
            as_extent(Words(body.slice({at + 2, body.partner(at + 2) + 1}))) == side) {
            return text.asks(Query::group_id, 1);
        }
    }
    return false;
}

std::array<std::size_t, 3> extents_from_text(const KernelText& text, unsigned rank) {
    const std::vector<std::size_t> shared = shared_extents(text.body());
    const std::size_t named = named_extent(text, {""});
    if (rank == 1) {
        // A bare number is often padded, or holds one value for each warp.
        const std::size_t array = shared.size() == 1 && shared[0] > 32 ? std::bit_floor(shared[0]) : 256;
        const std::size_t row = named > 0 ? named : array;
        return {folds_items(text, row) ? row * row : row, 1, 1};
    }
    std::size_t side = rank == 2 ? 16 : 8;
    if (named > 0) {
        side = named;
    } else if (shared.size() >= 2) {
        side = std::bit_floor(std::ranges::min(shared));
    }
    const std::size_t square = named_extent(text, {"dim", "size", "width", "tile"});
    const std::size_t x = named_extent(text, {"x", "_w", "cols"});
    const std::size_t y = named_extent(text, {"y", "_h", "rows", "height"});
    side = square > 0 ? square : side;
    return {x > 0 ? x : side, y > 0 ? y : side, rank == 3 ? 4U : 1U};
}

} // namespace

GroupSize guess_group(const KernelText& text, const KernelInfo& kernel) {
    unsigned rank = 1;
    unsigned local_rank = 1;
    for (unsigned dimension = 1; dimension < 3; ++dimension) {
        const bool local = text.asks(Query::local_id, dimension) || text.asks(Query::global_id, dimension);
        local_rank = local ? dimension + 1 : local_rank;
        rank = local || text.asks(Query::group_id, dimension) ? dimension + 1 : rank;
    }
    GroupSize group;
    group.counts =
        kernel.required_group_size ? kernel.required_group_size->counts : extents_from_text(text, local_rank);
    group.rank = std::max(rank, group[2] > 1 ? 3U : group[1] > 1 ? 2U : 1U);
    if (kernel.required_group_size) {
        return group;
    }
    // A kernel that asks only for its group along a dimension wants one item there.
    const bool only_groups =
        text.asks(Query::group_id, 0) && !text.asks(Query::local_id, 0) && !text.asks(Query::global_id, 0);
    group.counts[0] = only_groups ? 1 : group[0];
    const std::size_t most = kernel.max_group_size > 0 ? std::min(kernel.max_group_size, largest_group) : largest_group;
    while (group.total() > most) {
        *std::max_element(group.counts.rbegin(), group.counts.rend()) /= 2;
    }
    return group;
}

} // namespace lathe::guessing
