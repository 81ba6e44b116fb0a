#include "knobs.hpp"

#include <lathe/base/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace lathe {
namespace {

thread_local detail::Planning* current_planning = nullptr;

} // namespace

detail::Planning::Planning(const Knobs& demanded, const Knobs& preferred, const KernelFiles* files)
    : demanded_(demanded), preferred_(preferred), files_(files), outer_(std::exchange(current_planning, this)) {}

detail::Planning::~Planning() {
    current_planning = outer_;
}

std::int64_t detail::Planning::settle(Knob knob) {
    const auto offers = [&](std::int64_t value) { return std::ranges::count(knob.values, value) > 0; };
    const auto demand = demanded_.find(knob.name);
    const auto preference = preferred_.find(knob.name);
    knob.value = demand != demanded_.end()                                      ? demand->second
                 : preference != preferred_.end() && offers(preference->second) ? preference->second
                                                                                : knob.values.front();
    if (!offers(knob.value)) {
        std::ranges::sort(knob.values);
        throw Error(ErrorCategory::input, fmt::format("the knob {} is {}, and for this call it must be one of {}",
                                                      knob.name, knob.value, fmt::join(knob.values, ", ")));
    }
    if (std::ranges::count(offered_, knob.name, &Knob::name) == 0) {
        offered_.push_back(knob);
    }
    return knob.value;
}

std::size_t knob(std::string_view name, std::size_t usual, const std::vector<std::size_t>& others) {
    Knob offer{std::string(name), {static_cast<std::int64_t>(usual)}};
    for (const std::size_t value : others) {
        if (std::ranges::count(offer.values, static_cast<std::int64_t>(value)) == 0) {
            offer.values.push_back(static_cast<std::int64_t>(value));
        }
    }
    return current_planning != nullptr ? static_cast<std::size_t>(current_planning->settle(std::move(offer))) : usual;
}

const KernelFiles* adopted_files() {
    return current_planning != nullptr ? current_planning->files() : nullptr;
}

} // namespace lathe
