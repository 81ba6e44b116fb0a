#include "flatten.hpp"

#include "include.hpp"
#include "variable.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/error.hpp>
#include <lathe/base/files.hpp>
#include <lathe/base/units.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>

namespace lathe {
namespace {

/// Whether a define is probably meant to configure the system's headers.
bool configures_libraries(std::string_view name) {
    constexpr std::array prefixes{"_", "NDEBUG", "CUB_", "CCCL_", "CUDA_", "THRUST_", "EIGEN_"};
    return std::any_of(prefixes.begin(), prefixes.end(), [&](const char* prefix) { return name.starts_with(prefix); });
}

void require_plain(const std::string& name, const std::string& value) {
    const std::vector<Token> tokens = tokenize(name);
    if (tokens.size() != 1 || tokens[0].kind != TokenKind::identifier || !tokens[0].is(name)) {
        throw Error(ErrorCategory::input, fmt::format("'{}' cannot be defined: it is not a C name", name));
    }
    if (value.find_first_of("\r\n") != std::string::npos || value.ends_with('\\')) {
        throw Error(ErrorCategory::input, fmt::format("the value of {} must be one line", name));
    }
}

constexpr std::string_view defines_file = "<parameters>";

/// What stands in for a header of the C library in OpenCL C, which has none. Empty where the language itself has
/// what a kernel can use of it.
std::optional<std::string> opencl_stand_in(const std::string& header) {
    static const std::map<std::string, std::string> stand_ins{{"stdint.h", "lathe/opencl/integers.h"},
                                                              {"inttypes.h", "lathe/opencl/integers.h"},
                                                              {"math.h", "lathe/opencl/maths.h"},
                                                              {"assert.h", "lathe/opencl/assertions.h"},
                                                              {"float.h", ""},
                                                              {"limits.h", ""},
                                                              {"stdbool.h", ""},
                                                              {"stddef.h", ""},
                                                              {"stdio.h", ""},
                                                              {"stdlib.h", ""},
                                                              {"string.h", ""}};
    const auto found = stand_ins.find(header);
    return found == stand_ins.end() ? std::nullopt : std::optional(found->second);
}

bool opens_condition(std::string_view word) {
    return word == "if" || word == "ifdef" || word == "ifndef";
}

/// Whether all of a file lies inside "#ifndef X, #define X ... #endif".
bool has_include_guard(const std::vector<Token>& tokens) {
    if (tokens.size() < 3 || tokens[0].kind != TokenKind::directive || tokens[1].kind != TokenKind::directive) {
        return false;
    }
    const auto test = directive_tokens(tokens[0]);
    const auto define = directive_tokens(tokens[1]);
    if (test.size() != 2 || define.size() < 2 || !test[0].is("ifndef") || !define[0].is("define") ||
        !test[1].is(define[1].text)) {
        return false;
    }
    int depth = 0;
    for (const Token& token : tokens) {
        const auto words = token.kind == TokenKind::directive ? directive_tokens(token) : std::vector<Token>{};
        if (!words.empty()) {
            depth += opens_condition(words[0].text) ? 1 : words[0].is("endif") ? -1 : 0;
        }
        if (depth == 0) {
            return &token == &tokens.back();
        }
    }
    return false;
}

/// Whether a name follows a type, as in "int N" or "(float* N".
bool is_declared_at(const std::vector<Token>& tokens, std::size_t index) {
    const bool ends = index + 1 < tokens.size() && tokens[index + 1].text.find_first_of(",);=[") == 0;
    const Token& before = tokens[index - (index > 1 && tokens[index - 1].is("*") ? 2 : 1)];
    const bool adjacent = &before == &tokens[index - 1] && before.kind == TokenKind::identifier;
    return ends && (is_type_word(before.text) || (adjacent && !before.is("return") && !before.is("else")));
}

class Flattener {
public:
    Flattener(const Source& source, const Defines& defines) : source_(source), defines_(defines) {}

    std::string run() {
        out_ = line_directive(1, defines_file);
        for (const auto& [name, value] : defines_) {
            require_plain(name, value);
            out_ += fmt::format("#define {} {}\n", name, value);
            static_cast<void>(includes_.read(tokenize(fmt::format("define {} {}", name, value))));
        }
        add_file(source_.name, source_.text, false);
        return std::move(out_);
    }

private:
    struct File {
        const std::string& name;
        bool conditional;     ///< Whether it is included from inside an #if.
        int depth;            ///< Of open conditions, not counting an include guard.
        bool once = false;    ///< Whether it says #pragma once.
        bool shifted = false; ///< Whether lines have been inserted.
    };

    void add_file(const std::string& name, std::string_view text, bool conditional) {
        if (open_.size() > max_include_depth) {
            throw Error(ErrorCategory::input,
                        fmt::format("{}: includes are nested more than {} deep", name, max_include_depth));
        }
        text = without_byte_order_mark(text);
        const std::vector<Token> tokens = tokenize(text);
        const bool guarded = has_include_guard(tokens);
        File file{name, conditional, guarded ? -1 : 0};
        open_.insert(name);
        out_ += line_directive(1, name);
        const char* copied = text.data();
        for (const Token& token : tokens) {
            if (token.kind == TokenKind::directive) {
                out_.append(copied, token.text.data());
                copied = token.text.data() + token.text.size();
                add_directive(file, token);
            }
        }
        out_.append(copied, text.data() + text.size());
        // Two line breaks, since a last line may end in a backslash.
        out_ += file.once ? "\n\n#endif\n" : "\n\n";
        open_.erase(name);
        if ((guarded || file.once) && !conditional) {
            settled_.insert(name);
        }
        if (out_.size() > max_source_bytes) {
            throw Error(ErrorCategory::input, fmt::format("{} grows past the limit of {} with its headers in place",
                                                          source_.name, format_bytes(max_source_bytes)));
        }
    }

