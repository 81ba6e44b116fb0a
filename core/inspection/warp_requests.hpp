// Puts the accesses of a warp's lanes together into the requests that a GPU would make, and prices those.
#pragma once

#include <lathe/compute/access_observer.hpp>

#include <span>

namespace lathe {

struct RequestCost {
    std::uint64_t requests = 0;
    std::uint64_t cost = 0;
    std::uint64_t ideal = 0;
    std::uint32_t worst_ways = 0;

    RequestCost& operator+=(const RequestCost& other);
};

/// The addresses of one request, by lane.
struct Request {
    std::array<std::uint64_t, warp_lanes> addresses;
    std::uint32_t lanes = 0;
};

/// A GPU moves a struct, or a float3, in several requests of this many bytes a lane.
[[nodiscard]] std::uint32_t piece_bytes(std::uint32_t bytes);

/// In sectors of 32 bytes. Each lane takes `bytes`, at most 16.
[[nodiscard]] RequestCost global_cost(const Request& request, std::uint32_t bytes);
/// In passes over 32 banks of 4 bytes. Lanes that take 8 or 16 bytes are served by half or quarter warps.
[[nodiscard]] RequestCost shared_cost(const Request& request, std::uint32_t bytes);

/// The nth time that each lane passes an instruction, since the last flush(), makes one request.
class WarpRequests {
public:
    /// Of one instruction between two flushes. A longer loop is priced by its start.
    static constexpr std::size_t most_requests = 2048;

    /// `use` numbers an instruction together with the memory that it touches, from 0.
    void add(std::size_t use, MemorySpace space, const MemoryAccess& access);
    void flush();
    /// As of the last flush().
    [[nodiscard]] RequestCost cost(std::size_t use) const {
        return use < uses_.size() ? uses_[use].total : RequestCost{};
    }

private:
    struct Use {
        MemorySpace space = MemorySpace::global;
        std::uint32_t bytes = 0;
        std::array<std::uint32_t, warp_lanes> passes{};
        std::vector<Request> requests;
        RequestCost total;
    };

    std::vector<Use> uses_;
    std::vector<std::size_t> open_;
    std::uint32_t warp_ = 0;
};

} // namespace lathe
