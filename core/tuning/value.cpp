#include "value.hpp"

#include <lathe/base/error.hpp>
#include <lathe/base/units.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lathe::expr {
namespace {

std::string quote(std::string_view text) {
    std::string result = "'";
    for (const char c : text) {
        constexpr std::string_view plain = "\\'\n\r\t";
        constexpr std::string_view escaped = "\\'nrt";
        if (const std::size_t found = plain.find(c); found != std::string_view::npos) {
            result += {'\\', escaped[found]};
        } else {
            result += c;
        }
    }
    return result + "'";
}

} // namespace

void require_list_size(double size) {
    if (size > static_cast<double>(max_list_size)) {
        throw Error(ErrorCategory::input,
                    fmt::format("a list or string may hold at most {}", format_count(max_list_size, "element")));
    }
}

Value::Value(std::string text) {
    require_list_size(static_cast<double>(text.size()));
    held_ = std::make_shared<const std::string>(std::move(text));
}

Value::Value(std::vector<Value> items) {
    List list{std::move(items)};
    for (const Value& item : list.items) {
        list.weight += 1 + item.weight();
        if (item.is_list()) {
            list.depth = std::max(list.depth, std::get<SharedList>(item.held_)->depth + 1);
        }
    }
    require_list_size(static_cast<double>(list.weight));
    if (list.depth > max_depth) {
        throw Error(ErrorCategory::input, fmt::format("lists may nest at most {} deep", max_depth));
    }
    held_ = std::make_shared<const List>(std::move(list));
}

void Value::refuse(std::string_view expected) const {
    constexpr std::size_t heaviest_shown = 32;
    throw Error(ErrorCategory::input,
                fmt::format("expected {}, but got {}", expected,
                            weight() > heaviest_shown ? std::string(kind_name()) : to_string(*this)));
}

bool Value::truth() const {
    if (is_bool()) {
        return std::get<bool>(held_);
    }
    return is_number() ? number() != 0 : weight() != 0;
}

std::int64_t Value::integer() const {
    if (const auto* held = std::get_if<std::int64_t>(&held_)) {
        return *held;
    }
    if (!is_bool()) {
        refuse("an integer");
    }
    return std::get<bool>(held_) ? 1 : 0;
}

std::int64_t Value::whole_number() const {
    if (is_integer()) {
        return integer();
    }
    if (!is_float() || number() != std::trunc(number())) {
        refuse("a whole number");
    }
    if (number() < -0x1p63 || number() >= 0x1p63) {
        refuse("a number that fits a 64-bit integer");
    }
    return static_cast<std::int64_t>(number());
}

double Value::number() const {
    if (const auto* held = std::get_if<double>(&held_)) {
        return *held;
    }
    if (!is_integer()) {
        refuse("a number");
    }
    return static_cast<double>(integer());
}

const std::string& Value::string() const {
    if (!is_string()) {
        refuse("a string");
    }
    return *std::get<SharedString>(held_);
}

const std::vector<Value>& Value::list() const {
    if (!is_list()) {
        refuse("a list");
    }
    return std::get<SharedList>(held_)->items;
}

std::vector<Value> Value::elements() const {
    return is_list() ? list() : std::vector{*this};
}

std::size_t Value::weight() const {
    if (is_list()) {
        return std::get<SharedList>(held_)->weight;
    }
    return is_string() ? std::get<SharedString>(held_)->size() : 0;
}

std::string_view Value::kind_name() const {
    constexpr std::string_view names[]{"None", "a truth value", "an integer", "a float", "a string", "a list"};
    return names[held_.index()];
}

std::string to_string(const Value& value) {
    if (value.is_bool()) {
        return value.truth() ? "True" : "False";
    }
    if (value.is_integer()) {
        return fmt::format("{}", value.integer());
    }
    if (value.is_float()) {
        const std::string text = std::isnan(value.number()) ? "nan" : fmt::format("{}", value.number());
        return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
    }
    if (value.is_string()) {
        return quote(value.string());
    }
    if (value.is_none()) {
        return "None";
    }
    std::string text = "[";
    for (const Value& item : value.list()) {
        text += (text.size() > 1 ? ", " : "") + to_string(item);
    }
    return text + "]";
}

} // namespace lathe::expr
