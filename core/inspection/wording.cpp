#include "wording.hpp"

#include <lathe/base/text.hpp>
#include <lathe/base/units.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <span>

namespace lathe {
namespace {

/// Nothing unless all of the text is numbers with commas between them.
template <typename Number>
std::optional<std::vector<Number>> numbers_in(std::string_view text) {
    std::vector<Number> numbers;
    for (const char* at = text.begin();; ++at) {
        const auto [end, error] = std::from_chars(at, text.end(), numbers.emplace_back());
        if (error != std::errc() || (end != text.end() && *end != ',')) {
            return std::nullopt;
        }
        if (at = end; at == text.end()) {
            return numbers;
        }
    }
}

} // namespace

std::string format_coordinates(std::uint64_t number, const Axes& extent) {
    const std::array at{number % extent[0], number / extent[0] % extent[1], number / extent[0] / extent[1]};
    const std::size_t rank = extent[2] > 1 ? 3 : extent[1] > 1 ? 2 : 1;
    return rank == 1 ? std::to_string(number) : fmt::format("({})", fmt::join(std::span(at).first(rank), ", "));
}

std::string format_thread(const Moment& moment, const LaunchInspection& launch) {
    return fmt::format("thread {} of block {}", format_coordinates(moment.thread, launch.group_size),
                       format_coordinates(moment.group, launch.grid));
}

std::string format_element(const MemoryLayout& memory, std::int64_t element) {
    const auto count = static_cast<std::int64_t>(element_count(memory.shape));
    if (memory.shape.empty() && element == 0 && !memory.is_tensor) {
        return memory.name;
    }
    if (memory.shape.size() < 2 || count == 0 || (memory.is_tensor && (element < 0 || element >= count))) {
        return fmt::format("{}[{}]", memory.name, element);
    }
    const std::int64_t row = count / static_cast<std::int64_t>(memory.shape[0]);
    const std::int64_t within = (element % row + row) % row;
    const char* between = memory.is_tensor ? ", " : "][";
    return fmt::format(
        "{}[{}{}{}]", memory.name, (element - within) / row, between,
        fmt::join(unravel(static_cast<std::size_t>(within), {memory.shape.begin() + 1, memory.shape.end()}), between));
}

std::string_view verb_of(AccessKind kind) {
    constexpr std::array names{"reads", "writes", "atomically updates"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string_view to_string(AccessKind kind) {
    constexpr std::array names{"read", "write", "atomic"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string_view to_string(MemorySpace space) {
    constexpr std::array names{"global", "shared", "constant"};
    return names.at(static_cast<std::size_t>(space));
}

std::string format_per_request(std::uint64_t total, const AccessFigures& figures) {
    return fmt::format("{:.3g}", static_cast<double>(total) / static_cast<double>(figures.requests));
}

std::string format_cost(const AccessFigures& figures) {
    const std::string number = format_per_request(figures.cost, figures);
    const bool one = number == "1";
    return number +
           (figures.space == MemorySpace::shared ? (one ? " pass" : " passes") : (one ? " sector" : " sectors"));
}

std::string format_tally(const LaunchInspection& launch) {
    const auto errors = static_cast<std::size_t>(
        std::count_if(launch.findings.begin(), launch.findings.end(),
                      [](const Finding& finding) { return severity_of(finding.kind) == Severity::error; }));
    return fmt::format("{} and {} in {}", format_count(errors, "error"),
                       format_count(launch.findings.size() - errors, "warning"),
                       format_count(launch.inspected_groups, "block"));
}

std::string format_history(const ElementHistory& history) {
    return fmt::format("{} and {}{}", format_count(history.writes, "write"), format_count(history.reads, "read"),
                       history.complete ? "" : " in the blocks that were inspected");
}

ElementName parse_element(std::string_view text) {
    const std::string packed = without_spaces(text);
    const std::size_t open = std::min(packed.find('['), packed.size());
    std::string indices = packed.substr(open);
    for (std::size_t at = indices.find("]["); at != std::string::npos; at = indices.find("][", at)) {
        indices.replace(at, 2, ",");
    }
    const auto index = indices.empty()          ? std::vector<std::int64_t>{}
                       : indices.ends_with(']') ? numbers_in<std::int64_t>(indices.substr(1, indices.size() - 2))
                                                : std::nullopt;
    if (open == 0 || !index) {
        throw Error(ErrorCategory::input,
                    fmt::format("'{}' is not an element: write it as y[35], y[1, 3] or tile[1][3]", text));
    }
    return {packed.substr(0, open), *index};
}

std::vector<std::uint64_t> parse_coordinates(std::string_view text) {
    const std::string packed = without_spaces(text);
    const bool bracketed = packed.starts_with('(') && packed.ends_with(')');
    const auto numbers = numbers_in<std::uint64_t>(bracketed ? packed.substr(1, packed.size() - 2) : packed);
    if (!numbers || numbers->size() > std::tuple_size_v<Axes>) {
        throw Error(ErrorCategory::input, fmt::format("'{}' is not a number, or coordinates such as 5,2", text));
    }
    return *numbers;
}

} // namespace lathe
