// Compiled programs on disk, one file an entry.
#pragma once

#include "driver.hpp"

#include <filesystem>
#include <optional>

namespace lathe {

/// Safe to share between processes. It only ever saves time: an entry that is damaged, or of another format, is
/// a miss, and one that cannot be written is left out.
class ProgramCache {
public:
    static constexpr int format = 1;
    static constexpr std::uintmax_t default_quota = std::uintmax_t{512} << 20U;

    explicit ProgramCache(std::filesystem::path directory, std::uintmax_t quota = default_quota);
    /// The one under cache_directory().
    [[nodiscard]] static ProgramCache standard();

    /// Covers the text with its headers and defines, the options, the kernels asked for, and the compiler's identity,
    /// which names the device and the driver. Each format has keys of its own, so versions leave each other alone.
    [[nodiscard]] static std::string key(const driver::Unit& unit, const std::string& compiler_identity);

    [[nodiscard]] std::optional<Compilation> find(const std::string& key) const;
    /// Evicts the least recently used entries past the quota.
    void store(const std::string& key, const Compilation& compilation) const;

private:
    std::filesystem::path directory_;
    std::uintmax_t quota_;
};

} // namespace lathe
