// What an expression gives: None, a truth value, a 64-bit integer, a float, a string or a list.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace lathe::expr {

/// The most that one value may hold: the elements of a list and of the lists in it, and the bytes of strings.
inline constexpr std::size_t max_list_size = std::size_t{1} << 20U;
/// How deeply expressions and lists may nest.
inline constexpr std::size_t max_depth = 100;

/// Unchangeable and cheap to copy. The accessors throw an input Error that names what was expected and what was found.
class Value {
public:
    Value() = default;
    explicit Value(bool truth) : held_(truth) {}
    explicit Value(std::int64_t integer) : held_(integer) {}
    explicit Value(int integer) : held_(std::int64_t{integer}) {}
    explicit Value(double number) : held_(number) {}
    explicit Value(const char* text) : Value(std::string(text)) {}
    explicit Value(std::string text);
    explicit Value(std::vector<Value> items);

    [[nodiscard]] bool is_none() const { return std::holds_alternative<std::monostate>(held_); }
    [[nodiscard]] bool is_bool() const { return std::holds_alternative<bool>(held_); }
    /// As in Python, truth values are integers too.
    [[nodiscard]] bool is_integer() const { return std::holds_alternative<std::int64_t>(held_) || is_bool(); }
    [[nodiscard]] bool is_float() const { return std::holds_alternative<double>(held_); }
    [[nodiscard]] bool is_number() const { return is_integer() || is_float(); }
    [[nodiscard]] bool is_string() const { return std::holds_alternative<SharedString>(held_); }
    [[nodiscard]] bool is_list() const { return std::holds_alternative<SharedList>(held_); }

    [[nodiscard]] bool truth() const;
    [[nodiscard]] std::int64_t integer() const;
    /// Also takes a float with no fraction, such as 1e6 or 8 / 2.
    [[nodiscard]] std::int64_t whole_number() const;
    [[nodiscard]] double number() const;
    [[nodiscard]] const std::string& string() const;
    [[nodiscard]] const std::vector<Value>& list() const;
    /// A list's elements, or any other value as the only one.
    [[nodiscard]] std::vector<Value> elements() const;

    /// What counts towards max_list_size; 0 for a number.
    [[nodiscard]] std::size_t weight() const;
    /// "an integer", "a list".
    [[nodiscard]] std::string_view kind_name() const;

private:
    struct List {
        std::vector<Value> items;
        std::size_t weight = 0;
        std::size_t depth = 1;
    };
    using SharedString = std::shared_ptr<const std::string>;
    using SharedList = std::shared_ptr<const List>;

    [[noreturn]] void refuse(std::string_view expected) const;

    std::variant<std::monostate, bool, std::int64_t, double, SharedString, SharedList> held_;
};

/// Python's ==, so 1 equals 1.0 and True.
[[nodiscard]] bool operator==(const Value& a, const Value& b);

/// An expression that gives the value, spelt as Python's repr() does: 2.0, True, 'text', [1, 2].
[[nodiscard]] std::string to_string(const Value& value);

/// Throws an input Error when a list of `size` elements would pass max_list_size.
void require_list_size(double size);

} // namespace lathe::expr
