#include "files.hpp"

#include "error.hpp"

#include <fmt/core.h>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <vector>

namespace lathe {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void fail(ErrorCategory category, std::string_view verb, const fs::path& path, int code = errno) {
    throw Error(category, fmt::format("cannot {} {}: {}", verb, path.string(), std::generic_category().message(code)));
}

std::pair<Descriptor, std::size_t> open_regular(const fs::path& path) {
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    struct stat status {};
    if (!file || ::fstat(file.get(), &status) != 0) {
        fail(ErrorCategory::input, "read", path);
    }
    if (!S_ISREG(status.st_mode)) {
        throw Error(ErrorCategory::input, fmt::format("cannot read {}: it is {}", path.string(),
                                                      S_ISDIR(status.st_mode) ? "a folder" : "not a regular file"));
    }
    return {std::move(file), static_cast<std::size_t>(status.st_size)};
}

bool write_all(int fd, std::string_view text) {
    while (!text.empty()) {
        const ssize_t count = ::write(fd, text.data(), text.size());
        if (count < 0 && errno != EINTR) {
            return false;
        }
        text.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    }
    return true;
}

} // namespace

Descriptor::~Descriptor() {
    if (fd_ >= 0) {
        ::close(fd_);
    }
}

Bytes read_file(const fs::path& path) {
    const auto opened = open_regular(path);
    std::size_t done = 0;
    const Bytes bytes = Bytes::build(opened.second, [&](std::span<std::byte> target) {
        while (done < target.size()) {
            const ssize_t count = ::read(opened.first.get(), target.data() + done, target.size() - done);
            if (count == 0) {
                return;
            }
            if (count < 0 && errno != EINTR) {
                fail(ErrorCategory::input, "read", path);
            }
            done += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
        }
    });
    return bytes.slice(0, done);
}

Bytes map_file(const fs::path& path) {
    const auto opened = open_regular(path);
    const std::size_t size = opened.second;
    if (size == 0) {
        return {};
    }
    void* address = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, opened.first.get(), 0);
    if (address == MAP_FAILED) {
        fail(ErrorCategory::input, "map", path);
    }
    return {std::shared_ptr<void>(address, [size](void* mapping) { ::munmap(mapping, size); }),
            {static_cast<const std::byte*>(address), size}};
}

void write_file(const fs::path& path, std::initializer_list<std::string_view> parts, Durability durability) {
    std::error_code error;
    const fs::path target = fs::weakly_canonical(fs::absolute(path, error), error);
    if (!error) {
        fs::create_directories(target.parent_path(), error);
    }
    if (error) {
        fail(ErrorCategory::storage, "write", path, error.value());
    }
    struct stat old {};
    const bool replaces = ::stat(target.c_str(), &old) == 0;
    if (replaces && !S_ISREG(old.st_mode)) {
        throw Error(ErrorCategory::storage, fmt::format("cannot write {}: it is not a regular file", path.string()));
    }
    if (replaces && ::access(target.c_str(), W_OK) != 0) {
        fail(ErrorCategory::storage, "write", path);
    }

    static std::atomic<unsigned> serial{0};
    const fs::path draft = target.parent_path() / fmt::format(".lathe-{}-{}.part", ::getpid(), serial++);
    const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666));
    const bool written =
        file && (!replaces || ::fchmod(file.get(), old.st_mode & 07777U) == 0) &&
        std::all_of(parts.begin(), parts.end(), [&](std::string_view part) { return write_all(file.get(), part); }) &&
        (durability == Durability::cache || ::fsync(file.get()) == 0) && ::rename(draft.c_str(), target.c_str()) == 0;
    if (!written) {
        const int code = errno;
        ::unlink(draft.c_str());
        fail(ErrorCategory::storage, "write", path, code);
    }
}

void touch_file(const fs::path& path) noexcept {
    ::utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
}

void trim_directory(const fs::path& directory, std::uintmax_t quota) noexcept {
    struct File {
        fs::file_time_type used;
        std::uintmax_t size;
        fs::path path;
    };
    std::vector<File> files;
    std::uintmax_t total = 0;
    std::error_code error;
    for (fs::directory_iterator entry(directory, error), end; !error && entry != end; entry.increment(error)) {
        std::error_code gone; // Another process may be trimming too.
        File file{entry->last_write_time(gone), entry->file_size(gone), entry->path()};
        if (!gone) {
            total += file.size;
            files.push_back(std::move(file));
        }
    }
    std::sort(files.begin(), files.end(), [](const File& a, const File& b) { return a.used < b.used; });
    for (auto file = files.begin(); total > quota && file != files.end(); ++file) {
        fs::remove(file->path, error);
        total -= file->size;
    }
}

ScratchDirectory::ScratchDirectory() {
    std::error_code error;
    const fs::path parent = fs::temp_directory_path(error);
    std::string name = (parent / "lathe-XXXXXX").string();
    if (error || ::mkdtemp(name.data()) == nullptr) {
        fail(ErrorCategory::storage, "create a temporary folder in", error ? "$TMPDIR" : parent,
             error ? error.value() : errno);
    }
    path_ = name;
}

ScratchDirectory::~ScratchDirectory() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

} // namespace lathe
