#include "host_headers.hpp"

#include <lathe/source/flatten.hpp>
#include <lathe/source/host_code.hpp>
#include <lathe/source/include.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

namespace lathe::cuda {
namespace {

constexpr std::string_view missing_mark = "lathe_missing_header ";
constexpr std::string_view left_out_mark = "// lathe_left_out ";

/// Empty for a header that stays.
std::string replacement_for(const std::string& name, const std::vector<std::filesystem::path>& directories) {
    // The libraries' own headers bring types along, and kernels come to rely on that.
    static const std::map<std::string, std::string> stand_ins{{"array", "cxx_library"},
                                                              {"limits", "cxx_library"},
                                                              {"tuple", "cxx_library"},
                                                              {"type_traits", "cxx_library"},
                                                              {"utility", "cxx_library"},
                                                              {"complex", "complex_types"},
                                                              {"thrust/complex.h", "complex_types"},
                                                              {"thrust/pair.h", "thrust_types"},
                                                              {"thrust/tuple.h", "thrust_types"},
                                                              {"cub/cub.cuh", "cub"},
                                                              {"cuda.h", "driver_api"},
                                                              {"cudaTypedefs.h", "driver_api"},
                                                              {"cufft.h", "fft_types"},
                                                              {"cufftXt.h", "fft_types"}};
    if (const auto stand_in = stand_ins.find(name); stand_in != stand_ins.end()) {
        return fmt::format("#include <lathe/nvrtc/{}.h>", stand_in->second);
    }
    if (is_host_header(name)) {
        return fmt::format("#include <lathe/nvrtc/{}.h> {}{}", name.starts_with("cublas") ? "half_types" : "c_library",
                           left_out_mark, name);
    }
    std::error_code ignored;
    const bool found = std::any_of(directories.begin(), directories.end(), [&](const auto& directory) {
        return std::filesystem::exists(directory / name, ignored);
    });
    return found ? "" : fmt::format("#warning {}{}", missing_mark, name);
}

} // namespace

std::string replace_host_headers(std::string_view text, const std::vector<std::filesystem::path>& directories) {
    return replace_includes(text, [&](const Include& include) { return replacement_for(include.name, directories); });
}

void explain_missing_headers(std::vector<Diagnostic>& diagnostics) {
    const bool needed = std::any_of(diagnostics.begin(), diagnostics.end(), [](const Diagnostic& diagnostic) {
        return diagnostic.severity == Severity::error &&
               (diagnostic.message.find("undefined") != std::string::npos ||
                diagnostic.message.find("namespace") != std::string::npos ||
                diagnostic.message.find("no storage class") != std::string::npos);
    });
    for (Diagnostic& diagnostic : diagnostics) {
        if (const std::size_t at = diagnostic.message.find(missing_mark); at != std::string::npos) {
            diagnostic.missing_header = diagnostic.message.substr(at + missing_mark.size());
            diagnostic.severity = needed ? Severity::error : Severity::warning;
            diagnostic.column = 0;
            diagnostic.message = fmt::format("the header {} was not found{}", diagnostic.missing_header,
                                             needed ? "" : ", and is left out");
        }
    }
}

void explain_left_out_libraries(std::vector<Diagnostic>& diagnostics, std::string_view log, std::string_view text) {
    if (std::none_of(diagnostics.begin(), diagnostics.end(),
                     [](const auto& d) { return d.severity == Severity::error; })) {
        return;
    }
    // How a library's headers start, and how its names do. The log quotes each line that has an error.
    constexpr std::array<std::pair<std::string_view, std::string_view>, 7> libraries{{{"thrust/", "thrust::"},
                                                                                      {"cublas", "cublas"},
                                                                                      {"cudnn", "cudnn"},
                                                                                      {"cusparse", "cusparse"},
                                                                                      {"cusolver", "cusolver"},
                                                                                      {"nccl", "nccl"},
                                                                                      {"cub/device/", "cub::Device"}}};
    const std::vector<Token> tokens = tokenize(text);
    for (const auto& library : libraries) {
        const std::string mark = fmt::format("{}{}", left_out_mark, library.first);
        const auto include = std::find_if(tokens.begin(), tokens.end(), [&](const Token& token) {
            return token.text.find(mark) != std::string_view::npos;
        });
        if (include != tokens.end() && log.find(library.second) != std::string_view::npos) {
            const Place place = original_place(tokens, include->line);
            const std::string_view header = include->text.substr(include->text.find(mark) + left_out_mark.size());
            diagnostics.insert(
                diagnostics.begin(),
                {place.file, place.line, 0, Severity::error,
                 fmt::format("{} needs a host compiler and is left out, so device code cannot use it", header)});
        }
    }
}

} // namespace lathe::cuda
