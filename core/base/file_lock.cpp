#include "file_lock.hpp"

#include "error.hpp"

#include <fmt/core.h>

#include <fcntl.h>
#include <sys/file.h>

namespace lathe {

Descriptor lock_file(const std::filesystem::path& path) {
    std::error_code error;
    if (std::filesystem::create_directories(path.parent_path(), error); !error) {
        Descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
        if (file && ::flock(file.get(), LOCK_EX) == 0) {
            return file;
        }
        error.assign(errno, std::generic_category());
    }
    throw Error(ErrorCategory::storage,
                fmt::format("cannot write in {}: {}", path.parent_path().string(), error.message()));
}

} // namespace lathe
