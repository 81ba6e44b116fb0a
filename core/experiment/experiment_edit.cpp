#include "experiment_edit.hpp"

#include "toml_document.hpp"

#include <lathe/source/token.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace lathe {
namespace {

using KeySpan = std::span<const KeyPath::value_type>;

const std::string edited_file = "the experiment";

[[noreturn]] void refuse(const KeyPath& path, std::string_view cause) {
    std::string name;
    for (const auto& part : path) {
        name +=
            part.index() == 0 ? (name.empty() ? "" : ".") + std::get<0>(part) : fmt::format("[{}]", std::get<1>(part));
    }
    throw Error(ErrorCategory::input, fmt::format("cannot set {}: {}", name, cause));
}

std::string dotted(KeySpan keys) {
    std::string text;
    for (const auto& key : keys) {
        text += (text.empty() ? "" : ".") + toml_key(std::get<std::string>(key));
    }
    return text;
}

/// One change to one text.
class Editor {
public:
    explicit Editor(std::string_view text) : text_(text), document_(parse_toml(text, edited_file)) {}

    [[nodiscard]] const TomlNode* find(const KeyPath& path) const { return document_.root.at(path); }

    [[nodiscard]] std::string replaced(std::size_t begin, std::size_t end, std::string_view with) const {
        return fmt::format("{}{}{}", text_.substr(0, begin), with, text_.substr(end));
    }

    /// Puts whole lines at the start of a line or the end of the text, with the file's own line breaks.
    [[nodiscard]] std::string with_lines(std::size_t at, std::string_view lines) const {
        const std::string_view line_break = text_.find("\r\n") != std::string_view::npos ? "\r\n" : "\n";
        std::string added(at > start() && text_[at - 1] != '\n' ? line_break : "");
        for (const char& c : lines) {
            added += c == '\n' ? line_break : std::string_view(&c, 1);
        }
        return replaced(at, at, added);
    }

    [[nodiscard]] std::string with_section(std::size_t at, const std::string& lines) const {
        const std::string_view before = text_.substr(0, at);
        const bool spaced = at == start() || before.ends_with("\n\n") || before.ends_with("\n\r\n");
        return with_lines(at, spaced ? lines : "\n" + lines);
    }

    /// For a path that is absent.
    [[nodiscard]] std::string added(const KeyPath& path, std::string_view value) const {
        // The owner is the innermost table or array that has a place of its own in the text.
        const TomlNode* node = &document_.root;
        const TomlNode* owner = node;
        std::size_t owner_depth = 0;
        std::size_t depth = 0;
        for (std::size_t keys = 0; const TomlNode* next = node->child(path[depth]);) {
            node = next;
            keys += path[depth++].index() == 0 ? 1 : 0;
            if (node->literal || (node->kind == TomlNode::Kind::table && statement_of(*node).header_keys == keys)) {
                owner = node;
                owner_depth = depth;
            }
        }
        if (node->kind == TomlNode::Kind::array && node->literal && depth + 1 == path.size() &&
            path.back() == KeyPath::value_type(node->children.size())) {
            return with_entry(*node, std::string(value));
        }
        const KeySpan missing = KeySpan(path).subspan(depth);
        if (node->kind != TomlNode::Kind::table ||
            std::ranges::any_of(missing, [](const auto& part) { return part.index() != 0; })) {
            refuse(path, "the file has no table or array for it");
        }
        KeySpan keys = KeySpan(path).subspan(owner_depth);
        const bool new_section = owner == &document_.root && keys.size() > 1 &&
                                 (depth == 0 || statement_of(*document_.root.child(path[0])).header_keys > 0);
        keys = keys.subspan(new_section ? 1 : 0);
        const std::string entry =
            std::min(keys.size(), missing.size()) > 1
                ? fmt::format("{} = {{ {} = {} }}", dotted(keys.first(keys.size() - 1)), dotted(keys.last(1)), value)
                : fmt::format("{} = {}", dotted(keys), value);
        if (new_section) {
            return with_section(section_place(std::get<0>(path[0])),
                                fmt::format("[{}]\n{}\n", dotted(KeySpan(path).first(1)), entry));
        }
        if (owner->literal) {
            return with_entry(*owner, entry);
        }
        return with_lines(section_end(owner == &document_.root ? 0 : document_.statement_at(owner->begin) + 1),
                          entry + "\n");
    }

