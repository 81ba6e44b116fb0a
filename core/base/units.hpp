// Numbers as people read them: three significant digits and a unit, the same in every locale.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace lathe {

/// "0.731", "12.0", "1230", "1.23e-07".
[[nodiscard]] std::string format_number(double value);
/// "4.20 µs", "0.210 ms", "1.50 s".
[[nodiscard]] std::string format_time(double milliseconds);
/// "512 B", "48.0 KiB", "79.2 GiB".
[[nodiscard]] std::string format_bytes(std::uint64_t bytes);
/// format_rate(4.2e12, "B/s") is "4.20 TB/s".
[[nodiscard]] std::string format_rate(double per_second, std::string_view unit);
/// "1,000,003".
[[nodiscard]] std::string format_count(std::uint64_t count);
/// "1 element", "1,024 elements".
[[nodiscard]] std::string format_count(std::uint64_t count, std::string_view noun);

} // namespace lathe
