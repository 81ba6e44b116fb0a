#include "toml_document.hpp"

#include <lathe/base/text.hpp>
#include <lathe/base/units.hpp>
#include <lathe/source/token.hpp>

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>

namespace lathe {
namespace {

std::size_t first_offset(std::string_view text) {
    return text.size() - without_byte_order_mark(text).size();
}

/// The offset past the string that starts at `at`.
std::size_t skip_string(std::string_view text, std::size_t at) {
    const char quote = text[at];
    const std::string closer(text.substr(at, 3) == std::string(3, quote) ? 3 : 1, quote);
    for (at += closer.size(); at < text.size(); at += quote == '"' && text[at] == '\\' ? 2 : 1) {
        if (text.substr(at).starts_with(closer)) {
            // A long string may end in one or two quotes of its own.
            return closer.size() == 1 ? at + 1 : std::min(text.size(), text.find_first_not_of(quote, at));
        }
        if (closer.size() == 1 && text[at] == '\n') {
            return at;
        }
    }
    return text.size();
}

/// Finds the statements and separators. It runs before toml++, which recurses once for each part of a dotted key
/// and so needs the depth limited first.
void scan(std::string_view text, const std::string& file, TomlDocument& document) {
    std::size_t depth = 0;
    std::size_t dots = 0;
    std::size_t line_begin = first_offset(text);
    bool in_statement = false;
    for (std::size_t at = line_begin; at < text.size();) {
        const char c = text[at];
        if (!in_statement && std::string_view(" \t\r\n#").find(c) == std::string_view::npos) {
            document.statements.push_back({line_begin, text.size(), c == '[' ? 1U : 0U});
            in_statement = true;
        }
        if (c == '"' || c == '\'' || c == '#') {
            at = c == '#' ? std::min(text.size(), text.find('\n', at)) : skip_string(text, at);
            continue;
        }
        if (c == '.') {
            ++dots;
            document.statements.back().header_keys += document.statements.back().header_keys > 0 ? 1 : 0;
        } else if (std::string_view("[]{},").find(c) != std::string_view::npos) {
            document.separators.push_back(at);
            depth += c == '[' || c == '{' ? 1 : 0;
            depth -= (c == ']' || c == '}') && depth > 0 ? 1 : 0;
            dots = 0;
        } else if (c == '\n' && depth == 0) {
            if (in_statement) {
                document.statements.back().end = at + 1;
            }
            in_statement = false;
            line_begin = at + 1;
            dots = 0;
        }
        if (std::max(depth, dots) > max_toml_depth) {
            throw ExperimentError(file, 1 + static_cast<int>(std::ranges::count(text.substr(0, at), '\n')),
                                  fmt::format("keys and values may nest at most {} deep", max_toml_depth));
        }
        ++at;
    }
}

/// Turns toml++'s lines and columns, which count characters, into bytes.
class Offsets {
public:
    explicit Offsets(std::string_view text) : lines_{0} {
        for (std::size_t at = first_offset(text); at < text.size(); ++at) {
            if (starts_character(text[at])) {
                characters_.push_back(at);
            }
            if (text[at] == '\n') {
                lines_.push_back(characters_.size());
            }
        }
        characters_.push_back(text.size());
    }

    std::size_t operator()(const toml::source_position& position) const {
        const std::size_t line = std::clamp<std::size_t>(position.line, 1, lines_.size());
        return characters_[std::min(lines_[line - 1] + std::max(position.column, 1U) - 1, characters_.size() - 1)];
    }

private:
    std::vector<std::size_t> lines_;
    std::vector<std::size_t> characters_;
};

TomlNode convert(const toml::node& source, const Offsets& offset) {
    TomlNode node{.kind = TomlNode::Kind::scalar,
                  .literal = true,
                  .begin = offset(source.source().begin),
                  .end = offset(source.source().end),
                  .line = static_cast<int>(source.source().begin.line)};
    if (const toml::table* table = source.as_table()) {
        node.kind = TomlNode::Kind::table;
        node.literal = table->is_inline();
        for (const auto& [key, value] : *table) {
            node.children.push_back(convert(value, offset));
            node.children.back().key = key.str();
        }
        std::ranges::sort(node.children, {}, &TomlNode::begin);
    } else if (const toml::array* array = source.as_array()) {
        node.kind = TomlNode::Kind::array;
        for (const toml::node& element : *array) {
            node.children.push_back(convert(element, offset));
        }
        node.literal = node.children.empty() || node.children[0].literal;
    } else if (source.is_string()) {
        node.value = expr::Value(source.as_string()->get());
    } else if (source.is_integer()) {
        node.value = expr::Value(source.as_integer()->get());
    } else if (source.is_floating_point()) {
        node.value = expr::Value(source.as_floating_point()->get());
    } else if (source.is_boolean()) {
        node.value = expr::Value(source.as_boolean()->get());
    } else {
        node.kind = TomlNode::Kind::date;
    }
    return node;
}

} // namespace

const TomlNode* TomlNode::find(std::string_view name) const {
    const auto found = std::ranges::find(children, name, &TomlNode::key);
    return kind != Kind::table || found == children.end() ? nullptr : &*found;
}

const TomlNode* TomlNode::child(const KeyPath::value_type& part) const {
    if (const auto* index = std::get_if<std::size_t>(&part)) {
        return kind == Kind::array && *index < children.size() ? &children[*index] : nullptr;
    }
    return find(std::get<std::string>(part));
}

const TomlNode* TomlNode::at(const KeyPath& path) const {
    const TomlNode* node = this;
    for (auto part = path.begin(); node != nullptr && part != path.end(); ++part) {
        node = node->child(*part);
    }
    return node;
}

std::string_view TomlNode::kind_name() const {
    if (kind == Kind::scalar) {
        return value.kind_name();
    }
    return kind == Kind::date ? "a date or time" : kind == Kind::array ? "an array" : "a table";
}

std::size_t TomlDocument::statement_at(std::size_t offset) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(statements, offset, {}, &TomlStatement::begin) -
                                    statements.begin() - 1);
}

TomlDocument parse_toml(std::string_view text, const std::string& file) {
    if (text.size() > max_experiment_bytes) {
        throw ExperimentError(file, 1,
                              fmt::format("the file has {}, and an experiment may have at most {}",
                                          format_bytes(text.size()), format_bytes(max_experiment_bytes)));
    }
    TomlDocument document;
    scan(text, file, document);
    try {
        document.root = convert(toml::parse(text), Offsets(text));
    } catch (const toml::parse_error& error) {
        std::string_view cause = error.description();
        constexpr std::string_view preamble = "Error ";
        cause.remove_prefix(cause.starts_with(preamble) ? preamble.size() : 0);
        throw ExperimentError(file, std::max(1, static_cast<int>(error.source().begin.line)),
                              fmt::format("this is not valid TOML: {}", cause));
    }
    return document;
}

} // namespace lathe