    /// Removes what is at `path`, or one of its parts where they are apart within braces.
    [[nodiscard]] std::string removed(const KeyPath& path) const {
        const TomlNode* node = &document_.root;
        bool in_brackets = false;
        for (const auto& part : path) {
            in_brackets = in_brackets || node->literal;
            node = node->child(part);
        }
        if (in_brackets) {
            for (; !node->literal; node = &node->children[0]) {
            }
            return without_entry(*node);
        }
        std::vector<bool> doomed(document_.statements.size());
        mark_statements(*node, std::ranges::count(path, 0U, &KeyPath::value_type::index), doomed);
        std::string result(text_);
        for (std::size_t index = doomed.size(); index-- > 0;) {
            if (const TomlStatement& statement = document_.statements[index]; doomed[index]) {
                const std::size_t begin =
                    statement.header_keys > 0 ? before_blank_line(statement.begin) : statement.begin;
                result.erase(begin, statement.end - begin);
            }
        }
        return result;
    }

    /// Where a table of a top-level array begins and ends: its braces, or else its lines and the comments above them.
    [[nodiscard]] std::pair<std::size_t, std::size_t> extent(const TomlNode& table) const {
        if (table.literal) {
            return {table.begin, table.end};
        }
        std::vector<bool> own(document_.statements.size());
        mark_statements(table, 1, own);
        const std::size_t first = document_.statement_at(table.begin);
        const auto last = static_cast<std::size_t>(own.rend() - std::find(own.rbegin(), own.rend(), true)) - 1;
        const std::size_t limit = first == 0 ? start() : document_.statements[first - 1].end;
        std::size_t begin = document_.statements[first].begin;
        while (begin > limit + 1) {
            const std::size_t above = std::max(limit, text_.rfind('\n', begin - 2) + 1);
            if (text_[text_.find_first_not_of(" \t", above)] != '#') {
                break;
            }
            begin = above;
        }
        return {begin, document_.statements[last].end};
    }

private:
    [[nodiscard]] std::size_t start() const { return text_.size() - without_byte_order_mark(text_).size(); }

    [[nodiscard]] const TomlStatement& statement_of(const TomlNode& node) const {
        return document_.statements.at(document_.statement_at(node.begin));
    }

    /// The end of the last statement before the first header from statement `first` on.
    [[nodiscard]] std::size_t section_end(std::size_t first) const {
        std::size_t index = first;
        for (; index < document_.statements.size() && document_.statements[index].header_keys == 0; ++index) {
        }
        if (index == 0) {
            return document_.statements.empty() ? text_.size() : start();
        }
        return document_.statements[index - 1].end;
    }

    /// Where a new [name] goes: before the sections that usually follow it.
    [[nodiscard]] std::size_t section_place(std::string_view name) const {
        constexpr std::string_view order[]{"sizes", "params", "tensors", "step", "check", "sweep"};
        for (const TomlNode& section : document_.root.children) {
            if (const auto* rank = std::ranges::find(order, section.key); rank != std::end(order) &&
                                                                          rank > std::ranges::find(order, name) &&
                                                                          statement_of(section).header_keys > 0) {
                return section_end(document_.statement_at(section.begin));
            }
        }
        return text_.size();
    }

    [[nodiscard]] std::size_t before_blank_line(std::size_t at) const {
        const std::string_view before = text_.substr(0, at);
        return at - (before.ends_with("\n\n") ? 1 : before.ends_with("\n\r\n") ? 2 : 0);
    }

    void mark_statements(const TomlNode& node, std::size_t keys, std::vector<bool>& doomed) const {
        if (node.literal || statement_of(node).header_keys == keys) {
            doomed[document_.statement_at(node.begin)] = true;
        }
        for (std::size_t index = 0; !node.literal && index < node.children.size(); ++index) {
            mark_statements(node.children[index], keys + (node.kind == TomlNode::Kind::table ? 1 : 0), doomed);
        }
    }

    static std::size_t last_value_end(const TomlNode& node) {
        std::size_t end = 0;
        for (const TomlNode& child : node.children) {
            end = std::max(end, child.literal ? child.end : last_value_end(child));
        }
        return end;
    }

    /// Adds to the end of { } or [ ].
    [[nodiscard]] std::string with_entry(const TomlNode& brackets, const std::string& entry) const {
        if (!brackets.children.empty()) {
            const std::size_t at = last_value_end(brackets);
            return replaced(at, at, ", " + entry);
        }
        return brackets.kind == TomlNode::Kind::table ? replaced(brackets.begin, brackets.end, "{ " + entry + " }")
                                                      : replaced(brackets.begin + 1, brackets.begin + 1, entry);
    }

