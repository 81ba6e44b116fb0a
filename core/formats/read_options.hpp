// What a tensor file does not say by itself, and how to ask the user for it.
#pragma once

#include <lathe/base/error.hpp>
#include <lathe/compute/shape.hpp>

#include <optional>
#include <string>
#include <vector>

namespace lathe {

/// A format ignores the options that are not its own.
struct ReadOptions {
    /// What a raw file holds, and what a table's numbers are read as. Other tensors are converted to it.
    std::optional<ElementType> type;
    /// What a raw file holds; without it, the file is one row. Other tensors are reshaped to it.
    std::optional<Shape> shape;

    std::size_t offset = 0;  ///< Raw: the bytes before the first element.
    bool big_endian = false; ///< Raw.

    char delimiter = 0;                   ///< Table: one of , ; | tab and space. 0 works it out.
    char decimal = 0;                     ///< Table: '.' or ','. 0 works it out.
    std::optional<std::size_t> skip_rows; ///< Table: exactly this many rows stand above the numbers.
    std::string columns;                  ///< Table: the ones to read, by name or number: "2-4,price".
    std::optional<double> empty;          ///< Table: what an empty cell stands for.

    /// Sets an option as users write it: offset, byte_order (little, big), delimiter (comma, semicolon, tab, space,
    /// bar), decimal (point, comma), skip_rows, columns or empty (a number or nan). Throws an input Error.
    void set(std::string_view key, std::string_view value);
};

/// "2,3", "2x3", "[2, 3]" or "(2, 3)"; "[]" is a scalar's. Throws an input Error.
[[nodiscard]] Shape parse_shape(std::string_view text);

/// A file that can be read in more than one way.
class AmbiguousFile : public Error {
public:
    struct Choice {
        std::string label; ///< For a button: "1,234 is 1.234".
        std::string key;   ///< With `value`, for ReadOptions::set().
        std::string value;
    };

    /// what() is `cause`, followed by the options to choose from.
    AmbiguousFile(const std::string& cause, std::vector<Choice> choices);

    /// The place and the doubt, without the options.
    [[nodiscard]] const std::string& cause() const { return cause_; }
    [[nodiscard]] const std::vector<Choice>& choices() const { return choices_; }

private:
    std::string cause_;
    std::vector<Choice> choices_;
};

} // namespace lathe
