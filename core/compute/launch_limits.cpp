#include "launch_limits.hpp"

#include <lathe/base/units.hpp>

#include <fmt/core.h>

namespace lathe::detail {
namespace {

constexpr std::size_t most_items = std::size_t{1} << 48U;
constexpr std::string_view axes = "xyz";

[[noreturn]] void refuse_launch(const KernelInfo& kernel, const std::string& why) {
    throw Error(ErrorCategory::program, fmt::format("{} cannot be launched: {}", kernel.name, why));
}

void check_group(const Hardware& hardware, const KernelInfo& kernel, const GroupSize& group) {
    const Limits& limits = hardware.limits;
    const auto shown = [&] { return format_extent(group.counts, group.rank); };
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::size_t limit = limits.max_group_extent.at(axis) != 0 ? limits.max_group_extent.at(axis) : 1U << 20U;
        if (group[axis] == 0 || group[axis] > limit) {
            refuse_launch(kernel,
                          fmt::format("a group of {} is outside the limit of {}, 1 to {} items in {} (max_group_size)",
                                      shown(), hardware.id(), limit, axes[axis]));
        }
    }
    if (limits.max_group_size != 0 && group.total() > limits.max_group_size) {
        refuse_launch(kernel, fmt::format("a group of {} has more items than the {} that {} allows (max_group_size)",
                                          shown(), limits.max_group_size, hardware.id()));
    }
    if (const auto& required = kernel.required_group_size; required && required->counts != group.counts) {
        refuse_launch(kernel,
                      fmt::format("it requires groups of {}, not {}", format_extent(required->counts, 3), shown()));
    }
    if (kernel.max_group_size != 0 && group.total() > kernel.max_group_size) {
        refuse_launch(kernel,
                      fmt::format("a group of {} has more items than the {} that its registers or launch bounds allow",
                                  shown(), kernel.max_group_size));
    }
}

} // namespace

driver::Launch plan_launch(const Hardware& hardware, const KernelInfo& kernel, const Geometry& geometry,
                           std::size_t local_bytes) {
    const Limits& limits = hardware.limits;
    const std::optional<GroupSize>& group = geometry.group_size ? geometry.group_size : kernel.required_group_size;
    const bool in_groups = std::holds_alternative<Groups>(geometry.extent);
    driver::Launch launch{.offset = geometry.offset.counts, .shared_bytes = geometry.shared_bytes};
    std::visit(
        [&](const auto& extent) {
            launch.items = extent.counts;
            launch.rank = extent.rank;
        },
        geometry.extent);

    if (group) {
        check_group(hardware, kernel, *group);
        launch.group_size = group->counts;
        launch.rank = std::max(launch.rank, (*group)[2] > 1 ? 3U : (*group)[1] > 1 ? 2U : 1U);
    } else if (in_groups) {
        refuse_launch(kernel, "a number of groups needs a group size");
    }
    std::size_t total = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        std::size_t& items = launch.items[axis];
        if (group && items <= most_items) {
            const std::size_t size = (*group)[axis];
            const std::size_t groups = in_groups ? items : (items + size - 1) / size;
            if (limits.max_groups[axis] != 0 && groups > limits.max_groups[axis]) {
                refuse_launch(kernel, fmt::format("{} groups in {} are more than the {} that {} allows (max_groups)",
                                                  groups, axes[axis], limits.max_groups[axis], hardware.id()));
            }
            items = __builtin_mul_overflow(groups, size, &items) ? most_items + 1 : items;
        }
        if (__builtin_mul_overflow(total, items, &total) || total > most_items) {
            refuse_launch(kernel, "it has more than 2^48 items");
        }
    }

    const std::size_t local =
        kernel.local_bytes.value_or(0) + local_bytes + std::min(geometry.shared_bytes, most_items);
    if (limits.local_memory_bytes != 0 && local > limits.local_memory_bytes) {
        refuse_launch(kernel, fmt::format("a group needs {} of local memory, and {} has {} (local_memory)",
                                          format_bytes(local), hardware.id(), format_bytes(limits.local_memory_bytes)));
    }
    return launch;
}

} // namespace lathe::detail
