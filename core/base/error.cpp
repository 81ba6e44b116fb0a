#include "error.hpp"

#include <fmt/core.h>

#include <array>

namespace lathe {

std::string_view to_string(ErrorCategory category) {
    constexpr std::array names{"framework", "device", "tensor", "program", "plugin", "input", "storage"};
    return names.at(static_cast<std::size_t>(category));
}

Error::Error(ErrorCategory category, const std::string& cause) : std::runtime_error(cause), category_(category) {}

Error::Error(ErrorCategory category, const std::string& cause, DriverStatus status)
    : std::runtime_error(fmt::format("{} ({} from {})", cause, status.name, status.call)), category_(category),
      status_(std::move(status)) {}

Error Error::within(std::string_view context) const {
    Error wider(category_, fmt::format("{}: {}", context, what()));
    wider.status_ = status_;
    return wider;
}

std::string newer_format(std::string_view subject, double found, double known) {
    return fmt::format("{} has format {}, and this version of Lathe reads format {}; update Lathe", subject, found,
                       known);
}

} // namespace lathe
