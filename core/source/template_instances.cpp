#include "template_instances.hpp"

#include "variable.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lathe {
namespace {

using Text = std::optional<std::string>;

/// A place where a template is named with arguments, called or launched.
struct Use {
    std::vector<TokenRange> given;
    std::vector<TokenRange> passed;
};

class Instantiator {
public:
    Instantiator(const std::vector<Token>& tokens, const std::vector<Declaration>& declarations)
        : tokens_(tokens), declarations_(declarations) {}

    TemplateInstances run(const Declaration& kernel) {
        constexpr std::size_t most = 8;
        const std::vector<TokenRange> parameters = template_parameters(kernel);
        const auto named = [&](const std::vector<std::string>& arguments) {
            return fmt::format("{}{}<{}>", kernel.scope, kernel.name, fmt::join(arguments, ", "));
        };
        std::vector<Use> uses = uses_of(kernel);
        uses.resize(std::max<std::size_t>(uses.size(), 1));
        std::vector<std::string> known;
        std::vector<std::string> guessed;
        for (const Use& use : uses) {
            std::vector<std::string> arguments;
            std::vector<std::string>* list = &known;
            for (std::size_t index = 0; index < parameters.size(); ++index) {
                const Text text = argument(kernel, index, use);
                if (!text && index >= use.given.size() && default_of(parameters[index])) {
                    break;
                }
                list = text ? list : &guessed;
                arguments.push_back(text ? *text : guess(kernel, parameters[index]));
            }
            if (list->size() < most && std::count(list->begin(), list->end(), named(arguments)) == 0) {
                list->push_back(named(arguments));
            }
        }
        std::vector<std::string> names(parameters.size());
        std::transform(parameters.begin(), parameters.end(), names.begin(),
                       [&](TokenRange parameter) { return parameter_name(tokens_, parameter); });
        return {known.empty() ? guessed : known, named(names), known.empty()};
    }

private:
    [[nodiscard]] bool is(std::size_t index, std::string_view text) const {
        return index < tokens_.size() && tokens_[index].is(text);
    }

    [[nodiscard]] std::vector<TokenRange> template_parameters(const Declaration& function) const {
        return function.is_template() ? split_list(tokens_, function.begin + 1) : std::vector<TokenRange>{};
    }

