#include "function_outline.hpp"

#include "variable.hpp"

#include <algorithm>

namespace lathe {

std::vector<FunctionOutline> outline_functions(std::string_view text) {
    const std::vector<Token> tokens = tokenize(text);
    std::vector<Token> line_directives;
    std::copy_if(tokens.begin(), tokens.end(), std::back_inserter(line_directives),
                 [](const Token& token) { return token.text.starts_with("#line "); });

    std::vector<FunctionOutline> outlines;
    const std::vector<Declaration> declarations = split_declarations(tokens, 0, tokens.size());
    for (const Declaration& declaration : declarations) {
        if (!declaration.parameters || !declaration.body) {
            continue;
        }
        const std::size_t open = *declaration.parameters;
        FunctionOutline outline{declaration.scope + declaration.name};
        outline.place = original_place(line_directives, tokens[open].line);
        for (const TokenRange& range : split_list(tokens, open)) {
            if (range.second != range.first + 1 || !tokens[range.first].is("void")) {
                outline.parameters.push_back(parameter_name(tokens, range));
            }
        }
        outline.c_linkage = declaration.c_linkage;
        outline.is_cuda_kernel =
            std::any_of(&tokens[declaration.head], &tokens[open], [](const Token& t) { return t.is("__global__"); });
        if (outline.is_cuda_kernel && declaration.is_template() && !tokens[declaration.begin + 2].is(">")) {
            outline.instances = find_instances(tokens, declarations, declaration);
        }
        outlines.push_back(std::move(outline));
    }
    return outlines;
}

const FunctionOutline* find_outline(const std::vector<FunctionOutline>& outlines, std::string_view name,
                                    std::size_t parameter_count) {
    name = name.substr(0, name.find('<'));
    const FunctionOutline* first = nullptr;
    for (const FunctionOutline& outline : outlines) {
        if (outline.name != name && !outline.name.ends_with("::" + std::string(name))) {
            continue;
        }
        if (outline.parameters.size() == parameter_count) {
            return &outline;
        }
        first = first != nullptr ? first : &outline;
    }
    return first;
}

std::vector<std::string> wanted_kernels(const std::vector<FunctionOutline>& outlines,
                                        const std::vector<std::string>& asked) {
    std::vector<std::string> names;
    const auto add = [&](const std::string& name, const FunctionOutline* outline) {
        const bool bare =
            name.find('<') == std::string::npos && outline != nullptr && !outline->instances.names.empty();
        for (const std::string& instance : bare ? outline->instances.names : std::vector{name}) {
            if (std::ranges::count(names, instance) == 0) {
                names.push_back(instance);
            }
        }
    };
    for (const std::string& name : asked) {
        add(name, find_outline(outlines, name, 0));
    }
    for (const FunctionOutline& outline : outlines) {
        if (asked.empty() && outline.is_cuda_kernel) {
            add(outline.name, &outline);
        }
    }
    return names;
}

} // namespace lathe
