#include "division.hpp"

#include <lathe/authoring/portable_kernels.hpp>

#include <algorithm>
#include <bit>

namespace lathe::nn {

using namespace authoring;

namespace {

constexpr std::size_t least_per_item = 4;
constexpr std::size_t largest_cluster = 16;

bool offers_clusters(const Hardware& hardware) {
    return std::ranges::any_of(hardware.properties, [](const Property& property) {
        return property.name == "CLUSTER_LAUNCH" && property.value == "1";
    });
}

struct Sizes {
    std::size_t group;
    std::size_t per_item;
};

/// On a GPU, a short line gets many lanes, for wide loads, and a long one as many registers as it takes to hold it.
/// An element takes `words` of them.
Sizes usual_sizes(const Hardware& hardware, std::size_t length, std::size_t words, bool may_cluster) {
    const Sizes plain{group_size_for(hardware), 16};
    if (hardware.kind != HardwareKind::gpu || hardware.limits.max_group_size < 1024) {
        return plain;
    }
    constexpr std::size_t spare_words = 32'768; // Half of a compute unit's registers.
    const auto holds = [&](Sizes sizes, std::size_t groups) {
        const std::size_t held = sizes.group * sizes.per_item;
        return sizes.per_item * words <= 64 && held * words <= spare_words && length <= held * groups;
    };
    if (length <= 256) {
        return {128, 8};
    }
    for (const Sizes sizes : {plain, Sizes{256, 32}}) {
        if (holds(sizes, 1)) {
            return sizes;
        }
    }
    // In a cluster, small groups fit a compute unit several at a time, and fill each other's waits.
    const auto larger = !may_cluster ? std::vector<Sizes>{{512, 16}, {512, 32}, {1024, 32}}
                        : words == 1 ? std::vector<Sizes>{{128, 32}, {512, 32}}
                                     : std::vector<Sizes>{{256, 32}, plain};
    const auto found =
        std::ranges::find_if(larger, [&](Sizes sizes) { return holds(sizes, may_cluster ? largest_cluster : 1); });
    return found != larger.end() ? *found : plain;
}

} // namespace

Division::Division(const Backend& backend, ElementType type, const Lines& lines, LineUse use)
    : type_(type), lines_(lines), units_(std::max<std::size_t>(backend.hardware().compute_units, 1)),
      is_fitted_(backend.hardware().kind == HardwareKind::gpu && lines.inner == 1) {
    const Hardware& hardware = backend.hardware();
    const bool is_plain_row = lines.inner == 1 && !use.scattered;
    const bool may_cluster = is_plain_row && offers_clusters(hardware);
    constexpr std::size_t plain_length = 4096; // Only rows are worth more than the usual group.
    const Sizes usual = usual_sizes(hardware, is_plain_row ? lines.length : std::min(lines.length, plain_length),
                                    use.tensors * size_of(type) / 4, may_cluster);
    group_ = group_knob(hardware, usual.group);
    per_item_ = knob("PER_ITEM", usual.per_item, {4, 8, 16, 32});
    if (const std::size_t widest = 16 / size_of(type); is_plain_row && lines.length % widest == 0) {
        pack_ = knob("PACKED", is_fitted_ ? 1 : 0, {0, 1}) != 0 ? widest : 1;
    }
    lanes_ = lanes_for(lines, per_item_, group_);
    if (const std::size_t groups = divide_up(lines.length, piece_length());
        may_cluster && groups > 1 && groups <= largest_cluster) {
        cluster_ = groups;
        lanes_ *= groups;
    }
    pieces_ = std::max<std::size_t>(divide_up(lines.length, piece_length()), 1);
    if (is_fitted_ && is_whole()) {
        // Registers and barriers that a shorter line does not need would only keep other groups out.
        per_item_ = least_per_item * std::max<std::size_t>(divide_up(lines.length, least_per_item * lanes_), 1);
        group_ = std::min(group_, std::max(lanes_, group_size_for(hardware)));
    }
}

Program Division::program(const Backend& backend, const std::string& file) const {
    return real_program(backend, file, type_,
                        {{"GROUP", std::to_string(group_)},
                         {"PER_ITEM", std::to_string(per_item_)},
                         {"PACK", std::to_string(pack_)},
                         {"LANES", std::to_string(is_fitted_ ? lanes_ : 0)},
                         {"CLUSTER", std::to_string(cluster_)}});
}

Buffer Division::line_summaries(const Backend& backend) const {
    return backend.device().allocate(4 * lines_.count() * size_of(type_));
}

Buffer Division::piece_summaries(const Backend& backend) const {
    return backend.device().allocate(4 * lines_.count() * pieces_ * size_of(type_));
}

void Division::launch(const Queue& queue, Kernel& kernel, std::vector<Argument> arguments) const {
    launch(queue, kernel, std::move(arguments), lines_.count());
}

void Division::launch(const Queue& queue, Kernel& kernel, std::vector<Argument> arguments, std::size_t seats) const {
    const std::size_t count = lines_.count(); // An argument only refers to its value.
    arguments.insert(arguments.end(), {count, lines_.length, lines_.inner, lanes_, pieces_});
    if (seats > 0) {
        kernel.launch(queue, {Groups{divide_up(seats, group_lines()) * pieces_ * cluster_}, GroupSize{group_}},
                      arguments);
    }
}

std::size_t Division::seats_for(std::size_t turns) const {
    if (turns == 1) {
        return lines_.count();
    }
    // Groups that take many turns last long, so each compute unit should get as many as the others.
    const std::size_t wave = std::max<std::size_t>(units_ / cluster_, 1);
    const std::size_t most = divide_up(lines_.count(), group_lines());
    return group_lines() * std::min(divide_up(most, turns * wave) * wave, most);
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