    [[nodiscard]] std::optional<TokenRange> default_of(TokenRange parameter) const {
        for (std::size_t index = parameter.first; index < parameter.second; ++index) {
            if (is(index, "=")) {
                return TokenRange{index + 1, parameter.second};
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] const Declaration* around(std::size_t index) const {
        const auto found = std::partition_point(declarations_.begin(), declarations_.end(),
                                                [&](const Declaration& d) { return d.end <= index; });
        return found != declarations_.end() && found->begin <= index ? &*found : nullptr;
    }

    [[nodiscard]] std::vector<Use> uses_of(const Declaration& function) const {
        std::vector<Use> uses;
        for (std::size_t index = 0; index < tokens_.size(); ++index) {
            if (!is(index, function.name) || (index >= function.begin && index < function.end)) {
                continue;
            }
            Use use;
            std::size_t at = index + 1;
            if (is(at, "<")) {
                use.given = split_list(tokens_, at, &at);
                ++at;
            }
            if (is(at, "<<<")) {
                while (at < tokens_.size() && !is(at, ";") && !(is(at, "(") && is(at - 1, ">") && is(at - 3, ">"))) {
                    ++at;
                }
            }
            const Declaration* outer = around(index);
            if (is(at, "(") && outer != nullptr && outer->parameters != at) {
                use.passed = split_list(tokens_, at);
            }
            if (!use.given.empty() || !use.passed.empty()) {
                uses.push_back(std::move(use));
            }
        }
        return uses;
    }

    /// What a use says, outright or by deduction, for a template's parameter.
    Text argument(const Declaration& function, std::size_t position, const Use& use) {
        if (position < use.given.size()) {
            return spelled(use.given[position]);
        }
        const std::string name = parameter_name(tokens_, template_parameters(function)[position]);
        const std::vector<TokenRange> parameters = split_list(tokens_, *function.parameters);
        for (std::size_t index = 0; index < std::min(parameters.size(), use.passed.size()); ++index) {
            const auto wanted = leading_type(tokens_, parameters[index]);
            if (!wanted || wanted->base.second != wanted->base.first + 1 || !is(wanted->base.first, name)) {
                continue;
            }
            const int pointers = wanted->pointers + (is(parameters[index].second - 1, "]") ? 1 : 0);
            const Text type = type_of(use.passed[index]);
            if (type && type->ends_with(std::string(pointers, '*'))) {
                return type->substr(0, type->size() - pointers);
            }
        }
        return std::nullopt;
    }

    /// The type of a literal, a cast, a temporary, or a variable with or without an offset.
    Text type_of(TokenRange expression) {
        const auto [first, last] = expression;
        const std::string_view word = first < last ? tokens_[first].text : "";
        if (last == first + 1 && tokens_[first].kind == TokenKind::number) {
            const bool real = word.find('.') != std::string_view::npos;
            const bool plain = word.find_first_not_of("0123456789") == std::string_view::npos;
            return real ? Text(word.ends_with('f') ? "float" : "double") : plain ? Text("int") : std::nullopt;
        }
        if (word == "(" || (word.ends_with("_cast") && is(first + 1, "<"))) {
            const bool cast = word != "(" || matching_bracket(tokens_, first) + 1 < last;
            return cast ? spelled(leading_type(tokens_, {first + (word == "(" ? 1 : 2), last})) : std::nullopt;
        }
        if (last == first + 1 || is(first + 1, "+")) {
            const auto variable = variable_named(first);
            if (variable && is(variable->type.base.first, "auto")) {
                return spend() ? type_of(variable->value) : std::nullopt;
            }
            return variable ? spelled(variable->type) : std::nullopt;
        }
        const auto type = leading_type(tokens_, expression);
        const bool temporary = type && type->base.second + 2 == last && !is(type->base.second, "[");
        return temporary ? spelled(type) : std::nullopt;
    }

    /// The nearest declaration of the name at `use`: in its own function, or else outside any.
    [[nodiscard]] std::optional<Variable> variable_named(std::size_t use) const {
        const Declaration* own = around(use);
        for (std::size_t index = use; index-- > 0;) {
            const Declaration* outer = is(index, tokens_[use].text) ? around(index) : nullptr;
            if (outer == nullptr || (outer != own && (outer->body || outer->parameters))) {
                continue;
            }
            if (auto variable = variable_at(tokens_, outer->head, index)) {
                return variable;
            }
        }
        return std::nullopt;
    }

    Text spelled(const std::optional<PlainType>& type) {
        const Text base = type ? spelled(type->base) : std::nullopt;
        return base ? Text(*base + std::string(type->pointers, '*')) : std::nullopt;
    }

    /// An argument with the host's own names put in, as they go when the host code does.
    Text spelled(TokenRange range) {
        std::string text;
        for (std::size_t index = range.first; index < range.second; ++index) {
            const Token& token = tokens_[index];
            const bool own_name = token.kind == TokenKind::identifier && !is_type_word(token.text) &&
                                  !is(index - 1, "::") && !is(index - 1, ".");
            const Text part = own_name ? meaning(index) : Text(token.text);
            if (!part) {
                return std::nullopt;
            }
            const bool apart = index > range.first && tokens_[index - 1].text.end() != token.text.begin();
            text += (apart ? " " : "") + *part;
        }
        return text;
    }

    /// Bounds the work on names that are defined in terms of each other.
    bool spend() {
        constexpr int most_steps = 400;
        return ++steps_ <= most_steps;
    }

    Text meaning(std::size_t use) {
        const Declaration* outer = around(use);
        if (!spend() || outer == nullptr) {
            return std::nullopt;
        }
        const std::vector<TokenRange> parameters = template_parameters(*outer);
        for (std::size_t position = 0; position < parameters.size(); ++position) {
            if (is(use, parameter_name(tokens_, parameters[position]))) {
                return from_callers(*outer, position);
            }
        }
        const auto variable = variable_named(use);
        if (!variable) {
            // PyTorch's dispatch macros declare this name.
            if (is(use, "scalar_t")) {
                return std::nullopt;
            }
            return scope_of(tokens_[use].text, outer->scope) + std::string(tokens_[use].text);
        }
        if (variable->is_typedef) {
            return spelled(variable->type);
        }
        const auto [first, last] = variable->value;
        const Text value = first < last ? spelled(variable->value) : std::nullopt;
        const bool sum = value && !is(variable->type.base.first, "using") &&
                         value->find_first_of("+-*/%<>&|^?") != std::string::npos;
        return sum ? "(" + *value + ")" : value;
    }

    /// A parameter of the host's own template, as the first call that tells has it.
    Text from_callers(const Declaration& function, std::size_t position) {
        const auto fallback = default_of(template_parameters(function)[position]);
        for (const Use& use : function.parameters ? uses_of(function) : std::vector<Use>{}) {
            if (Text text = argument(function, position, use)) {
                return text;
            }
        }
        return fallback ? spelled(*fallback) : std::nullopt;
    }

    /// The namespace of a type or an enumerator: the innermost one around `from` that has it, or else any.
    [[nodiscard]] std::string scope_of(std::string_view name, const std::string& from) const {
        const Declaration* best = nullptr;
        for (const Declaration& type : declarations_) {
            if (type.parameters || !type.body) {
                continue;
            }
            const bool enumerators = is(type.head, "enum") && !is(type.head + 1, "class");
            const bool declares =
                std::any_of(tokens_.data() + type.head, tokens_.data() + (enumerators ? type.end : *type.body),
                            [&](const Token& token) { return token.is(name); });
            const auto rank = [&](const Declaration& d) { return from.starts_with(d.scope) ? d.scope.size() + 1 : 0; };
            best = declares && (best == nullptr || rank(type) > rank(*best)) ? &type : best;
        }
        return best != nullptr ? best->scope : "";
    }

    [[nodiscard]] std::string guess(const Declaration& kernel, TokenRange parameter) const {
        if (is(parameter.first, "typename") || is(parameter.first, "class")) {
            return "float";
        }
        if (is(parameter.first, "bool") || is(parameter.first + 1, "bool")) {
            return "false";
        }
        std::string name = parameter_name(tokens_, parameter);
        std::transform(name.begin(), name.end(), name.begin(), [](char c) { return c | 0x20; });
        bool uses_rows = false;
        for (std::size_t index = kernel.head; index + 2 < kernel.end; ++index) {
            uses_rows = uses_rows || (is(index, "threadIdx") && is(index + 2, "y"));
        }
        const bool counts_threads = name.find("block") != std::string::npos || name.find("thread") != std::string::npos;
        return counts_threads && !uses_rows ? "256" : "16";
    }

    const std::vector<Token>& tokens_;
    const std::vector<Declaration>& declarations_;
    int steps_ = 0;
};

} // namespace

TemplateInstances find_instances(const std::vector<Token>& tokens, const std::vector<Declaration>& declarations,
                                 const Declaration& kernel) {
    return Instantiator(tokens, declarations).run(kernel);
}

} // namespace lathe