    /// Takes a value out of { } or [ ], with its key and one comma.
    [[nodiscard]] std::string without_entry(const TomlNode& value) const {
        const std::size_t before = *std::prev(std::ranges::lower_bound(document_.separators, value.begin));
        const std::size_t after = *std::ranges::lower_bound(document_.separators, value.end);
        const std::string_view lead = text_.substr(before + 1, value.begin - before - 1);
        // Only arrays span lines, and there the lead is no key but may hold another entry's comment.
        if (lead.find('\n') != std::string_view::npos) {
            return replaced(value.begin, text_[after] == ',' ? after + 1 : value.end, "");
        }
        if (text_[after] == ',') {
            return replaced(text_.find_first_not_of(" \t", before + 1), text_.find_first_not_of(" \t", after + 1), "");
        }
        return replaced(text_[before] == ',' ? before : before + 1, value.end, "");
    }

    std::string_view text_;
    TomlDocument document_;
};

std::string verified(std::string text) {
    static_cast<void>(parse_toml(text, edited_file));
    return text;
}

void require_one_value(const KeyPath& path, std::string_view value) {
    const std::string line = fmt::format("v = {}", value);
    try {
        const TomlDocument document = parse_toml(line, edited_file);
        if (document.statements.size() == 1 && document.root.children[0].end == line.find_last_not_of(" \t") + 1) {
            return;
        }
    } catch (const ExperimentError& error) {
        refuse(path, error.diagnostic().message);
    }
    refuse(path, "more than one TOML value was given");
}

} // namespace

std::string set_value(std::string_view text, const KeyPath& path, std::string_view value) {
    require_one_value(path, value);
    const Editor editor(text);
    const TomlNode* node = editor.find(path);
    if (node == nullptr) {
        return verified(editor.added(path, value));
    }
    if (node->literal) {
        return verified(editor.replaced(node->begin, node->end, value));
    }
    if (path.empty() || path.back().index() != 0) {
        refuse(path, "a whole [[table]] cannot be replaced by a value");
    }
    return set_value(remove_value(text, path), path, value);
}

std::string remove_value(std::string_view text, const KeyPath& path) {
    const Editor editor(text);
    if (path.empty() || editor.find(path) == nullptr) {
        return std::string(text);
    }
    std::string result = verified(editor.removed(path));
    return path.back().index() == 0 ? remove_value(result, path) : result;
}

std::string append_table(std::string_view text, std::string_view name, const std::vector<Named<std::string>>& keys) {
    const Editor editor(text);
    const KeyPath path{std::string(name)};
    std::string lines = fmt::format("[[{}]]\n", toml_key(name));
    std::string entries;
    for (const Named<std::string>& key : keys) {
        require_one_value({std::string(name), key.name}, key.value);
        const std::string entry = fmt::format("{} = {}", toml_key(key.name), key.value);
        lines += entry + "\n";
        entries += (entries.empty() ? "" : ", ") + entry;
    }
    const TomlNode* array = editor.find(path);
    if (array != nullptr && array->literal) {
        return set_value(text, {std::string(name), array->children.size()}, "{ " + entries + " }");
    }
    const bool follows = array != nullptr && array->kind == TomlNode::Kind::array;
    return verified(editor.with_section(follows ? editor.extent(array->children.back()).second : text.size(), lines));
}

std::string swap_tables(std::string_view text, std::string_view name, std::size_t index) {
    const Editor editor(text);
    const TomlNode* second = editor.find({std::string(name), index + 1});
    if (second == nullptr) {
        refuse({std::string(name), index + 1}, "there is no such table");
    }
    if (!second->literal && !text.ends_with('\n')) {
        return swap_tables(editor.with_lines(text.size(), ""), name, index);
    }
    const auto [begin, middle] = editor.extent(*editor.find({std::string(name), index}));
    const auto [next, end] = editor.extent(*second);
    return verified(
        editor.replaced(begin, end,
                        fmt::format("{}{}{}", text.substr(next, end - next), text.substr(middle, next - middle),
                                    text.substr(begin, middle - begin))));
}

std::string set_reference_file(std::string_view text, const std::string& tensor, const std::string& file) {
    std::string result(text);
    const Editor editor(text);
    std::vector<Named<std::string>> keys{{"tensor", toml_string(tensor)}, {"file", toml_string(file)}};
    const TomlNode* checks = editor.find({"check"});
    for (std::size_t index = checks != nullptr ? checks->children.size() : 0; index-- > 0;) {
        const TomlNode& check = checks->children[index];
        if (const TomlNode* name = check.find("tensor"); name == nullptr || name->value != expr::Value(tensor)) {
            continue;
        }
        // The tolerances describe the kernel, so they outlive its reference.
        keys.resize(2);
        for (const char* key : {"rtol", "atol"}) {
            if (const TomlNode* tolerance = check.find(key); tolerance != nullptr && tolerance->literal) {
                keys.push_back({key, std::string(text.substr(tolerance->begin, tolerance->end - tolerance->begin))});
            }
        }
        result = remove_value(result, {"check", index});
    }
    return append_table(result, "check", keys);
}

} // namespace lathe
