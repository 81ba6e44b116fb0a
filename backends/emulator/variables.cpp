#include "variables.hpp"

#include <lathe/compute/cxx_signature.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <sstream>

namespace lathe::emulator {
namespace {

/// One line of assembler text: "\t.size\tx, 16" is {".size", "x", "16"}, and "x:" is {"x:"}.
std::vector<std::string> words_of(std::string line) {
    std::replace(line.begin(), line.end(), ',', ' ');
    std::istringstream stream(line);
    return {std::istream_iterator<std::string>(stream), {}};
}

/// Follows the directives that change the section.
void note_section(const std::vector<std::string>& words, std::string& section) {
    if (words[0] == ".text" || words[0] == ".data" || words[0] == ".bss") {
        section = words[0];
    } else if (words[0] == ".section" && words.size() > 1) {
        section = words[1];
    }
}

bool is_data(const std::string& directive) {
    constexpr std::array names{".zero", ".byte", ".value", ".hword",  ".long",
                               ".word", ".quad", ".xword", ".string", ".ascii"};
    return std::count(names.begin(), names.end(), directive) > 0;
}

bool is_the_sources_own(const std::string& symbol) {
    constexpr std::array indices{"threadIdx", "blockIdx",      "blockDim",
                                 "gridDim",   "lathe_runtime", "lathe_launch_geometry"};
    constexpr std::array compilers{".", "__", "DW.", "_ZT", "_ZG", "_ZSt", "_ZNSt"};
    return std::count(indices.begin(), indices.end(), symbol) == 0 && symbol.find('.') == std::string::npos &&
           std::none_of(compilers.begin(), compilers.end(),
                        [&](const char* start) { return symbol.starts_with(start); });
}

/// The thread-local symbol that an instruction names, in x86-64's spelling or AArch64's. Empty when there is none.
std::string thread_local_in(const std::vector<std::string>& words) {
    constexpr std::string_view descriptor = ":tlsdesc:";
    for (const std::string& word : words) {
        if (const std::size_t at = word.find("@tlsgd"); at != std::string::npos) {
            return word.substr(0, at);
        }
        if (word.starts_with(descriptor)) {
            return word.substr(descriptor.size());
        }
    }
    return "";
}

std::string zone() {
    return fmt::format("\t.zero {}\n", zone_bytes);
}

std::string definitions(const std::vector<Variable>& variables) {
    std::string text =
        fmt::format("\t.section .tbss,\"awT\",%nobits\n\t.balign 128\n{}\t.globl {}\n", zone(), dynamic_shared_symbol);
    std::string table;
    for (const Variable& variable : variables) {
        text += variable.bytes == 0 ? variable.symbol + ":\n" : "";
        table += fmt::format("{} {} {} ", variable.symbol, static_cast<int>(variable.space), variable.bytes);
    }
    return text + fmt::format("\t.type {0}, %tls_object\n{0}:\n\t.zero {1}\n{2}"
                              "\t.section .rodata\n\t.globl {3}\n{3}:\n\t.string \"{4}\"\n",
                              dynamic_shared_symbol, shared_memory_bytes, zone(), variables_symbol, table);
}

} // namespace

std::string Variable::name() const {
    const std::string text = demangled(symbol);
    return function().empty() ? text : text.substr(text.rfind("::") + 2);
}

std::string Variable::function() const {
    const std::string text = demangled(symbol);
    return symbol.starts_with("_ZZ") ? text.substr(0, text.rfind("::")) : "";
}

Linkable lay_out_variables(const std::string& listing) {
    Linkable result;
    std::set<std::string> objects;
    std::set<std::string> labels;
    std::set<std::string> thread_locals;
    std::map<std::string, std::size_t> sizes;
    bool in_variable = false;
    std::string section;
    std::istringstream lines(listing);
    for (std::string line; std::getline(lines, line);) {
        const std::vector<std::string> words = words_of(line);
        if (words.empty()) {
            continue;
        }
        note_section(words, section);
        if (in_variable && !is_data(words[0])) {
            result.assembly += zone();
            in_variable = false;
        }
        if (words[0] == ".type" && words.size() == 3 && words[2].ends_with("object") && is_the_sources_own(words[1])) {
            objects.insert(words[1]);
            // A unique symbol would be shared with every other build of the source in this process.
            line = fmt::format("\t.type {0}, %object\n\t.weak {0}", words[1]);
        } else if (words[0] == ".size" && words.size() == 3 && objects.contains(words[1])) {
            sizes[words[1]] = std::stoul(words[2]);
        } else if (words[0] == ".local" && words.size() == 2 && is_the_sources_own(words[1])) {
            line = "";
        } else if (words[0] == ".comm" && words.size() == 4 && is_the_sources_own(words[1])) {
            line =
                fmt::format("\t.pushsection .bss\n\t.balign 128\n{0}\t.globl {1}\n{1}:\n\t.zero {2}\n{0}\t.popsection",
                            zone(), words[1], words[2]);
            result.variables.push_back({words[1], MemorySpace::global});
            sizes[words[1]] = std::stoul(words[2]);
        } else if (const std::string label = words[0].substr(0, words[0].size() - 1); words[0].ends_with(':')) {
            labels.insert(label);
            const bool shared = section.starts_with(".tbss") || section.starts_with(".tdata");
            const bool fixed = section.starts_with(".rodata") || section.starts_with(".data.rel.ro");
            if (objects.contains(label)) {
                result.variables.push_back({label, shared  ? MemorySpace::shared
                                                   : fixed ? MemorySpace::constant
                                                           : MemorySpace::global});
                result.assembly += "\t.balign 128\n" + zone();
                in_variable = true;
            }
        } else if (std::string symbol = thread_local_in(words); !symbol.empty()) {
            thread_locals.insert(std::move(symbol));
        }
        result.assembly += line;
        result.assembly += '\n';
    }

    for (Variable& variable : result.variables) {
        variable.bytes = std::max<std::size_t>(sizes[variable.symbol], 1);
    }
    for (const std::string& symbol : thread_locals) {
        if (!labels.contains(symbol)) {
            result.variables.push_back({symbol, MemorySpace::shared, 0});
        }
    }
    result.assembly += definitions(result.variables);
    return result;
}

std::vector<Variable> parse_variables(const std::string& text) {
    std::vector<Variable> variables;
    std::istringstream words(text);
    Variable variable;
    for (int space = 0; words >> variable.symbol >> space >> variable.bytes;) {
        variable.space = static_cast<MemorySpace>(space);
        variables.push_back(variable);
    }
    return variables;
}

std::vector<std::string> kernel_symbols(const std::string& listing) {
    std::vector<std::string> symbols;
    std::string section;
    std::istringstream lines(listing);
    for (std::string line; std::getline(lines, line);) {
        if (const std::vector<std::string> words = words_of(line); !words.empty()) {
            note_section(words, section);
            if (section == ".text.lathe_kernel" && words[0] == ".type" && words.back().ends_with("function")) {
                symbols.push_back(words[1]);
            }
        }
    }
    return symbols;
}

} // namespace lathe::emulator
