// Separates a step's include folders, which Lathe searches itself, from the options that go to the compiler.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

namespace lathe {

struct SplitOptions {
    std::vector<std::string> include_directories;
    std::vector<std::string> flags;
};

/// Takes "-Idir", "-I dir", and "-I" followed by "dir". The same goes for -iquote, and for -isystem and -idirafter
/// with a relative folder: those are the project's own, and the compiler does not run in its folder.
[[nodiscard]] inline SplitOptions split_options(const std::vector<std::string>& options) {
    constexpr std::array<std::string_view, 4> names{"-iquote", "-I", "-isystem", "-idirafter"}; // In order of search.
    SplitOptions split;
    std::array<std::vector<std::string>, names.size()> folders;
    for (auto option = options.begin(); option != options.end(); ++option) {
        const auto* name = std::find_if(names.begin(), names.end(), [&](auto n) { return option->starts_with(n); });
        if (name == names.end()) {
            split.flags.push_back(*option);
            continue;
        }
        const std::size_t start = option->find_first_not_of(' ', name->size());
        if (start == std::string::npos && option + 1 == options.end()) {
            break;
        }
        std::string folder = start != std::string::npos ? option->substr(start) : *++option;
        if (folder.starts_with('/') && (*name == "-isystem" || *name == "-idirafter")) {
            split.flags.push_back(std::string(*name) + folder);
        } else {
            folders.at(name - names.begin()).push_back(std::move(folder));
        }
    }
    for (const std::vector<std::string>& group : folders) {
        split.include_directories.insert(split.include_directories.end(), group.begin(), group.end());
    }
    return split;
}

} // namespace lathe
