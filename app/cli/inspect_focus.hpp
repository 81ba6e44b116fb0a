// What lathe inspect tells of one block, warp, thread or element.
#pragma once

#include "json_output.hpp"

#include <lathe/inspection/inspection.hpp>

namespace lathe::cli {

/// As typed. Each is empty when it is not given.
struct FocusOptions {
    std::string launch;
    std::string block;
    std::string warp;
    std::string thread;
    std::string who;
};

/// "kernel.cu:12".
[[nodiscard]] std::string short_place(const Place& place);

// Each throws an input Error for what is malformed, or is not in the launch.
[[nodiscard]] InspectionFocus focus_of(const FocusOptions& options);
void require_focus(const FocusOptions& options, const std::vector<LaunchInspection>& launches);
void print_focus(const FocusOptions& options, const LaunchInspection& launch);
void add_focus(const FocusOptions& options, const LaunchInspection& launch, Json& object);

} // namespace lathe::cli
