#include "host_code.hpp"

#include "declaration.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace lathe {
namespace {

using Words = std::set<std::string_view>;

class HostCodeRemover {
public:
    explicit HostCodeRemover(std::string_view text) : text_(text), tokens_(tokenize(text)) {
        result_.text = text;
        read_macros();
    }

    DeviceCode run(const std::vector<std::string>& kernels) {
        std::vector<Declaration> undecided;
        for (const Declaration& declaration : split_declarations(tokens_, 0, tokens_.size())) {
            namespaces_.insert(declaration.scope.substr(0, declaration.scope.find(':')));
            if (mentions(declaration.begin, declaration.end, device_words_) && !is_host_function(declaration)) {
                keep(declaration);
            } else if (is_host_function(declaration) || is_host_variable(declaration)) {
                remove(declaration);
            } else {
                undecided.push_back(declaration);
            }
        }
        for (const std::string& kernel : kernels) {
            for (const Token& token : tokenize(kernel)) {
                reach(token.text);
            }
        }
        // Later declarations use earlier ones, so going backwards settles nearly everything in one round.
        for (bool grew = true; grew;) {
            grew = false;
            for (std::size_t index = undecided.size(); index-- > 0;) {
                if (is_wanted(undecided[index])) {
                    keep(undecided[index]);
                    undecided.erase(undecided.begin() + static_cast<std::ptrdiff_t>(index));
                    grew = true;
                }
            }
        }
        for (const Declaration& declaration : undecided) {
            remove(declaration);
        }
        return std::move(result_);
    }

private:
    void read_macros() {
        for (const Token& token : tokens_) {
            const auto words = token.kind == TokenKind::directive ? directive_tokens(token) : std::vector<Token>{};
            if (words.size() >= 2 && words[0].is("define")) {
                Words& body = macros_[words[1].text];
                std::for_each(words.begin() + 2, words.end(), [&](const Token& word) { body.insert(word.text); });
            }
        }
        for (std::size_t known = 0; known != device_words_.size();) {
            known = device_words_.size();
            for (const auto& [name, body] : macros_) {
                if (std::any_of(body.begin(), body.end(), [&](auto word) { return device_words_.contains(word); })) {
                    device_words_.insert(name);
                }
            }
        }
    }

    [[nodiscard]] bool mentions(std::size_t begin, std::size_t end, const Words& words) const {
        return std::any_of(tokens_.data() + begin, tokens_.data() + end,
                           [&](const Token& token) { return words.contains(token.text); });
    }

    [[nodiscard]] bool is_macro_use(const Declaration& declaration) const {
        return !declaration.body && declaration.parameters == declaration.begin + 1 &&
               macros_.contains(declaration.name);
    }

    /// Only the head counts: a host function may hold a __device__ lambda.
    [[nodiscard]] bool is_host_function(const Declaration& declaration) const {
        if (!declaration.parameters || is_macro_use(declaration)) {
            return false;
        }
        const std::size_t open = *declaration.parameters;
        return !mentions(declaration.begin, open, device_words_) &&
               !mentions(declaration.begin, open, {"constexpr", "consteval", "typedef", "using"});
    }

    [[nodiscard]] bool is_host_variable(const Declaration& declaration) const {
        static const Words not_variables{"const", "constexpr", "consteval", "typedef",   "using",  "struct",
                                         "class", "union",     "enum",      "namespace", "concept"};
        return !is_macro_use(declaration) && !mentions(declaration.head, declaration.end, not_variables);
    }

    [[nodiscard]] bool is_wanted(const Declaration& declaration) const {
        const Token* first = &tokens_[declaration.head];
        if (declaration.end - declaration.head > 2 && first[0].is("using") && first[1].is("namespace")) {
            return namespaces_.contains(std::string(first[2].text));
        }
        if (is_macro_use(declaration) || declaration.name == "operator") {
            return true;
        }
        // What it declares is among its words outside initialisers and bodies; an enumeration's body declares too.
        const bool enumeration = mentions(declaration.head, declaration.body.value_or(declaration.head), {"enum"});
        bool in_initialiser = false;
        for (std::size_t index = declaration.head; index + 1 < declaration.end; ++index) {
            const Token& token = tokens_[index];
            if (token.is("{") && !enumeration) {
                index = matching_bracket(tokens_, index);
                continue;
            }
            in_initialiser = token.is("=") || (in_initialiser && !token.is(","));
            static const Words after_name{"=", ";", ",", "[", "{", "}", "(", ")", ":", "<", "final"};
            if (!in_initialiser && reached_.contains(token.text) && after_name.contains(tokens_[index + 1].text) &&
                token.kind == TokenKind::identifier) {
                return true;
            }
        }
        return false;
    }

