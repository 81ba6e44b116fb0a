// Reads one value of an experiment file as the type that its key takes, or says at which line it is something else.
#pragma once

#include "toml_document.hpp"

namespace lathe {

/// A view: the node and the file's name must outlive it. Every reader throws ExperimentError.
class TomlField {
public:
    TomlField(const TomlNode& root, const std::string& file) : node_(&root), file_(&file) {}

    [[nodiscard]] const TomlNode& node() const { return *node_; }
    [[nodiscard]] const std::string& key() const { return node_->key; }
    [[nodiscard]] const KeyPath& path() const { return path_; }
    [[nodiscard]] int line() const { return node_->line; }
    [[nodiscard]] bool is_table() const { return node_->kind == TomlNode::Kind::table; }

    [[noreturn]] void fail(const std::string& cause) const;
    [[noreturn]] void refuse(std::string_view expected) const;

    /// A table's.
    [[nodiscard]] std::vector<TomlField> entries() const;
    /// An array's.
    [[nodiscard]] std::vector<TomlField> elements() const;
    [[nodiscard]] std::optional<TomlField> find(std::string_view key) const;
    /// Refuses a table with any other key. `place` completes "unknown key 'x' ...".
    void allow_keys(const std::vector<std::string>& keys, std::string_view place) const;

    [[nodiscard]] const std::string& string() const;
    /// A string that is not empty and has no control characters.
    [[nodiscard]] Placed<std::string> word() const;
    /// An array of those, or one alone.
    [[nodiscard]] Placed<std::vector<std::string>> words() const;
    [[nodiscard]] bool boolean() const;
    [[nodiscard]] std::int64_t natural_number() const;
    /// An expression, whose syntax is checked. A string in an array is an expression too.
    [[nodiscard]] Formula formula() const;
    /// The same, but a string in an array stands for itself.
    [[nodiscard]] Formula value_list() const;

    template <typename T>
    [[nodiscard]] Placed<T> placed(T value) const {
        return {std::move(value), path_, line()};
    }

private:
    [[nodiscard]] TomlField inner(const TomlNode& node, KeyPath::value_type part) const;
    [[nodiscard]] std::string formula_text(bool quote_elements, bool in_array) const;

    const TomlNode* node_;
    const std::string* file_;
    KeyPath path_;
};

} // namespace lathe
