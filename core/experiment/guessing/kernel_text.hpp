// Finds a kernel's body, constants and structs in its source. These are hints only: no #if is evaluated.
#pragma once

#include "words.hpp"

#include <lathe/compute/signature.hpp>
#include <lathe/source/source.hpp>

#include <map>

namespace lathe::guessing {

/// In a body, each query of the launch is one word: '$', one of these letters, and the dimension's digit.
enum class Query : char {
    global_id = 'g',
    local_id = 'l',
    group_id = 'b',
    local_size = 's',
    group_count = 'n',
    global_size = 'z',
};

[[nodiscard]] std::string query_word(Query query, unsigned dimension);

struct StructField {
    std::string name;
    std::string type; ///< As an argument names it: "f32", "int4".
    ElementType element = ElementType::f32;
    std::size_t count = 1; ///< Numbers in all.
};

class KernelText {
public:
    /// `defines` replace the source's own.
    KernelText(const Source* source, const KernelInfo& kernel, const std::map<std::string, std::string>& defines);

    /// With macros and constants expanded, and casts to number types left out. Empty when it was not found.
    [[nodiscard]] const Words& body() const { return body_; }
    [[nodiscard]] bool asks(Query query, unsigned dimension) const;
    /// The macros, constants and template parameters that the body uses, each with its expansion.
    [[nodiscard]] const std::map<std::string, Words>& constants() const { return used_; }
    /// The fields of the struct that a parameter is or points to. Empty unless they add up to its size.
    [[nodiscard]] std::vector<StructField> fields_of(const Parameter& parameter) const;

private:
    struct Macro {
        std::optional<std::vector<std::string>> parameters;
        std::vector<std::string> words;
    };

    void read_definitions(const std::vector<Token>& tokens, const Words& words);
    void bind_template(const Words& words, std::size_t name, const std::string& instance);
    void expand(const Words& words, std::vector<std::string>& open, std::vector<std::string>& result) const;
    [[nodiscard]] Words expanded(std::vector<std::string> words) const;

    std::map<std::string, Macro> macros_;
    std::map<std::string, std::vector<std::string>> structs_;
    std::map<std::string, Words> used_;
    Words body_;
    mutable std::size_t budget_ = 1'000'000; ///< Words that expansion may still visit.
};

} // namespace lathe::guessing
