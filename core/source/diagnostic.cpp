#include "diagnostic.hpp"

#include <lathe/base/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

namespace lathe {
namespace {

constexpr auto npos = std::string_view::npos;

bool take_number(std::string_view& text, int& number) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || number < 0) {
        return false;
    }
    text = std::string_view(end, text.end());
    return true;
}

/// "error:", "fatal error:", "warning #177-D:", "error   :".
std::optional<Severity> take_severity(std::string_view& text) {
    constexpr std::array<std::pair<std::string_view, Severity>, 8> words{{{"error", Severity::error},
                                                                          {"fatal error", Severity::error},
                                                                          {"catastrophic error", Severity::error},
                                                                          {"internal error", Severity::error},
                                                                          {"fatal", Severity::error},
                                                                          {"warning", Severity::warning},
                                                                          {"note", Severity::note},
                                                                          {"remark", Severity::note}}};
    const std::size_t colon = text.find(':');
    const std::string_view head = trimmed(text.substr(0, std::min(colon, text.find('#'))));
    for (const auto& [word, severity] : words) {
        if (colon != npos && head == word) {
            text = trimmed(text.substr(colon + 1));
            return severity;
        }
    }
    return std::nullopt;
}

/// "file:12:5:", "file:12:", "file(12):" or "file:12:5 <Spelling=other:1:9>:".
bool take_place(std::string_view& text, Diagnostic& diagnostic) {
    for (std::size_t at = text.find_first_of(":("); at != npos; at = text.find_first_of(":(", at + 1)) {
        std::string_view rest = text.substr(at + 1);
        int line = 0;
        int column = 0;
        if (at == 0 || !take_number(rest, line) || (text[at] == '(' && !take_prefix(rest, ")"))) {
            continue;
        }
        if (std::string_view further = rest; take_prefix(further, ":") && take_number(further, column)) {
            rest = further;
        }
        if (take_prefix(rest, " <Spelling=")) {
            rest.remove_prefix(std::min(rest.size(), rest.find(">: ") + 1));
        }
        if (take_prefix(rest, ":")) {
            diagnostic.file = text.substr(0, at);
            diagnostic.line = line;
            diagnostic.column = column;
            text = trimmed(rest);
            return true;
        }
    }
    return false;
}

std::optional<Diagnostic> parse_line(std::string_view text) {
    Diagnostic diagnostic;
    std::optional<Severity> severity;
    if (text.starts_with(' ')) {
        // Indented lines quote the source, but for NVRTC's "instantiation of ... at line 12 of file".
        const std::size_t at = text.rfind(" at line ");
        std::string_view rest = at == npos ? "" : text.substr(at + 9);
        if (text.find("instantiation of") == npos || !take_number(rest, diagnostic.line) ||
            !take_prefix(rest, " of ")) {
            return std::nullopt;
        }
        diagnostic.file = trimmed(rest);
        text = trimmed(text.substr(0, at));
        severity = Severity::note;
    } else if (take_prefix(text, "ptxas ") || take_prefix(text, "nvrtc: ") || take_prefix(text, "cc1plus: ") ||
               take_prefix(text, "c++: ")) {
        // "ptxas FILE, line 12; error   : ..."
        if (const std::size_t at = text.find(", line "); at != npos && at < text.find(':')) {
            text.remove_prefix(at + std::string_view(", line ").size());
            take_number(text, diagnostic.line);
            take_prefix(text, ";");
        }
        severity = take_severity(text);
    } else if ((severity = take_severity(text))) {
        take_place(text, diagnostic);
    } else if (take_place(text, diagnostic)) {
        severity = take_severity(text);
        if (!severity && text.starts_with("undefined reference")) {
            severity = Severity::error;
        } else if (!severity && text.starts_with("required from here")) {
            severity = Severity::note;
        }
    }
    if (!severity) {
        return std::nullopt;
    }
    constexpr std::size_t longest_message = 2000;
    diagnostic.severity = *severity;
    diagnostic.message = text.substr(0, longest_message);
    return diagnostic;
}

