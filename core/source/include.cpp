#include "include.hpp"

#include <algorithm>
#include <filesystem>

namespace lathe {
namespace {

bool is_string(const Token& token) {
    return token.kind == TokenKind::literal && token.text.size() > 2 && token.text.front() == '"';
}

std::string unquoted(const Token& token) {
    return std::string(token.text.substr(1, token.text.size() - 2));
}

} // namespace

std::optional<Include> IncludeReader::read(const std::vector<Token>& words) {
    if (words.size() == 3 && words[0].is("define") && is_string(words[2])) {
        names_[std::string(words[1].text)] = unquoted(words[2]);
    }
    if (words.size() < 2 || !words[0].is("include")) {
        return std::nullopt;
    }
    if (is_string(words[1])) {
        return Include{unquoted(words[1]), true};
    }
    if (words[1].is("<") && words.back().is(">")) {
        return Include{std::string(words[1].text.end(), words.back().text.begin()), false};
    }
    const auto named = names_.find(words[1].text);
    return named == names_.end() ? std::nullopt : std::optional(Include{named->second, true});
}

std::vector<std::string> include_candidates(const Include& include, const std::string& including_file,
                                            const std::vector<std::string>& directories) {
    namespace fs = std::filesystem;
    std::string name = include.name;
    std::replace(name.begin(), name.end(), '\\', '/');
    const std::string beside = (fs::path(including_file).parent_path() / name).lexically_normal().string();
    std::vector<std::string> candidates;
    if (include.quoted) {
        candidates.push_back(beside);
    }
    for (const std::string& directory : directories) {
        candidates.push_back((fs::path(directory) / name).lexically_normal().string());
    }
    // Projects are commonly built with -I for their own folder, and then name their headers in angle brackets.
    if (!include.quoted && fs::path(name).has_extension()) {
        candidates.push_back(beside);
    }
    return candidates;
}

std::string replace_includes(std::string_view text, const std::function<std::string(const Include&)>& replace) {
    std::string result;
    IncludeReader includes;
    const char* copied = text.data();
    for (const Token& token : tokenize(text)) {
        const auto include = token.kind == TokenKind::directive ? includes.read(directive_tokens(token)) : std::nullopt;
        if (const std::string replacement = include ? replace(*include) : ""; !replacement.empty()) {
            result.append(copied, token.text.data());
            result += replacement;
            result.append(static_cast<std::size_t>(std::count(token.text.begin(), token.text.end(), '\n')), '\n');
            copied = token.text.data() + token.text.size();
        }
    }
    return result.append(copied, text.data() + text.size());
}

} // namespace lathe
