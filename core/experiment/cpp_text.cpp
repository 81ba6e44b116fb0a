#include "cpp_text.hpp"

#include <lathe/tuning/value.hpp>

#include <fmt/core.h>

#include <cmath>
#include <limits>

namespace lathe::cpp {
namespace {

template <typename Counts>
std::string extent(std::string_view type, const Counts& counts) {
    std::vector<std::string> items;
    for (unsigned dimension = 0; dimension < counts.rank; ++dimension) {
        items.push_back(fmt::format("{}", counts[dimension]));
    }
    return fmt::format("lathe::{}{}", type, braced(items));
}

std::string number_type(ElementType type) {
    if (is_floating(type)) {
        return type == ElementType::f64 ? "double" : "float";
    }
    return fmt::format("std::{}int{}_t", type >= ElementType::u8 ? "u" : "", 8 * size_of(type));
}

std::string scalar(const Scalar& value) {
    if (const auto* natural = std::get_if<std::uint64_t>(&value)) {
        return fmt::format("{}U", *natural);
    }
    return std::holds_alternative<double>(value) ? literal(std::get<double>(value))
                                                 : literal(std::get<std::int64_t>(value));
}

} // namespace

std::string literal(std::string_view text) {
    std::string result = "\"";
    for (const char c : text) {
        const auto code = static_cast<unsigned char>(c);
        if (c == '"' || c == '\\' || (c == '?' && result.ends_with('?'))) {
            result += {'\\', c};
        } else if (code < ' ' || code > '~') {
            result += fmt::format("\\{:03o}", code); // Unlike \x, it never swallows the digits after it.
        } else {
            result += c;
        }
    }
    return result + '"';
}

std::string literal(double number) {
    if (std::isfinite(number)) {
        return to_string(expr::Value(number));
    }
    return std::isnan(number) ? "NAN" : number > 0 ? "INFINITY" : "-INFINITY";
}

std::string literal(std::int64_t number) {
    return number == std::numeric_limits<std::int64_t>::min() ? "INT64_MIN" : fmt::format("{}", number);
}

std::string literal(ElementType type) {
    return fmt::format("lathe::ElementType::{}", to_string(type));
}

std::string literal(const TensorSpec& spec) {
    std::vector<std::string> extents;
    for (const std::size_t count : spec.shape) {
        extents.push_back(fmt::format("{}", count));
    }
    return fmt::format("lathe::TensorSpec{{{}, {}}}", literal(spec.type), braced(extents));
}

std::string literal(const Attributes& attributes) {
    std::vector<std::string> entries;
    for (const auto& [name, value] : attributes) {
        std::string text;
        if (const auto* list = std::get_if<std::vector<std::int64_t>>(&value)) {
            std::vector<std::string> items;
            for (const std::int64_t item : *list) {
                items.push_back(literal(item));
            }
            text = "std::vector<std::int64_t>" + braced(items);
        } else if (const auto* strings = std::get_if<std::vector<std::string>>(&value)) {
            std::vector<std::string> items;
            for (const std::string& item : *strings) {
                items.push_back("std::string" + braced({literal(item)}));
            }
            text = "std::vector<std::string>" + braced(items);
        } else if (const auto* integer = std::get_if<std::int64_t>(&value)) {
            text = "std::int64_t" + braced({literal(*integer)});
        } else {
            text = value.index() == 1 ? literal(std::get<double>(value)) : literal(std::get<std::string>(value));
        }
        entries.push_back(braced({literal(name), text}));
    }
    return "lathe::Attributes" + braced(entries);
}

std::string literal(const Geometry& geometry) {
    const auto* items = std::get_if<Items>(&geometry.extent);
    std::vector<std::string> members{".extent = " + (items != nullptr
                                                         ? extent("Items", *items)
                                                         : extent("Groups", std::get<Groups>(geometry.extent)))};
    if (geometry.group_size) {
        members.push_back(".group_size = " + extent("GroupSize", *geometry.group_size));
    }
    if (geometry.shared_bytes > 0) {
        members.push_back(fmt::format(".shared_bytes = {}", geometry.shared_bytes));
    }
    if (geometry.offset.counts != ItemOffset().counts) {
        members.push_back(".offset = " + extent("ItemOffset", geometry.offset));
    }
    return braced(members);
}

std::string joined(const std::vector<std::string>& items) {
    std::string text;
    for (const std::string& item : items) {
        text += (text.empty() ? "" : ", ") + item;
    }
    return text;
}

std::string braced(const std::vector<std::string>& items) {
    return "{" + joined(items) + "}";
}

std::string numbers(const HostTensor& values) {
    std::vector<std::string> items;
    for (std::size_t index = 0; index < values.size(); ++index) {
        items.push_back(scalar(values.at(index)));
    }
    const std::string type = number_type(values.type());
    return (items.size() == 1 ? type : fmt::format("std::array<{}, {}>", type, items.size())) + braced(items);
}

std::string byte_array(const Bytes& bytes) {
    std::vector<std::string> items;
    for (const std::byte byte : bytes.view()) {
        items.push_back(fmt::format("{:#04x}", std::to_integer<unsigned>(byte)));
    }
    return fmt::format("std::array<std::uint8_t, {}>{}", items.size(), braced(items));
}

} // namespace lathe::cpp
