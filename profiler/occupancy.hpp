// Theoretical occupancy: how many of a kernel's groups one multiprocessor of an NVIDIA GPU holds at once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace lathe {

struct Multiprocessor {
    static constexpr std::size_t warp_size = 32;
    static constexpr std::size_t registers = 65536;
    static constexpr std::size_t max_group_size = 1024;

    int architecture = 0; ///< 90 for sm_90.
    std::size_t warps = 0;
    std::size_t groups = 0;
    std::size_t local_bytes = 0;
};

[[nodiscard]] std::span<const Multiprocessor> known_multiprocessors();
/// By a name such as "sm_90" or "sm_90a". Null for an unknown one.
[[nodiscard]] const Multiprocessor* find_multiprocessor(std::string_view architecture);

struct GroupNeeds {
    std::size_t items = 0;
    std::size_t registers = 0;   ///< For each item.
    std::size_t local_bytes = 0; ///< The kernel's own and the launch's.
};

enum class Resource : std::uint8_t { warps, registers, local_memory, groups };

/// As in JSON: "local_memory".
[[nodiscard]] std::string_view to_string(Resource resource);

struct Occupancy {
    struct Allowance {
        Resource resource;
        std::size_t groups;
    };

    std::size_t groups = 0; ///< 0 when it cannot be launched.
    std::size_t warps = 0;
    double share = 0;                  ///< Of the warps that the multiprocessor holds.
    std::vector<Allowance> allowances; ///< What each resource that the kernel uses would allow by itself.

    /// Those that allow no more than `groups`.
    [[nodiscard]] std::vector<Resource> limits() const;
};

/// `needs.items` is above 0.
[[nodiscard]] Occupancy theoretical_occupancy(const Multiprocessor& processor, const GroupNeeds& needs);

} // namespace lathe
