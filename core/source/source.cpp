#include "source.hpp"

#include "include.hpp"

#include <lathe/base/error.hpp>
#include <lathe/base/files.hpp>
#include <lathe/base/text.hpp>
#include <lathe/base/units.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace lathe {
namespace fs = std::filesystem;
namespace {

Error too_large(const std::string& name) {
    return {ErrorCategory::input,
            fmt::format("{} and its headers hold more than the limit of {}", name, format_bytes(max_source_bytes))};
}

std::optional<std::string> read_from_disk(const fs::path& path) {
    std::error_code error;
    if (!fs::is_regular_file(path, error)) {
        return std::nullopt;
    }
    if (fs::file_size(path, error) > max_source_bytes && !is_binary(language_of(path).value_or(Language::cpp))) {
        throw too_large(path.string());
    }
    return std::string(read_file(path).text());
}

/// Code copied from a web page has no-break and zero-width spaces, which compilers stumble over. Literals keep theirs.
std::string with_plain_spacing(std::string text) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 2> spaces{{{"\u00A0", " "}, {"\u200B", ""}}};
    if (text.find('\n') == std::string::npos) {
        std::ranges::replace(text, '\r', '\n');
    }
    for (const auto& [odd, plain] : spaces) {
        std::size_t at = text.find(odd);
        if (at == std::string::npos) {
            continue;
        }
        const std::vector<Token> tokens = tokenize(text);
        auto token = tokens.begin();
        std::string result;
        std::size_t copied = 0;
        for (; at != std::string::npos; at = text.find(odd, at + 1)) {
            const char* const place = text.data() + at;
            token = std::find_if(token, tokens.end(),
                                 [&](const Token& t) { return t.text.data() + t.text.size() > place; });
            if (token == tokens.end() || token->kind != TokenKind::literal || token->text.data() > place) {
                result.append(text, copied, at - copied).append(plain);
                copied = at + odd.size();
            }
        }
        text = result.append(text, copied);
    }
    return text;
}

class HeaderCollector {
public:
    HeaderCollector(Source& source, const FileReader& reader) : source_(source), reader_(reader) {}

    void scan(const std::string& name, std::string_view text, std::size_t depth) {
        bytes_ += text.size();
        if (bytes_ > max_source_bytes) {
            throw too_large(source_.name);
        }
        if (depth > max_include_depth) {
            throw Error(ErrorCategory::input,
                        fmt::format("{}: includes are nested more than {} deep", name, max_include_depth));
        }
        if (text.find('\0') != std::string_view::npos) {
            throw Error(
                ErrorCategory::input,
                fmt::format("{} is not UTF-8 text: it holds zero bytes, as UTF-16 does; save it as UTF-8", name));
        }
        for (const Token& token : tokenize(text)) {
            if (token.kind != TokenKind::directive) {
                continue;
            }
            if (const auto include = includes_.read(directive_tokens(token))) {
                follow(*include, name, depth);
            }
        }
    }

private:
    void follow(const Include& include, const std::string& from, std::size_t depth) {
        if (include.name == portable_header && source_.language == Language::opencl) {
            source_.language = Language::portable;
        }
        for (const std::string& path : include_candidates(include, from, source_.include_directories)) {
            if (path == source_.name || source_.headers.contains(path)) {
                return;
            }
            if (auto text = reader_(path)) {
                scan(path, source_.headers.emplace(path, with_plain_spacing(std::move(*text))).first->second,
                     depth + 1);
                return;
            }
        }
    }

    Source& source_;
    const FileReader& reader_;
    IncludeReader includes_;
    std::size_t bytes_ = 0;
};

} // namespace

std::string_view to_string(Language language) {
    constexpr std::array names{"C++", "OpenCL C", "CUDA C++", "portable C", "CUDA binary", "OpenCL binary"};
    return names.at(static_cast<std::size_t>(language));
}

bool is_binary(Language language) {
    return language == Language::cuda_binary || language == Language::opencl_binary;
}

std::vector<std::string> frameworks_for(Language language) {
    switch (language) {
    case Language::cpp:
        return {"native"};
    case Language::opencl:
    case Language::opencl_binary:
        return {"opencl"};
    case Language::cuda:
        return {"cuda", "emulator"};
    case Language::cuda_binary:
        return {"cuda"};
    case Language::portable:
        break;
    }
    return {"cuda", "opencl", "emulator"};
}

std::optional<Language> language_of(const fs::path& path) {
    static const std::map<std::string, Language> languages{{".cpp", Language::cpp},
                                                           {".cc", Language::cpp},
                                                           {".cxx", Language::cpp},
                                                           {".cl", Language::opencl},
                                                           {".opencl", Language::opencl},
                                                           {".ocl", Language::opencl},
                                                           {".cu", Language::cuda},
                                                           {".cuh", Language::cuda},
                                                           {".ptx", Language::cuda_binary},
                                                           {".cubin", Language::cuda_binary},
                                                           {".fatbin", Language::cuda_binary},
                                                           {".clbin", Language::opencl_binary}};
    const auto found = languages.find(lower_case(path.extension().string()));
    return found == languages.end() ? std::nullopt : std::optional(found->second);
}

Source Source::from_file(const fs::path& path, std::vector<std::string> include_directories) {
    return from_file(path, std::move(include_directories), read_from_disk);
}

Source Source::from_file(const fs::path& path, std::vector<std::string> include_directories, const FileReader& reader) {
    const std::string name = path.lexically_normal().string();
    const auto language = language_of(path);
    if (!language) {
        throw Error(ErrorCategory::input,
                    fmt::format("{} is not a kernel: expected .cl, .cu, .cpp, .ptx, .cubin, .fatbin or .clbin", name));
    }
    auto text = reader(name);
    if (!text) {
        throw Error(ErrorCategory::input, fmt::format("cannot read {}: there is no such file", name));
    }
    Source source{*language, std::move(*text), name, {}, std::move(include_directories)};
    if (!is_binary(source.language)) {
        source.text = with_plain_spacing(std::move(source.text));
        HeaderCollector(source, reader).scan(name, source.text, 0);
    }
    return source;
}

} // namespace lathe
