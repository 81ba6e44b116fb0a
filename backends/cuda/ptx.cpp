#include "ptx.hpp"

#include <lathe/compute/cxx_signature.hpp>

#include <algorithm>
#include <charconv>

namespace lathe::cuda {
namespace {

std::size_t number_in(std::string_view text) {
    std::size_t number = 0;
    std::from_chars(text.begin(), text.end(), number);
    return number;
}

struct Variable {
    std::string name;
    std::size_t bytes = 0;
};

/// Reads ".align 4 .b8 name[64]" or ".u64 name", from the token after the state space on.
Variable read_variable(const std::vector<Token>& tokens, std::size_t index) {
    Variable variable;
    for (; index < tokens.size() && !tokens[index].is(";") && variable.name.empty(); ++index) {
        const std::string_view word = tokens[index].text;
        if (tokens[index].kind != TokenKind::identifier) {
            continue;
        }
        if (!tokens[index - 1].is(".")) {
            variable.name = word;
        } else if (const std::size_t bits = number_in(word.substr(1)); bits != 0) {
            variable.bytes = bits / 8;
        }
    }
    if (index + 1 < tokens.size() && tokens[index].is("[")) {
        variable.bytes *= number_in(tokens[index + 1].text);
    }
    return variable;
}

} // namespace

PtxModule read_ptx(std::string_view text) {
    const std::vector<Token> tokens = tokenize(text);
    PtxModule module;
    bool in_entry = false;
    for (std::size_t index = 1; index + 1 < tokens.size(); ++index) {
        const Token& token = tokens[index];
        if (token.is("{")) {
            index = matching_bracket(tokens, index);
            in_entry = false;
        } else if (!tokens[index - 1].is(".")) {
            continue;
        } else if (token.is("entry")) {
            module.entries.push_back({std::string(tokens[index + 1].text), {}});
            in_entry = true;
        } else if (in_entry && token.is("param")) {
            module.entries.back().parameter_sizes.push_back(read_variable(tokens, index + 1).bytes);
        } else if (in_entry && token.is("maxntid")) {
            std::size_t& most = module.entries.back().max_group_size = 1;
            for (; index + 2 < tokens.size() && (most == 1 || tokens[index].is(",")) &&
                   tokens[index + 1].kind == TokenKind::number;
                 index += 2) {
                most *= number_in(tokens[index + 1].text);
            }
            --index;
        } else if (!in_entry && (token.is("const") || token.is("global"))) {
            const Variable variable = read_variable(tokens, index + 1);
            const bool compilers_own = variable.name.starts_with('$') || variable.name.starts_with("__") ||
                                       variable.name.find("lathe_probe") != std::string::npos;
            if (!compilers_own && variable.bytes != 0) {
                module.symbols.push_back({demangled_function(variable.name).name, variable.name, variable.bytes});
            }
        }
    }
    return module;
}

KernelInfo kernel_of(const PtxEntry& entry, std::string name, std::vector<Parameter> parameters) {
    KernelInfo info{std::move(name), entry.symbol, std::move(parameters)};
    for (std::size_t index = 0; index < std::min(info.parameters.size(), entry.parameter_sizes.size()); ++index) {
        if (Parameter& parameter = info.parameters[index];
            parameter.kind == ParameterKind::value || parameter.kind == ParameterKind::untyped) {
            parameter.size = entry.parameter_sizes[index];
        }
    }
    info.max_group_size = entry.max_group_size;
    return info;
}

KernelInfo kernel_of(const PtxEntry& entry) {
    const DemangledFunction function = demangled_function(entry.symbol);
    const Parameter untyped{.type_name = "untyped", .kind = ParameterKind::untyped};
    return kernel_of(entry, function.name,
                     function.parameters.value_or(std::vector(entry.parameter_sizes.size(), untyped)));
}

} // namespace lathe::cuda
