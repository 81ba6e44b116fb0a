#include "kernel_text.hpp"

#include <lathe/base/text.hpp>

namespace lathe::guessing {
namespace {

struct QuerySpelling {
    Query query;
    std::string_view opencl;
    std::string_view portable;
    std::string_view cuda;
};

constexpr QuerySpelling query_spellings[]{
    {Query::global_id, "get_global_id", "GLOBAL_ID", ""},
    {Query::local_id, "get_local_id", "LOCAL_ID", "threadIdx"},
    {Query::group_id, "get_group_id", "GROUP_ID", "blockIdx"},
    {Query::local_size, "get_local_size", "LOCAL_SIZE", "blockDim"},
    {Query::group_count, "get_num_groups", "NUM_GROUPS", "gridDim"},
    {Query::global_size, "get_global_size", "GLOBAL_SIZE", ""},
};

/// The query that starts at `at`, and how many words it has.
std::optional<std::pair<std::string, std::size_t>> query_at(const Words& words, std::size_t at) {
    for (const QuerySpelling& spelling : query_spellings) {
        if (words.is(at, {spelling.opencl, spelling.portable}) && words.is(at + 2, {"0", "1", "2"})) {
            return std::pair(query_word(spelling.query, words[at + 2][0] - '0'), 4);
        }
        if (words[at] == spelling.cuda && words.is(at + 2, {"x", "y", "z"})) {
            return std::pair(query_word(spelling.query, words[at + 2][0] - 'x'), 3);
        }
    }
    return std::nullopt;
}

bool is_number_type(const Words& words, Phrase phrase) {
    return !phrase.empty() && phrase.end - phrase.begin < 5 &&
           (builtin_type(words.text(phrase)) || words.is(phrase.begin, {"size_t", "ptrdiff_t", "unsigned"})) &&
           words[phrase.end - 1] != "*";
}

Words simplified(const Words& words) {
    std::vector<std::string> result;
    for (std::size_t at = 0; at < words.size();) {
        if (const auto query = query_at(words, at)) {
            result.push_back(query->first);
            at += query->second;
        } else if (words[at] == "(" && words[at - 1] != "sizeof" && is_number_type(words, words.inside(at))) {
            at = words.partner(at) + 1;
        } else if (words[at] == "static_cast") {
            at = words.forward_to(at, {">"}) + 1;
        } else if (words.is(at, {"std"}) && words[at + 1] == "::") {
            at += 2;
        } else {
            result.push_back(words[at++]);
        }
    }
    return Words(std::move(result));
}

/// "reduce" for "ns::reduce<float, 256>".
std::string plain_name(const std::string& kernel) {
    const std::string name = kernel.substr(0, kernel.find('<'));
    return name.substr(name.rfind(':') + 1);
}

/// The brace that opens the body, when `at` is the name in a function's definition.
std::optional<std::size_t> body_after(const Words& words, std::size_t at) {
    if (words[at + 1] != "(" || words.is(at - 1, {".", "->", "=", "(", ";", "{", "return"})) {
        return std::nullopt;
    }
    const std::size_t next = words.forward_to(at + 1, {"{", ";", ","});
    return words[next] == "{" ? std::optional(next) : std::nullopt;
}

std::size_t whole_number(const std::string& word) {
    return parse_number<std::size_t>(word).value_or(0);
}

} // namespace

std::string query_word(Query query, unsigned dimension) {
    return {'$', static_cast<char>(query), static_cast<char>('0' + dimension)};
}

KernelText::KernelText(const Source* source, const KernelInfo& kernel,
                       const std::map<std::string, std::string>& defines) {
    if (source == nullptr || is_binary(source->language)) {
        return;
    }
    for (const auto& [name, value] : defines) {
        macros_[name].words = Words::from(tokenize(value)).all();
    }
    std::vector<std::string_view> files{source->text};
    for (const auto& header : source->headers) {
        files.emplace_back(header.second);
    }
    const std::string name = plain_name(kernel.name);
    std::optional<std::vector<std::string>> found;
    for (const std::string_view file : files) {
        const std::vector<Token> tokens = tokenize(file);
        const Words words = Words::from(tokens);
        read_definitions(tokens, words);
        // An #if may choose between definitions, and the compiler's line tells which it took.
        auto earlier =
            std::ranges::count_if(tokens, [&](const Token& t) { return t.is(name) && t.line < kernel.line; });
        bool settled = found.has_value();
        for (std::size_t at = 0; at < words.size() && !settled; ++at) {
            if (words[at] != name) {
                continue;
            }
            if (const std::optional<std::size_t> body = body_after(words, at)) {
                found = words.slice(words.inside(*body));
                bind_template(words, at, kernel.name);
                settled = earlier <= 0;
            }
            --earlier;
        }
    }
    for (const std::string& word : found.value_or(std::vector<std::string>())) {
        if (const auto macro = macros_.find(word);
            macro != macros_.end() && !macro->second.parameters && !used_.contains(word)) {
            used_[word] = simplified(expanded({word}));
        }
    }
    body_ = simplified(expanded(found.value_or(std::vector<std::string>())));
}

void KernelText::read_definitions(const std::vector<Token>& tokens, const Words& words) {
    for (const Token& token : tokens) {
        const std::vector<Token> parts =
            token.kind == TokenKind::directive ? directive_tokens(token) : std::vector<Token>();
        if (parts.size() < 2 || !parts[0].is("define")) {
            continue;
        }
        const Words line = Words::from(parts);
        Macro macro{.words = line.slice({2, line.size()})};
        if (line[2] == "(" && parts[2].text.data() == parts[1].text.data() + parts[1].text.size()) {
            macro = {line.slice(line.inside(2)), line.slice({line.partner(2) + 1, line.size()})};
            std::erase(*macro.parameters, ",");
        }
        macros_.emplace(line[1], std::move(macro));
    }
    for (std::size_t at = 0; at < words.size(); at = std::max(at, words.partner(at)) + 1) {
        if (words.is(at, {"const", "constexpr", "__constant", "constant"})) {
            if (const std::size_t equals = words.forward_to(at, {"=", ";", "(", "[", "{"}); words[equals] == "=") {
                Macro constant{.words = words.slice({equals, words.forward_to(equals, {";", ","})})};
                constant.words[0] = "(";
                constant.words.emplace_back(")");
                macros_.emplace(words[equals - 1], std::move(constant));
            }
        } else if (words[at] == "struct") {
            if (const std::size_t open = words.forward_to(at, {"{", ";", ",", "="}); words[open] == "{") {
                structs_[words[open - 1]] = structs_[words[words.partner(open) + 1]] = words.slice(words.inside(open));
            }
        } else if (const std::size_t end = words[at] == "typedef" ? words.forward_to(at, {";", "{"}) : 0;
                   end > 0 && is_number_type(words, {at + 1, end - 1})) {
            macros_.emplace(words[end - 1], Macro{.words = words.slice({at + 1, end - 1})});
        }
    }
}

void KernelText::bind_template(const Words& words, std::size_t name, const std::string& instance) {
    const std::size_t start = words.back_to(name, {";", "}"});
    const Words given = Words::from(tokenize(instance));
    if (words[start] != "template") {
        return;
    }
    const std::vector<Phrase> parameters = words.split({start + 2, words.forward_to(start, {">"})}, ",");
    const std::vector<Phrase> values = given.split({given.forward_to(0, {"<"}) + 1, given.size() - 1}, ",");
    for (std::size_t index = 0; index < std::min(parameters.size(), values.size()); ++index) {
        const std::size_t end = std::min(parameters[index].end, words.forward_to(parameters[index].begin, {"="}));
        macros_[words[end - 1]] = {.words = expanded(given.slice(values[index])).all()};
    }
}

void KernelText::expand(const Words& words, std::vector<std::string>& open, std::vector<std::string>& result) const {
    constexpr std::size_t deepest = 32;
    for (std::size_t at = 0; at < words.size() && budget_ > 0; ++at, budget_ -= budget_ > 0 ? 1 : 0) {
        const auto macro = macros_.find(words[at]);
        if (macro == macros_.end() || open.size() == deepest || std::ranges::count(open, words[at]) > 0 ||
            words[at - 1] == "." || (macro->second.parameters && words[at + 1] != "(")) {
            result.push_back(words[at]);
            continue;
        }
        const std::vector<std::string> names = macro->second.parameters.value_or(std::vector<std::string>());
        std::vector<Phrase> arguments;
        if (macro->second.parameters) {
            arguments = words.split(words.inside(at + 1), ",");
            at = words.partner(at + 1);
        }
        std::vector<std::string> replacement;
        for (const std::string& word : macro->second.words) {
            const auto index = static_cast<std::size_t>(std::ranges::find(names, word) - names.begin());
            const bool is_argument = index < std::min(names.size(), arguments.size()) && replacement.size() < budget_;
            std::ranges::move(is_argument ? words.slice(arguments[index]) : std::vector{word},
                              std::back_inserter(replacement));
        }
        open.push_back(macro->first);
        expand(Words(std::move(replacement)), open, result);
        open.pop_back();
    }
}

Words KernelText::expanded(std::vector<std::string> words) const {
    std::vector<std::string> open;
    std::vector<std::string> result;
    expand(Words(std::move(words)), open, result);
    return Words(std::move(result));
}

bool KernelText::asks(Query query, unsigned dimension) const {
    return std::ranges::count(body_.all(), query_word(query, dimension)) > 0;
}

std::vector<StructField> KernelText::fields_of(const Parameter& parameter) const {
    const std::vector<std::string> spelling = Words::from(tokenize(parameter.type_name)).all();
    const auto name = std::ranges::find_if(
        spelling, [&](const std::string& word) { return word != "struct" && structs_.contains(word); });
    const Words members = name != spelling.end() ? expanded(structs_.at(*name)) : Words();
    std::vector<StructField> fields;
    std::size_t size = 0;
    std::size_t widest = 1;
    for (const Phrase member : members.split({0, std::max<std::size_t>(members.size(), 1) - 1}, ";")) {
        const std::size_t first = members.forward_to(member.begin, {",", "[", ";"}) - 1;
        const std::string type_name = members.text({member.begin + (members[member.begin] == "const" ? 1 : 0), first});
        const std::optional<BuiltinType> type = builtin_type(type_name);
        if (!type || type->lanes == 3) {
            return {};
        }
        const std::size_t alignment = size_of(type->element) * type->lanes;
        for (const Phrase declarator : members.split({first, member.end}, ",")) {
            const std::size_t count =
                members[declarator.begin + 1] == "[" ? whole_number(members[declarator.begin + 2]) : 1;
            if (count == 0 || count > parameter.size) {
                return {};
            }
            fields.push_back({members[declarator.begin],
                              type->lanes > 1 ? type_name : std::string(to_string(type->element)), type->element,
                              count * type->lanes});
            size = (size + alignment - 1) / alignment * alignment + count * alignment;
            widest = std::max(widest, alignment);
        }
    }
    return (size + widest - 1) / widest * widest == parameter.size ? fields : std::vector<StructField>();
}

} // namespace lathe::guessing
