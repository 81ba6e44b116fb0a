#include "guess.hpp"

#include "experiment_edit.hpp"

#include <lathe/base/text.hpp>
#include <lathe/source/token.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lathe {

std::string bare_experiment(const std::string& source_path) {
    return fmt::format("format = {}\n\n[[step]]\nsource = {}\n", experiment_format, toml_string(source_path));
}

bool needs_guess(const StepKeys& keys) {
    return keys.source && !keys.args;
}

Language guess_language(std::string_view text) {
    const std::vector<Token> tokens = tokenize(text);
    int cuda = 0;
    int opencl = 0;
    for (std::size_t index = 0; index < tokens.size(); ++index) {
        const std::string_view word = tokens[index].text;
        const std::string_view next = index + 1 < tokens.size() ? tokens[index + 1].text : "";
        if (tokens[index].kind == TokenKind::directive && word.find("<lathe/portable.h>") != std::string_view::npos) {
            return Language::portable;
        }
        if (word == "." && next == "entry" && text.find(".target") != std::string_view::npos) {
            return Language::cuda_binary;
        }
        cuda += is_any(word, {"__global__", "__device__", "__shared__", "__syncthreads", "threadIdx", "blockIdx"});
        opencl += is_any(word, {"__kernel", "__global", "get_global_id", "get_local_id", "get_group_id"}) ||
                  (word == "kernel" && (next == "void" || next == "__attribute__"));
    }
    if (cuda == 0 && opencl == 0) {
        return Language::cpp;
    }
    return cuda > opencl ? Language::cuda : Language::opencl;
}

} // namespace lathe
