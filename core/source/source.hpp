// A kernel's text together with the headers it includes, so that it compiles the same on any machine.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace lathe {

enum class Language : std::uint8_t {
    cpp,           ///< A C++ function for the CPU.
    opencl,        ///< OpenCL C.
    cuda,          ///< CUDA C++.
    portable,      ///< Includes <lathe/portable.h>: runs on OpenCL and CUDA.
    cuda_binary,   ///< PTX, a cubin or a fat binary.
    opencl_binary, ///< What an OpenCL driver gave as a program's binary.
};

[[nodiscard]] std::string_view to_string(Language language);
[[nodiscard]] bool is_binary(Language language);
/// The frameworks that run a language, the preferred one first.
[[nodiscard]] std::vector<std::string> frameworks_for(Language language);
/// By extension alone, so never `portable`. Nothing for a file that is not a kernel.
[[nodiscard]] std::optional<Language> language_of(const std::filesystem::path& path);

/// Gives a file's contents, or nothing when there is no such file.
using FileReader = std::function<std::optional<std::string>(const std::filesystem::path&)>;

struct Source {
    Language language = Language::portable;
    std::string text;
    std::string name = "kernel";                ///< Shown in diagnostics. Quoted includes are looked up beside it.
    std::map<std::string, std::string> headers; ///< By normalised path, relative to the same folder as `name`.
    std::vector<std::string> include_directories;

    /// Reads a file and every header that it includes, directly or not, from beside the including file or from
    /// `include_directories`. Headers that are not found are left for the compiler to find or to report.
    [[nodiscard]] static Source from_file(const std::filesystem::path& path,
                                          std::vector<std::string> include_directories = {});
    [[nodiscard]] static Source from_file(const std::filesystem::path& path,
                                          std::vector<std::string> include_directories, const FileReader& reader);
};

inline constexpr std::string_view portable_header = "lathe/portable.h";

/// The most text that a source may hold once its headers are in place.
inline constexpr std::size_t max_source_bytes = std::size_t{32} << 20U;
inline constexpr std::size_t max_include_depth = 64;

} // namespace lathe