    void add_directive(File& file, const Token& token) {
        const std::vector<Token> words = directive_tokens(token);
        const std::string_view word = words.empty() ? "" : words[0].text;
        const std::size_t before = out_.size();
        bool renumber = false;
        if (const auto include = includes_.read(words)) {
            add_include(file, *include, token);
            renumber = out_.size() != before + token.text.size();
        } else if ((word == "define" || word == "undef") && words.size() > 1 &&
                   defines_.contains(std::string(words[1].text))) {
            out_ += blanked(token.text);
        } else if (word == "pragma" && words.size() == 2 && words[1].is("once") && file.depth <= 0 && !file.once) {
            out_ += fmt::format("#ifndef LATHE_ONCE_{0}\n#define LATHE_ONCE_{0}", content_id(file.name));
            file.once = renumber = true;
        } else {
            out_ += token.text;
            file.depth += opens_condition(word) ? 1 : word == "endif" ? -1 : 0;
            // A #line in a branch that is not taken is skipped too, so the count is set again after every branch.
            renumber = file.shifted && (word == "else" || word == "elif" || word == "endif");
        }
        if (renumber) {
            file.shifted = true;
            const auto own_lines = static_cast<int>(std::count(token.text.begin(), token.text.end(), '\n'));
            out_ += "\n" + line_directive(token.line + own_lines, file.name);
        }
    }

    void add_include(const File& file, const Include& include, const Token& token) {
        const bool conditional = file.conditional || file.depth > 0;
        for (const std::string& path : include_candidates(include, file.name, source_.include_directories)) {
            const auto header = source_.headers.find(path);
            if (open_.contains(path) || settled_.contains(path)) {
                out_ += blanked(token.text);
                return;
            }
            if (header != source_.headers.end()) {
                out_ += "\n";
                add_file(path, header->second, conditional);
                return;
            }
        }
        const bool hides = hide_defines();
        const bool opencl = source_.language == Language::opencl || source_.language == Language::portable;
        const auto stand_in = opencl ? opencl_stand_in(include.name) : std::nullopt;
        if (include.name == portable_header) {
            add_own_header(include.name, conditional);
        } else if (stand_in) {
            out_ += fmt::format("#ifdef __CUDACC_RTC__\n{}\n#else\n", token.text);
            if (!stand_in->empty()) {
                add_own_header(*stand_in, true);
            }
            out_ += "#endif";
        } else {
            out_ += (hides ? line_directive(token.line, file.name) : "") + std::string(token.text);
        }
        restore_defines();
    }

    void add_own_header(const std::string& name, bool conditional) {
        out_ += "\n";
        add_file(name, read_file(shared_directory() / "include" / name).text(), conditional);
    }

    bool hide_defines() {
        const std::size_t before = out_.size();
        for (const auto& define : defines_) {
            out_ += configures_libraries(define.first) ? "" : fmt::format("#undef {}\n", define.first);
        }
        return out_.size() != before;
    }

    void restore_defines() {
        for (const auto& [name, value] : defines_) {
            out_ += configures_libraries(name) ? "" : fmt::format("\n#undef {0}\n#define {0} {1}", name, value);
        }
    }

    const Source& source_;
    const Defines& defines_;
    IncludeReader includes_;
    std::set<std::string> open_;    ///< Being included: to include one again would never end.
    std::set<std::string> settled_; ///< Guarded, and certainly included already.
    std::string out_;
};

} // namespace

std::string flatten(const Source& source, const Defines& defines) {
    return Flattener(source, defines).run();
}

std::string line_directive(int line, std::string_view file) {
    std::string escaped;
    for (const char c : file) {
        escaped += c == '"' || c == '\\' ? "\\" : "";
        escaped += c == '\n' || c == '\r' ? ' ' : c;
    }
    return fmt::format("#line {} \"{}\"\n", line, escaped);
}

Place original_place(const std::vector<Token>& tokens, int line) {
    const auto directive = std::find_if(tokens.rbegin(), tokens.rend(), [&](const Token& token) {
        const auto words =
            token.line < line && token.text.starts_with("#line ") ? directive_tokens(token) : std::vector<Token>{};
        return words.size() == 3 && words[2].text.size() >= 2;
    });
    if (directive == tokens.rend()) {
        return {{}, line};
    }
    const std::vector<Token> words = directive_tokens(*directive);
    Place place{std::string(words[2].text.substr(1, words[2].text.size() - 2))};
    std::from_chars(words[1].text.begin(), words[1].text.end(), place.line);
    place.line += line - directive->line - 1;
    return place;
}

void explain_replaced_names(std::vector<Diagnostic>& diagnostics, std::string_view text) {
    const std::vector<Token> tokens = tokenize(text);
    // The defines come first, between two #line directives.
    std::set<std::string_view> names;
    std::size_t index = 1;
    for (; index < tokens.size() && tokens[index].text.starts_with("#define "); ++index) {
        names.insert(directive_tokens(tokens[index]).at(1).text);
    }
    std::vector<Token> lines;
    for (; index < tokens.size(); ++index) {
        const Token& token = tokens[index];
        if (token.text.starts_with("#line ")) {
            lines = {token};
        }
        if (!names.contains(token.text) || !is_declared_at(tokens, index)) {
            continue;
        }
        const Place place = original_place(lines, token.line);
        for (Diagnostic& error : diagnostics) {
            if (error.severity == Severity::error && error.file == place.file && error.line == place.line) {
                error.message =
                    fmt::format("{0} is declared here, but the parameter or define {0} puts its value in "
                                "that place; rename one of them, or give the parameter define = false ({1})",
                                token.text, error.message);
                break;
            }
        }
    }
}

} // namespace lathe
