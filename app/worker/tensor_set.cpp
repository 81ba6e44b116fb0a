#include "tensor_set.hpp"

#include "placement.hpp"

#include <lathe/base/suggestion.hpp>
#include <lathe/base/units.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

namespace lathe::worker {
namespace {

void require_room(const TensorRecipe& recipe, const Hardware& hardware) {
    const std::size_t limit = hardware.limits.max_allocation_bytes;
    if (limit != 0 && recipe.spec.bytes() + 2 * GuardZones::zone_bytes > limit) {
        throw Error(ErrorCategory::device,
                    fmt::format("{} is {} and needs {}, but {} allocates at most {}", recipe.name,
                                to_string(recipe.spec), format_bytes(recipe.spec.bytes()), hardware.id(),
                                format_bytes(limit)));
    }
}

/// Counts only what is sure to be held at once: each tensor, its initial values, and a device's copy of those.
void require_room_for_all(const std::list<TensorSet::Slot>& slots, const Hardware& host) {
    std::map<const Hardware*, std::size_t> needs;
    for (const TensorSet::Slot& slot : slots) {
        require_room(slot.recipe, host);
        const std::size_t bytes = slot.recipe.spec.bytes();
        const std::size_t initial = slot.recipe.make ? bytes : 0;
        needs[&host] += initial;
        if (!slot.first_device || slot.first_device->is_host()) {
            needs[&host] += bytes;
            continue;
        }
        const Hardware& own = slot.first_device->hardware();
        needs[runs_on_host(own) ? &host : &own] += bytes + initial;
    }
    for (const auto& [hardware, bytes] : needs) {
        if (hardware->memory_bytes != 0 && bytes > hardware->memory_bytes) {
            throw Error(ErrorCategory::device,
                        fmt::format("the tensors need {} with the copies of their initial values, but {} has {}",
                                    format_bytes(bytes), hardware == &host ? "the host" : hardware->id(),
                                    format_bytes(hardware->memory_bytes)));
        }
    }
}

} // namespace

TensorSet::TensorSet(const Stage& stage) : stage_(stage) {
    for (TensorRecipe& recipe : stage.instance().tensors()) {
        add(std::move(recipe));
    }
}

void TensorSet::add(TensorRecipe recipe) {
    SharedTensor tensor = zones_.make_tensor(recipe.name, recipe.spec);
    tensor.set_name(recipe.name);
    slots_.push_back({std::move(recipe), std::move(tensor)});
}

std::vector<std::string> TensorSet::names() const {
    std::vector<std::string> found;
    std::transform(slots_.begin(), slots_.end(), std::back_inserter(found),
                   [](const Slot& slot) { return slot.recipe.name; });
    return found;
}

const TensorSet::Slot& TensorSet::slot(const std::string& name) const {
    const auto found =
        std::find_if(slots_.begin(), slots_.end(), [&](const Slot& slot) { return slot.recipe.name == name; });
    if (found == slots_.end()) {
        throw Error(ErrorCategory::input, fmt::format("there is no tensor '{}'{}", name, suggestion(name, names())));
    }
    return *found;
}

SharedTensor& TensorSet::use(const std::string& name, const Device& device, Access access) {
    auto& used = const_cast<Slot&>(slot(name));
    if (access == Access::read && !used.written && !used.recipe.make) {
        throw Error(ErrorCategory::input,
                    fmt::format("{} is read before anything writes it; give it a fill or a file", name));
    }
    require_room(used.recipe, device.hardware());
    used.first_device = used.first_device.value_or(device);
    used.result = access != Access::read;
    used.written = used.written || used.result;
    return used.tensor;
}

void TensorSet::add_output(const std::string& name, const TensorSpec& spec) {
    const std::vector<std::string> known = names();
    if (std::find(known.begin(), known.end(), name) == known.end()) {
        add({name, spec, {}, {}});
    } else if (slot(name).recipe.spec != spec) {
        throw Error(ErrorCategory::input, fmt::format("the op gives {}, but {} is {}", to_string(spec), name,
                                                      to_string(slot(name).recipe.spec)));
    }
}

void TensorSet::reset(unsigned salt, Reset which) {
    if (!std::exchange(started_, true)) {
        require_room_for_all(slots_, stage_.context().reporter.find("native"));
    }
    for (Slot& slot : slots_) {
        if (slot.written || which == Reset::all || slot.tensor.current_devices().empty()) {
            restore(slot, salt);
        }
    }
}

void TensorSet::restore(Slot& slot, unsigned salt) {
    const Device device = slot.first_device.value_or(Device::host());
    const Queue queue = device.queue();
    if (!slot.recipe.make) {
        Poison(slot.recipe.spec.type, salt).fill(queue, slot.tensor.write_only(device).buffer());
        return;
    }
    if (slot.initial == nullptr) {
        slot.initial = &stage_.context().warm.initial.get(slot.recipe.key, [&] {
            return InitialTensor{NamedTensor(slot.recipe.make()), {}};
        });
    }
    const std::span<const std::byte> values = slot.initial->host.values.bytes().view();
    const TensorGuard guard = slot.tensor.write_only(device);
    if (device.is_host()) {
        queue.write(guard.buffer(), values);
        return;
    }
    auto pristine = slot.initial->pristine.find(device.id());
    if (pristine == slot.initial->pristine.end()) {
        Buffer buffer = device.allocate(values.size());
        queue.write(buffer, values);
        pristine = slot.initial->pristine.emplace(device.id(), std::move(buffer)).first;
    }
    queue.copy(pristine->second, guard.buffer());
}

const NamedTensor& TensorSet::initial_values(const std::string& name) const {
    const InitialTensor* initial = slot(name).initial;
    if (initial == nullptr) {
        throw Error(ErrorCategory::input, fmt::format("{} has no initial values: it has no fill and no file", name));
    }
    return initial->host;
}

} // namespace lathe::worker
