// Reading, mapping and atomically writing files. Specific to POSIX.
#pragma once

#include "bytes.hpp"

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <string_view>
#include <utility>

namespace lathe {

/// Owns a file descriptor.
class Descriptor {
public:
    Descriptor() = default;
    explicit Descriptor(int fd) : fd_(fd) {}
    Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(fd_, other.fd_);
        return *this;
    }
    ~Descriptor();

    [[nodiscard]] int get() const { return fd_; }
    explicit operator bool() const { return fd_ >= 0; }

private:
    int fd_ = -1;
};

/// A copy of a regular file's contents. Throws an input Error that names the file and the cause.
[[nodiscard]] Bytes read_file(const std::filesystem::path& path);

/// Like read_file, but mapped. Only for files that nobody truncates: that would kill the reader.
[[nodiscard]] Bytes map_file(const std::filesystem::path& path);

enum class Durability : std::uint8_t {
    cache,   ///< Whole or absent after a kill.
    document ///< Also flushed to the disk first, so the same holds after a power cut.
};

/// Replaces a file with the concatenation of `parts`, all at once or not at all. Creates missing folders, follows a
/// symbolic link and keeps the old file's permissions. Throws a storage Error.
void write_file(const std::filesystem::path& path, std::initializer_list<std::string_view> parts,
                Durability durability = Durability::document);

/// Marks a file as just used, for trim_directory.
void touch_file(const std::filesystem::path& path) noexcept;

/// Removes the least recently used files of a folder until it holds at most `quota` bytes.
void trim_directory(const std::filesystem::path& directory, std::uintmax_t quota) noexcept;

/// A private temporary folder, removed with its contents.
class ScratchDirectory {
public:
    ScratchDirectory();
    ~ScratchDirectory();
    ScratchDirectory(const ScratchDirectory&) = delete;
    ScratchDirectory& operator=(const ScratchDirectory&) = delete;

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

} // namespace lathe
