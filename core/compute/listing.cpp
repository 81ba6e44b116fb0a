#include "listing.hpp"

#include <lathe/base/process.hpp>
#include <lathe/source/token.hpp>

#include <algorithm>
#include <charconv>
#include <map>

namespace lathe {
namespace {

/// Calls `visit` with each line, without its line break.
template <typename Visit>
void for_each_line(std::string_view text, Visit&& visit) {
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(text.size(), line.size() + 1));
        visit(line);
    }
}

std::string_view first_word(std::string_view line) {
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t")));
    return line.substr(0, line.find_first_of(" \t"));
}

int number_of(const Token& token) {
    int number = 0;
    std::from_chars(token.text.begin(), token.text.end(), number);
    return number;
}

/// NVRTC makes the names in #line directives absolute, against a folder that means nothing to the user.
std::string file_of(const Token& token) {
    const std::string name(token.text.substr(1, token.text.size() - 2));
    std::error_code ignored;
    const std::string here = std::filesystem::current_path(ignored).string() + "/";
    return name.starts_with(here) ? name.substr(here.size()) : name;
}

bool is_noise(std::string_view word) {
    constexpr std::array prefixes{".cfi_",  ".LVL",    ".LBB",   ".LBE",  ".LBI",     ".LFB",   ".LFE",  ".LVU",
                                  ".Ltext", ".Letext", ".LCOLD", ".LHOT", ".p2align", ".ident", ".size", ".type"};
    return std::any_of(prefixes.begin(), prefixes.end(), [&](const char* prefix) { return word.starts_with(prefix); });
}

void append(Assembly& assembly, std::string_view text, const std::string& file, int line) {
    constexpr std::size_t most_lines = 200'000;
    const std::string_view word = first_word(text);
    const bool repeats_blank = word.empty() && (assembly.lines.empty() || assembly.lines.back().text.empty());
    if (!repeats_blank && assembly.lines.size() < most_lines) {
        const bool code = !word.empty() && !word.starts_with('.') && !word.starts_with("//") && line > 0;
        assembly.lines.push_back({word.empty() ? "" : std::string(text), code ? file : "", code ? line : 0});
    }
}

} // namespace

Assembly parse_listing(std::string language, std::string_view text) {
    std::map<int, std::string> files; // PTX lists them at its end.
    for_each_line(text, [&](std::string_view line) {
        const auto words = first_word(line) == ".file" ? tokenize(line) : std::vector<Token>{};
        const auto name =
            std::find_if(words.rbegin(), words.rend(), [](const Token& t) { return t.text.starts_with('"'); });
        if (words.size() >= 4 && words[2].kind == TokenKind::number && name != words.rend() && name->text.size() >= 2) {
            files[number_of(words[2])] = file_of(*name);
        }
    });

    Assembly assembly{std::move(language), {}};
    int file = 0;
    int source_line = 0;
    bool hidden = false;
    for_each_line(text, [&](std::string_view line) {
        const std::string_view word = first_word(line);
        const bool probe = line.find("lathe_probe") != std::string_view::npos;
        if (word == ".loc") {
            // Code inlined from a header counts for the line that called it, where PTX tells.
            const std::size_t caller = line.find("inlined_at");
            const auto words =
                tokenize(caller == std::string_view::npos ? line.substr(line.find("loc")) : line.substr(caller));
            file = words.size() >= 3 ? number_of(words[1]) : 0;
            source_line = words.size() >= 3 ? number_of(words[2]) : 0;
        } else if (word == ".section" || word == ".text") {
            hidden =
                probe || line.find(".debug_") != std::string_view::npos || line.find(".note") != std::string_view::npos;
            source_line = 0;
        } else if (word == ".visible" || word == ".entry" || word == ".func" || word == ".globl") {
            hidden = probe && word == ".globl";
            source_line = 0;
        }
        if (!hidden && !probe && word != ".loc" && word != ".file" && !is_noise(word)) {
            append(assembly, line, files[file], source_line);
        }
    });
    return assembly;
}

std::optional<Assembly> run_disassembler(std::string language, std::vector<std::string> command,
                                         std::string_view binary) {
    ProgramOutput output;
    try {
        const ScratchDirectory scratch;
        write_file(scratch.path() / "kernel", {binary}, Durability::cache);
        command.emplace_back("kernel");
        output = run_program(command, scratch.path());
    } catch (const Error&) {
        return std::nullopt;
    }
    if (!output.status.succeeded()) {
        return std::nullopt;
    }
    Assembly assembly{std::move(language), {}};
    std::string file;
    int source_line = 0;
    for_each_line(output.text, [&](std::string_view line) {
        // nvdisasm: //## File "name", line 12 [inlined at "name", line 30]
        const auto words =
            first_word(line) == "//##" ? tokenize(line.substr(line.find("##") + 2)) : std::vector<Token>{};
        if (words.size() >= 5 && words[words.size() - 4].text.size() >= 2) {
            file = file_of(words[words.size() - 4]);
            source_line = number_of(words.back());
        } else if (line.find("lathe_probe") == std::string_view::npos) {
            source_line = first_word(line) == ".section" ? 0 : source_line;
            append(assembly, line, file, source_line);
        }
    });
    return assembly;
}

void read_ptxas_report(std::string_view log, std::vector<KernelInfo>& kernels) {
    auto kernel = kernels.end();
    for_each_line(log, [&](std::string_view line) {
        const auto number_before = [&](std::string_view unit) -> std::size_t {
            const std::size_t end = line.find(unit);
            const auto words = tokenize(line.substr(0, end == std::string_view::npos ? 0 : end));
            return words.empty() ? 0 : static_cast<std::size_t>(number_of(words.back()));
        };
        if (line.find("Function properties for") != std::string_view::npos) {
            kernel = std::find_if(kernels.begin(), kernels.end(),
                                  [&](const KernelInfo& info) { return tokenize(line).back().is(info.symbol); });
        } else if (kernel != kernels.end() && line.find("stack frame") != std::string_view::npos) {
            kernel->private_bytes = number_before(" bytes stack frame");
            kernel->spill_bytes = number_before(" bytes spill stores") + number_before(" bytes spill loads");
        } else if (kernel != kernels.end() && line.find(" registers") != std::string_view::npos) {
            kernel->registers = number_before(" registers");
            kernel->local_bytes = number_before(" bytes smem");
        }
    });
}

} // namespace lathe
