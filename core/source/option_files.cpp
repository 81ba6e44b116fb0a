#include "option_files.hpp"

#include <lathe/base/error.hpp>
#include <lathe/base/files.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <iomanip>
#include <set>
#include <sstream>

namespace lathe {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_files = 50'000;

/// Adds whatever exists of "PATH", "-isystemPATH", "-isystem PATH", "--name=PATH", "-Wp,-I,PATH" and "@FILE".
void add_paths(std::string_view option, std::set<fs::path>& paths) {
    constexpr std::array<std::string_view, 9> prefixes{"-I",       "-isystem", "-iquote", "-idirafter", "-include",
                                                       "-imacros", "-L",       "-B",      "@"};
    const auto* prefix = std::find_if(prefixes.begin(), prefixes.end(), [&](auto p) { return option.starts_with(p); });
    std::string_view rest = option.substr(prefix == prefixes.end() ? 0 : prefix->size());
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(" =")));
    std::error_code ignored;
    if (!rest.starts_with('-') && fs::exists(rest, ignored)) {
        if (paths.insert(fs::absolute(rest)).second && option.starts_with('@') && fs::is_regular_file(rest, ignored)) {
            std::istringstream words{std::string(read_file(rest).text())};
            for (std::string word; words >> std::quoted(word);) {
                add_paths(word, paths);
            }
        }
    } else if (option.find_first_of(",= ") != std::string_view::npos && !option.starts_with("-D")) {
        for (std::size_t at = 0, end = 0; at < option.size(); at = end + 1) {
            end = std::min(option.size(), option.find_first_of(",= ", at));
            add_paths(option.substr(at, end - at), paths);
        }
    }
}

std::string stamp(const fs::path& file) {
    std::error_code ignored;
    return fmt::format("{} {} {}\n", file.string(), fs::file_size(file, ignored),
                       fs::last_write_time(file, ignored).time_since_epoch().count());
}

/// The contents of the headers that `text` leads to.
std::string included_from(const std::string& text, const std::vector<std::string>& folders) {
    const fs::path root = "/options.cpp";
    const Source all = Source::from_file(root, folders, [&](const fs::path& path) -> std::optional<std::string> {
        if (std::error_code ignored; path != root && fs::is_regular_file(path, ignored)) {
            const Bytes bytes = read_file(path);
            return bytes.text().find('\0') == std::string_view::npos ? std::string(bytes.text()) : "";
        }
        return path == root ? std::optional(text) : std::nullopt;
    });
    std::string ids;
    for (const auto& [path, contents] : all.headers) {
        ids += path + content_id(contents);
    }
    return ids;
}

std::string never_the_same() {
    return std::to_string(std::chrono::system_clock::now().time_since_epoch().count());
}

} // namespace

std::string option_files_id(const Source& source, const std::vector<std::string>& flags) try {
    std::set<fs::path> paths;
    for (const std::string& flag : flags) {
        add_paths(flag, paths);
    }
    if (paths.empty() || is_binary(source.language)) {
        return "";
    }
    // The listing covers libraries, and includes that only a preprocessor could follow.
    std::set<std::string> stamps;
    std::vector<std::string> folders;
    std::string text;
    for (const fs::path& path : paths) {
        if (!fs::is_directory(path)) {
            stamps.insert(stamp(path));
            text += fmt::format("#include \"{}\"\n", path.string());
            continue;
        }
        folders.push_back(path.string());
        for (const auto& entry :
             fs::recursive_directory_iterator(path, fs::directory_options::skip_permission_denied)) {
            stamps.insert(stamp(entry.path()));
            if (stamps.size() > most_files) {
                return never_the_same();
            }
        }
    }
    text += source.text;
    for (const auto& header : source.headers) {
        text += "\n\n" + header.second;
    }
    std::string all = included_from(text, folders);
    std::for_each(stamps.begin(), stamps.end(), [&](const std::string& line) { all += line; });
    return content_id(all);
} catch (const Error&) {
    return never_the_same();
} catch (const fs::filesystem_error&) {
    return never_the_same();
}

} // namespace lathe
