#include "guard_zones.hpp"

#include "poison.hpp"

#include <lathe/base/units.hpp>

#include <fmt/core.h>

#include <cstring>

namespace lathe {
namespace {

/// Salts 0 and 1 are left for outputs.
constexpr std::size_t first_salt = 2;
constexpr std::size_t salt_count = 30;

/// The indices of a zone's elements that are no longer poison.
struct Damage {
    std::size_t count = 0;
    std::size_t lowest = 0;
    std::size_t highest = 0;
};

Damage find_damage(std::span<const std::byte> zone, const Poison& poison) {
    const std::size_t width = poison.bytes().size();
    // Equal to itself shifted by one element means that every element is the first.
    if (poison.is(zone.data()) && std::memcmp(zone.data(), zone.data() + width, zone.size() - width) == 0) {
        return {};
    }
    Damage damage;
    for (std::size_t index = 0; index < zone.size() / width; ++index) {
        if (!poison.is(zone.data() + index * width)) {
            damage.lowest = damage.count++ == 0 ? index : damage.lowest;
            damage.highest = index;
        }
    }
    return damage;
}

} // namespace

struct GuardZones::Allocation {
    std::string tensor;
    TensorSpec spec;
    Poison poison;
    Buffer whole; ///< A zone, the tensor's bytes, and another zone.
};

std::string to_string(const Overrun& overrun) {
    const bool before = overrun.first < 0;
    return fmt::format("wrote {0} {1} of {2}, {3} {2}[{4}]", format_count(overrun.elements, "element"),
                       before ? "before the start" : "past the end", overrun.tensor,
                       overrun.elements == 1 ? "at"
                       : before              ? "nearest"
                                             : "first",
                       overrun.first);
}

GuardZones::GuardZones() : allocations_(std::make_shared<std::vector<Allocation>>()) {}

SharedTensor GuardZones::make_tensor(const std::string& name, TensorSpec spec) {
    const auto allocate = [name, allocations = allocations_](const Device& device, const TensorSpec& wanted) {
        const std::size_t bytes = wanted.bytes();
        const Poison poison(wanted.type, static_cast<unsigned>(first_salt + allocations->size() % salt_count));
        Buffer whole = device.allocate(bytes + 2 * zone_bytes);
        const Queue queue = device.queue();
        queue.fill(whole, 0, zone_bytes, poison.bytes());
        // The first kernel may come on another queue, which would not wait for these fills.
        queue.fill(whole, zone_bytes + bytes, zone_bytes, poison.bytes()).wait();
        Buffer inside = whole.slice(zone_bytes, bytes);
        allocations->push_back({name, wanted, poison, std::move(whole)});
        return inside;
    };
    SharedTensor tensor(std::move(spec), allocate);
    tensor.set_name(name);
    return tensor;
}

std::vector<Overrun> GuardZones::inspect() const {
    std::vector<Overrun> overruns;
    std::vector<std::byte> zone(zone_bytes);
    for (const Allocation& allocation : *allocations_) {
        const Queue queue = allocation.whole.device().queue();
        const std::size_t size = allocation.spec.size();
        queue.finish();

        queue.read(allocation.whole, zone, 0);
        if (const Damage damage = find_damage(zone, allocation.poison); damage.count > 0) {
            const std::size_t distance = zone_bytes / size_of(allocation.spec.type) - damage.highest;
            overruns.push_back({allocation.tensor, -static_cast<std::int64_t>(distance), damage.count, size});
        }
        queue.read(allocation.whole, zone, zone_bytes + allocation.spec.bytes());
        if (const Damage damage = find_damage(zone, allocation.poison); damage.count > 0) {
            overruns.push_back(
                {allocation.tensor, static_cast<std::int64_t>(size + damage.lowest), damage.count, size});
        }
    }
    return overruns;
}

} // namespace lathe
