#include "run.hpp"

#include <lathe/compute/device_host.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace lathe {

std::string_view to_string(Status status) {
    constexpr std::array names{"correct", "unchecked", "compiled", "wrong",  "compile_error",
                               "crashed", "timeout",   "invalid",  "stopped"};
    return names.at(static_cast<std::size_t>(status));
}

Status parse_status(std::string_view name) {
    for (int index = 0; index <= static_cast<int>(Status::stopped); ++index) {
        if (to_string(static_cast<Status>(index)) == name) {
            return static_cast<Status>(index);
        }
    }
    return Status::invalid;
}

std::string_view label(Status status) {
    constexpr std::array labels{"Correct", "Unchecked", "Compiled", "Wrong",  "Compile error",
                                "Crashed", "Timed out", "Invalid",  "Stopped"};
    return labels.at(static_cast<std::size_t>(status));
}

std::string Run::problem_key() const {
    std::string text;
    if (device) {
        text = fmt::format("{}\n{}\n{}\n{}", on_host(host_of(*device), device->framework), device->name, device->uuid,
                           device->compute_units);
    }
    // Names and order are left out, so that renaming a tensor keeps the baseline.
    std::vector<std::string> specs;
    for (const TensorResult& tensor : tensors) {
        specs.push_back(to_string(tensor.value.spec));
    }
    std::ranges::sort(specs);
    for (const std::string& spec : specs) {
        text += "\n" + spec;
    }
    return content_id(text);
}

int exit_status(const Run& run) {
    if (run.passed() || run.status == Status::compiled) {
        return 0;
    }
    if (run.status == Status::wrong) {
        return 1;
    }
    return run.status == Status::invalid && !run.unavailable ? 2 : 3;
}

} // namespace lathe
