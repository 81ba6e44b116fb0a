// The exception that Lathe throws for misuse, bad input and driver failures.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace lathe {

enum class ErrorCategory : std::uint8_t {
    framework, ///< A compute API is missing or has no such hardware.
    device,    ///< A device failed, or cannot do what was asked.
    tensor,    ///< A tensor or buffer was misused.
    program,   ///< A program did not build, or a launch does not fit its kernel.
    plugin,    ///< A module did not load, or a call does not fit its op.
    input,     ///< A user's file or value is wrong.
    storage,   ///< A file could not be written, or a store could not be used.
};

[[nodiscard]] std::string_view to_string(ErrorCategory category);

/// What a driver or library answered.
struct DriverStatus {
    int code = 0;
    std::string name; ///< Such as CL_INVALID_VALUE. An unknown code keeps its number here.
    std::string call; ///< The function that failed.
};

class Error : public std::runtime_error {
public:
    /// `cause` is a sentence that starts in lower case and has no full stop.
    Error(ErrorCategory category, const std::string& cause);
    Error(ErrorCategory category, const std::string& cause, DriverStatus status);

    [[nodiscard]] ErrorCategory category() const { return category_; }
    [[nodiscard]] const std::optional<DriverStatus>& driver_status() const { return status_; }

    /// The same error, with "`context`: " before its message.
    [[nodiscard]] Error within(std::string_view context) const;

private:
    ErrorCategory category_;
    std::optional<DriverStatus> status_;
};

/// The cause for refusing what a later release stored: "`subject` has format 2, and this version of Lathe reads…".
[[nodiscard]] std::string newer_format(std::string_view subject, double found, double known);

} // namespace lathe
