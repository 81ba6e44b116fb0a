#include "full_disk.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/compute/compilation.hpp>

#include <algorithm>

namespace lathe {
namespace {

[[noreturn]] void report_full_disk() {
    throw Error(ErrorCategory::storage, "a disk is full, so the kernel could not be compiled; make room in $TMPDIR "
                                        "(/tmp) and in $XDG_CACHE_HOME (~/.cache)");
}

} // namespace

void blame_full_disk(std::string_view printed) {
    // Workers and their compilers speak the C locale.
    for (const std::string_view sign : {"No space left on device", "Disk quota exceeded"}) {
        if (printed.find(sign) != std::string_view::npos) {
            report_full_disk();
        }
    }
}

void blame_full_disk(const Error& error) {
    blame_full_disk(error.what());
    const auto* compile = dynamic_cast<const CompileError*>(&error);
    if (compile == nullptr) {
        return;
    }
    blame_full_disk(compile->log());
    // PoCL compiles within its cache, and gives no reason when it cannot write there.
    constexpr std::uintmax_t least_room = 1U << 20U;
    std::error_code absent;
    if (std::ranges::none_of(compile->diagnostics(), [](const Diagnostic& it) { return it.line > 0; }) &&
        std::filesystem::space(cache_directory().parent_path() / "pocl", absent).available < least_room) {
        report_full_disk();
    }
}

} // namespace lathe
