#include "warp_requests.hpp"

#include <algorithm>
#include <bit>

namespace lathe {
namespace {

using Units = std::array<std::uint64_t, warp_lanes>;

/// The distinct values of address / unit among some lanes, and how many there are.
std::pair<Units, std::size_t> distinct(const Request& request, std::uint32_t lanes, std::uint32_t unit) {
    Units units{};
    auto* end = units.begin();
    for (; lanes != 0; lanes &= lanes - 1) {
        *end++ = request.addresses[std::countr_zero(lanes)] >> std::countr_zero(unit);
    }
    if (!std::is_sorted(units.begin(), end)) {
        std::sort(units.begin(), end);
    }
    const auto count = static_cast<std::size_t>(std::unique(units.begin(), end) - units.begin());
    return {units, count};
}

} // namespace

RequestCost& RequestCost::operator+=(const RequestCost& other) {
    requests += other.requests;
    cost += other.cost;
    ideal += other.ideal;
    worst_ways = std::max(worst_ways, other.worst_ways);
    return *this;
}

RequestCost global_cost(const Request& request, std::uint32_t bytes) {
    constexpr std::uint32_t sector = 32;
    const std::size_t needed = distinct(request, request.lanes, bytes).second * bytes;
    return {1, distinct(request, request.lanes, sector).second, (needed + sector - 1) / sector};
}

RequestCost shared_cost(const Request& request, std::uint32_t bytes) {
    // A lane's words lie in neighbouring banks, so banks as wide as its access conflict in just the same way.
    const std::uint32_t width = std::max(bytes, 4U);
    const std::uint32_t banks = warp_lanes * 4 / width;
    RequestCost total{.requests = 1};
    for (std::uint32_t first = 0; first < warp_lanes; first += banks) {
        const auto [units, count] = distinct(request, request.lanes & (~0U >> (warp_lanes - banks) << first), width);
        std::array<std::uint32_t, warp_lanes> asked{};
        for (std::size_t index = 0; index < count; ++index) {
            ++asked[units[index] % banks];
        }
        const std::uint32_t ways = *std::max_element(asked.begin(), asked.end());
        total += {0, ways, ways > 0 ? 1U : 0U, ways};
    }
    return total;
}

std::uint32_t piece_bytes(std::uint32_t bytes) {
    return std::min(bytes & -bytes, 16U);
}

void WarpRequests::add(std::size_t use, MemorySpace space, const MemoryAccess& access) {
    if (const std::uint32_t warp = access.thread / warp_lanes; warp != warp_) {
        flush();
        warp_ = warp;
    }
    if (use >= uses_.size()) {
        uses_.resize(use + 1);
    }
    Use& own = uses_[use];
    const std::uint32_t lane = access.thread % warp_lanes;
    const std::size_t pass = own.passes[lane]++;
    if (pass >= most_requests) {
        return;
    }
    if (own.requests.empty()) {
        open_.push_back(use);
        own.space = space;
        own.bytes = access.bytes;
    }
    if (pass == own.requests.size()) {
        own.requests.emplace_back();
    }
    own.requests[pass].addresses[lane] = access.address;
    own.requests[pass].lanes |= 1U << lane;
}

void WarpRequests::flush() {
    for (const std::size_t use : open_) {
        Use& own = uses_[use];
        const std::uint32_t piece = piece_bytes(own.bytes);
        for (Request& request : own.requests) {
            for (std::uint32_t done = 0; done < own.bytes; done += piece) {
                own.total +=
                    own.space == MemorySpace::shared ? shared_cost(request, piece) : global_cost(request, piece);
                std::for_each(request.addresses.begin(), request.addresses.end(),
                              [&](std::uint64_t& address) { address += piece; });
            }
        }
        own.requests.clear();
        own.passes = {};
    }
    open_.clear();
}

} // namespace lathe
