#include "cxx_signature.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/error.hpp>
#include <lathe/base/files.hpp>
#include <lathe/source/declaration.hpp>

#include <fmt/core.h>

#include <cxxabi.h>

#include <charconv>
#include <cstdlib>

namespace lathe {
namespace {

bool take_suffix(std::string_view& text, std::string_view suffix) {
    const bool seen = text.ends_with(suffix);
    text.remove_suffix(seen ? suffix.size() : 0);
    return seen;
}

/// From a demangler's spelling, which is canonical: "float const*", "unsigned int", "lathe_local<float>".
Parameter parameter_of(std::string_view type, std::size_t size) {
    Parameter parameter{.size = size};
    take_suffix(type, " restrict");
    constexpr std::string_view local = "lathe_local<";
    if (type.starts_with(local)) {
        parameter.kind = ParameterKind::local;
        type = type.substr(local.size(), type.size() - local.size() - 1);
    } else if (take_suffix(type, "*")) {
        parameter.kind = ParameterKind::buffer;
    } else if (const std::size_t rows = type.find(" (*) ["); rows != std::string_view::npos) {
        parameter.kind = ParameterKind::buffer; // A pointer to arrays is as flat as a pointer to their elements.
        type = type.substr(0, rows);
        parameter.size = 0;
    }
    take_suffix(type, " volatile");
    parameter.read_only = take_suffix(type, " const");
    parameter.type_name =
        fmt::format("{}{}{}{}", parameter.kind == ParameterKind::local ? "local " : "",
                    parameter.read_only ? "const " : "", type, parameter.kind == ParameterKind::value ? "" : "*");
    constexpr std::string_view vector = " __vector(";
    if (const std::size_t at = type.find(vector); at != std::string_view::npos && type.ends_with(')')) {
        // __m256i and its kin say "long long" for integers of any width, so a pointer to them takes any tensor.
        const auto lane = builtin_type(type.substr(0, at));
        unsigned lanes = 0;
        std::from_chars(type.begin() + at + vector.size(), type.end(), lanes);
        if (lane && (parameter.kind == ParameterKind::value || !type.starts_with("long long"))) {
            parameter.element = lane->element;
            parameter.lanes = lanes;
        }
    } else if (const auto builtin = builtin_type(type)) {
        parameter.element = builtin->element;
        parameter.lanes = builtin->lanes;
        parameter.size = size_of(builtin->element) * builtin->lanes;
    } else if (type.ends_with('*') || type.ends_with('&') || type.ends_with(')')) {
        parameter.kind = ParameterKind::unsupported;
    }
    return parameter;
}

std::string_view text_of(const std::vector<Token>& tokens, std::pair<std::size_t, std::size_t> range) {
    return range.first < range.second ? text_between(tokens[range.first], tokens[range.second - 1]) : "";
}

} // namespace

const std::string& signature_probe_text() {
    static const std::string text =
        line_directive(1, "lathe/signature_probe.h") +
        std::string(read_file(shared_directory() / "include/lathe/signature_probe.h").text());
    return text;
}

std::string demangled(const std::string& symbol) {
    // Older libraries do not know _Float16 ("DF16_"). To them "Dh" is half, which takes the same place in a symbol.
    constexpr std::string_view float16 = "DF16_";
    for (std::string attempt = symbol; attempt.starts_with("_Z");) {
        const std::unique_ptr<char, void (*)(void*)> text(
            abi::__cxa_demangle(attempt.c_str(), nullptr, nullptr, nullptr), std::free);
        if (text) {
            return text.get();
        }
        const std::size_t at = attempt.find(float16);
        attempt = at == std::string::npos ? "" : attempt.replace(at, float16.size(), "Dh");
    }
    return symbol;
}

std::vector<Parameter> probed_parameters(const std::string& symbol) {
    const std::string text = demangled(symbol);
    const auto unreadable = [&] {
        return Error(ErrorCategory::program,
                     fmt::format("the types of the kernel's parameters cannot be read from the compiler's name for "
                                 "them; pass fewer, or pass unusual ones as void* ({})",
                                 symbol));
    };
    if (text.find("lathe_probe::list<") == std::string::npos) {
        throw unreadable();
    }
    const std::vector<Token> tokens = tokenize(text);
    std::vector<Parameter> parameters;
    for (std::size_t index = 0; index + 1 < tokens.size(); ++index) {
        if (!tokens[index].is("lathe_parameter") || !tokens[index + 1].is("<")) {
            continue;
        }
        const auto fields = split_list(tokens, index + 1, &index);
        if (fields.size() != 2) {
            throw unreadable();
        }
        const std::string_view digits = text_of(tokens, fields[1]);
        std::size_t size = 0;
        std::from_chars(digits.begin(), digits.end(), size);
        parameters.push_back(parameter_of(text_of(tokens, fields[0]), size));
    }
    return parameters;
}

DemangledFunction demangled_function(const std::string& symbol) {
    std::string text = demangled(symbol);
    constexpr std::string_view unnamed = "(anonymous namespace)::";
    for (std::size_t at = 0; (at = text.find(unnamed)) != std::string::npos;) {
        text.erase(at, unnamed.size());
    }
    const std::vector<Token> tokens = tokenize(text);
    if (tokens.empty() || !tokens.back().is(")")) {
        return {text, std::nullopt};
    }
    std::size_t open = tokens.size();
    for (int depth = 0; open > 0 && (depth > 0 || open == tokens.size());) {
        --open;
        depth += tokens[open].is(")") ? 1 : tokens[open].is("(") ? -1 : 0;
    }
    // Only a template's name is preceded by its return type.
    DemangledFunction function{std::string(text_of(tokens, {tokens[0].is("void") ? 1 : 0, open})),
                               std::vector<Parameter>{}};
    for (const auto& range : split_list(tokens, open)) {
        function.parameters->push_back(parameter_of(text_of(tokens, range), 0));
    }
    return function;
}

void name_parameters(KernelInfo& kernel, const std::vector<FunctionOutline>& outlines) {
    const std::size_t count = kernel.parameters.size();
    const FunctionOutline* outline = find_outline(outlines, kernel.name, count);
    if (outline != nullptr) {
        kernel.file = outline->place.file;
        kernel.line = outline->place.line;
    }
    for (std::size_t index = 0; index < count; ++index) {
        const bool named =
            outline != nullptr && outline->parameters.size() == count && !outline->parameters[index].empty();
        kernel.parameters[index].name = named ? outline->parameters[index] : fmt::format("arg{}", index + 1);
    }
}

} // namespace lathe
