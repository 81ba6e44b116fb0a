#include "toml_field.hpp"

#include <lathe/base/suggestion.hpp>
#include <lathe/tuning/expression.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace lathe {
namespace {

/// "'args'", or "an entry of 'args'".
std::string subject(const KeyPath& path) {
    const auto key = std::find_if(path.rbegin(), path.rend(), [](const auto& part) { return part.index() == 0; });
    return fmt::format("{}'{}'", key == path.rbegin() ? "" : "an entry of ", std::get<std::string>(*key));
}

} // namespace

void TomlField::fail(const std::string& cause) const {
    throw ExperimentError(*file_, line(), cause);
}

void TomlField::refuse(std::string_view expected) const {
    fail(fmt::format("{} must be {}, not {}", subject(path_), expected, node_->kind_name()));
}

TomlField TomlField::inner(const TomlNode& node, KeyPath::value_type part) const {
    TomlField field = *this;
    field.node_ = &node;
    field.path_.push_back(std::move(part));
    return field;
}

std::vector<TomlField> TomlField::entries() const {
    if (!is_table()) {
        refuse("a table");
    }
    std::vector<TomlField> fields;
    for (const TomlNode& child : node_->children) {
        fields.push_back(inner(child, child.key));
    }
    return fields;
}

std::vector<TomlField> TomlField::elements() const {
    if (node_->kind != TomlNode::Kind::array) {
        refuse("an array");
    }
    std::vector<TomlField> fields;
    for (const TomlNode& child : node_->children) {
        fields.push_back(inner(child, fields.size()));
    }
    return fields;
}

std::optional<TomlField> TomlField::find(std::string_view key) const {
    const TomlNode* found = node_->find(key);
    return found != nullptr ? std::optional(inner(*found, found->key)) : std::nullopt;
}

void TomlField::allow_keys(const std::vector<std::string>& keys, std::string_view place) const {
    for (const TomlField& entry : entries()) {
        if (std::ranges::find(keys, entry.key()) == keys.end()) {
            entry.fail(fmt::format("unknown key '{}' {}{}", entry.key(), place, suggestion(entry.key(), keys)));
        }
    }
}

const std::string& TomlField::string() const {
    if (!node_->value.is_string()) {
        refuse("a string");
    }
    return node_->value.string();
}

Placed<std::string> TomlField::word() const {
    if (string().empty()) {
        fail(subject(path_) + " is empty");
    }
    if (std::ranges::any_of(string(), [](unsigned char c) { return c < ' '; })) {
        fail(subject(path_) + " holds a control character; in a path, write '/' between folders");
    }
    return placed(string());
}

Placed<std::vector<std::string>> TomlField::words() const {
    std::vector<std::string> texts;
    for (const TomlField& element : node_->value.is_string() ? std::vector{*this} : elements()) {
        texts.push_back(element.word().value);
    }
    return placed(std::move(texts));
}

bool TomlField::boolean() const {
    if (!node_->value.is_bool()) {
        refuse("true or false");
    }
    return node_->value.truth();
}

std::int64_t TomlField::natural_number() const {
    if (!node_->value.is_integer() || node_->value.is_bool()) {
        refuse("an integer");
    }
    if (node_->value.integer() < 0) {
        fail(subject(path_) + " cannot be negative");
    }
    return node_->value.integer();
}

std::string TomlField::formula_text(bool quote_elements, bool in_array) const {
    std::string text;
    if (node_->kind == TomlNode::Kind::array) {
        for (const TomlField& element : elements()) {
            text += (text.empty() ? "" : ", ") + element.formula_text(quote_elements, true);
        }
        text = "[" + text + "]";
    } else if (node_->kind != TomlNode::Kind::scalar) {
        refuse("a number, an expression or an array of them");
    } else if (node_->value.is_string() && !(quote_elements && in_array)) {
        text = string();
    } else if (node_->value.is_integer() && node_->value.integer() == std::numeric_limits<std::int64_t>::min()) {
        text = "-9223372036854775807 - 1"; // Its digits alone would not fit.
    } else {
        text = to_string(node_->value);
    }
    try {
        static_cast<void>(expr::Expression(text));
    } catch (const Error& error) {
        fail(error.what());
    }
    return text;
}

Formula TomlField::formula() const {
    return placed(formula_text(false, false));
}

Formula TomlField::value_list() const {
    return placed(formula_text(true, false));
}

} // namespace lathe