/// What stands between `before` and `after` in a message.
std::string between(std::string_view message, std::string_view before, std::string_view after) {
    const std::size_t start = message.find(before);
    const std::size_t end = start == npos ? npos : message.find(after, start + before.size());
    return end == npos ? "" : std::string(message.substr(start + before.size(), end - start - before.size()));
}

void name_what_is_missing(Diagnostic& diagnostic) {
    using Pattern = std::pair<std::string_view, std::string_view>;
    constexpr std::array<Pattern, 5> names{{{"undeclared identifier '", "'"},
                                            {"unknown type name '", "'"},
                                            {"identifier \"", "\" is undefined"},
                                            {"'", "' was not declared"},
                                            {"'", "' does not name a type"}}};
    constexpr std::array<Pattern, 3> headers{
        {{"'", "' file not found"}, {"open source file \"", "\""}, {"", ": No such file or directory"}}};
    for (const auto& [before, after] : names) {
        const std::string name = between(diagnostic.message, before, after);
        if (!name.empty() && std::none_of(name.begin(), name.end(), [](char c) { return c >= 'a' && c <= 'z'; })) {
            diagnostic.missing_name = name;
        }
    }
    for (const auto& [before, after] : headers) {
        if (std::string header = between(diagnostic.message, before, after); !header.empty()) {
            diagnostic.missing_header = std::move(header);
        }
    }
}

} // namespace

std::string_view to_string(Severity severity) {
    constexpr std::array names{"error", "warning", "note"};
    return names.at(static_cast<std::size_t>(severity));
}

std::string to_string(const Diagnostic& diagnostic) {
    std::string place = diagnostic.file;
    place += diagnostic.line > 0 ? fmt::format(":{}", diagnostic.line) : "";
    place += diagnostic.column > 0 ? fmt::format(":{}", diagnostic.column) : "";
    return fmt::format("{}{}{}: {}", place, place.empty() ? "" : ": ", to_string(diagnostic.severity),
                       diagnostic.message);
}

std::vector<Diagnostic> parse_diagnostics(std::string_view log) {
    constexpr std::size_t most = 200;
    std::vector<Diagnostic> found;
    while (!log.empty() && found.size() < most) {
        const std::string_view line = log.substr(0, log.find('\n'));
        log.remove_prefix(std::min(log.size(), line.size() + 1));
        if (auto diagnostic = parse_line(line)) {
            if (diagnostic->severity == Severity::error) {
                name_what_is_missing(*diagnostic);
            }
            if (std::find(found.begin(), found.end(), *diagnostic) == found.end()) {
                found.push_back(std::move(*diagnostic));
            }
        } else if (trimmed(line) == "^" && !found.empty() && found.back().column == 0 && found.back().line > 0) {
            // NVRTC gives the column only as a caret, under a quotation that it indents by two.
            found.back().column = std::max(0, static_cast<int>(line.find('^')) - 1);
        }
    }
    return found;
}

void point_at_own_files(std::vector<Diagnostic>& diagnostics, const std::vector<std::string>& own_files) {
    const auto own = [&](const Diagnostic& diagnostic) {
        return std::find(own_files.begin(), own_files.end(), diagnostic.file) != own_files.end();
    };
    const auto own_note = [&](auto first, auto last) -> const Diagnostic* {
        for (; first != last && first->severity == Severity::note; ++first) {
            if (own(*first)) {
                return &*first;
            }
        }
        return nullptr;
    };
    for (auto error = diagnostics.begin(); error != diagnostics.end(); ++error) {
        if (error->severity != Severity::error || error->line == 0 || own(*error)) {
            continue;
        }
        // NVRTC and Clang give the trail after the error, and GCC before it.
        const Diagnostic* note = own_note(error + 1, diagnostics.end());
        note = note != nullptr ? note : own_note(std::make_reverse_iterator(error), diagnostics.rend());
        if (note != nullptr) {
            error->message += fmt::format(" (in {}:{})", error->file, error->line);
            error->file = note->file;
            error->line = note->line;
            error->column = note->column;
        }
    }
}

} // namespace lathe