    void reach(std::string_view word) {
        std::vector<std::string_view> pending{word};
        while (!pending.empty()) {
            const std::string_view next = pending.back();
            pending.pop_back();
            const auto macro = macros_.find(next);
            if (reached_.insert(next).second && macro != macros_.end()) {
                pending.insert(pending.end(), macro->second.begin(), macro->second.end());
            }
        }
    }

    /// A member that is only declared goes too, as its parameters may be of the host's types. What looks like one
    /// but may take up room stays, as do virtual and defaulted ones.
    [[nodiscard]] bool is_host_member(const Declaration& member) const {
        if (!member.parameters) {
            return tokens_[member.begin].is("static") && is_host_variable(member) &&
                   !mentions(member.begin, member.end, device_words_);
        }
        const std::size_t after = matching_bracket(tokens_, *member.parameters) + 1;
        const bool prototype = after < member.end && mentions(after, after + 1, {";", "const", "noexcept", "->"}) &&
                               !macros_.contains(member.name) && !member.name.starts_with("__") &&
                               !mentions(member.begin, member.end, {"virtual", "default", "delete"});
        return (member.body || prototype) && is_host_function(member);
    }

    /// A type that the device uses may have members for the host alone.
    void keep(const Declaration& declaration, int depth = 0) {
        constexpr int deepest = 16;
        std::size_t index = declaration.begin;
        const auto reach_up_to = [&](std::size_t end) {
            for (; index < end; ++index) {
                reach(tokens_[index].text);
            }
        };
        if (declaration.body && !declaration.parameters && depth < deepest &&
            !mentions(declaration.head, *declaration.body, {"enum"})) {
            const std::size_t close = std::min(matching_bracket(tokens_, *declaration.body), declaration.end);
            for (Declaration member : split_declarations(tokens_, *declaration.body + 1, close)) {
                while (member.end - member.begin > 2 && tokens_[member.begin + 1].is(":")) {
                    member.begin += 2; // "public:" stays.
                }
                reach_up_to(member.begin);
                if (is_host_member(member)) {
                    remove(member);
                } else {
                    keep(member, depth + 1);
                }
                index = member.end;
            }
        }
        reach_up_to(declaration.end);
    }

    void remove(const Declaration& declaration) {
        if (declaration.parameters) {
            result_.host_functions.insert(declaration.name);
        }
        for (std::size_t index = declaration.begin; index < declaration.end; ++index) {
            const Token& token = tokens_[index];
            if (token.kind != TokenKind::directive) {
                result_.text.replace(token.text.data() - text_.data(), token.text.size(), blanked(token.text));
            }
        }
    }

    std::string_view text_;
    std::vector<Token> tokens_;
    std::map<std::string_view, Words> macros_;
    Words device_words_{"__global__", "__device__", "__constant__", "__shared__", "__managed__"};
    std::set<std::string> namespaces_{"std", "cuda", "nvcuda", "wmma", "cooperative_groups", "cub"};
    Words reached_;
    DeviceCode result_;
};

} // namespace

DeviceCode without_host_code(std::string_view text, const std::vector<std::string>& kernels) {
    return HostCodeRemover(text).run(kernels);
}

bool has_host_program(std::string_view text) {
    const std::vector<Token> tokens = tokenize(text);
    return std::adjacent_find(tokens.begin(), tokens.end(), [](const Token& token, const Token& next) {
               return token.is("<<<") || (token.is("main") && next.is("("));
           }) != tokens.end();
}

bool is_host_header(const std::string& name) {
    constexpr std::array names{"assert.h",
                               "ctype.h",
                               "errno.h",
                               "fcntl.h",
                               "float.h",
                               "inttypes.h",
                               "limits.h",
                               "malloc.h",
                               "math.h",
                               "memory.h",
                               "omp.h",
                               "pthread.h",
                               "stdarg.h",
                               "stdbool.h",
                               "stddef.h",
                               "stdint.h",
                               "stdio.h",
                               "stdlib.h",
                               "string.h",
                               "time.h",
                               "unistd.h",
                               "windows.h",
                               "getopt.h",
                               "curand.h",
                               "device_functions.h",
                               "device_launch_parameters.h",
                               "math_functions.h",
                               "nvml.h",
                               "nccl.h",
                               "nvrtc.h"};
    constexpr std::array prefixes{"sys/",       "thrust/",     "cuda_runtime",      "cuda_profiler", "cublas",
                                  "cudnn",      "cufft",       "cusparse",          "cusolver",      "nvtx",
                                  "nvToolsExt", "cub/device/", "cub/util_allocator"};
    return name.find_first_of("./") == std::string::npos || std::count(names.begin(), names.end(), name) > 0 ||
           std::any_of(prefixes.begin(), prefixes.end(), [&](const char* prefix) { return name.starts_with(prefix); });
}

} // namespace lathe
