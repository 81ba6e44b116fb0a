#include "division.hpp"

#include <lathe/authoring/portable_kernels.hpp>

#include <algorithm>
#include <bit>

namespace lathe::nn {

using namespace authoring;

Division::Division(const Backend& backend, ElementType type, const Lines& lines, bool use_packs)
    : type_(type), lines_(lines), group_(group_knob(backend.hardware())),
      // On a GPU, more lanes to a short line make for wider loads.
      per_item_(knob("PER_ITEM", lines.length <= 128 && backend.hardware().kind == HardwareKind::gpu ? 4 : 16,
                     {4, 8, 16, 32})) {
    if (const std::size_t widest = 16 / size_of(type); use_packs && lines.inner == 1 && lines.length % widest == 0) {
        pack_ = knob("PACKED", 0, {1}) != 0 ? widest : 1;
    }
    // Along an inner axis, neighbours in memory are on different lines, so a group must take many lines.
    const std::size_t least_lines = std::min({std::bit_ceil(lines.inner), std::size_t{32}, group_});
    lanes_ = std::min(std::bit_ceil(divide_up(lines.length, per_item_)), group_ / least_lines);
    pieces_ = std::max<std::size_t>(divide_up(lines.length, piece_length()), 1);
}

Program Division::program(const Backend& backend, const std::string& file) const {
    return real_program(
        backend, file, type_,
        {{"GROUP", std::to_string(group_)}, {"PER_ITEM", std::to_string(per_item_)}, {"PACK", std::to_string(pack_)}});
}

Buffer Division::line_summaries(const Backend& backend) const {
    return backend.device().allocate(4 * lines_.count() * size_of(type_));
}

Buffer Division::piece_summaries(const Backend& backend) const {
    return backend.device().allocate(4 * lines_.count() * pieces_ * size_of(type_));
}

void Division::launch(const Queue& queue, Kernel& kernel, std::vector<Argument> arguments) const {
    const std::size_t count = lines_.count();
    arguments.insert(arguments.end(), {count, lines_.length, lines_.inner, lanes_, pieces_});
    if (count > 0) {
        kernel.launch(queue, {Groups{divide_up(count, group_ / lanes_) * pieces_}, GroupSize{group_}}, arguments);
    }
}

void Division::launch_combining(const Queue& queue, Kernel& kernel, std::vector<Argument> arguments) const {
    const std::size_t count = lines_.count();
    const std::size_t lanes = std::min(std::bit_ceil(divide_up(pieces_, 4)), group_);
    arguments.insert(arguments.end(), {count, lanes, pieces_});
    if (count > 0) {
        kernel.launch(queue, {Items{count * lanes}, GroupSize{group_}}, arguments);
    }
}

} // namespace lathe::nn
