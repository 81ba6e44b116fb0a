// Keeps tests away from the user's own data and caches.
#pragma once

#include <lathe/base/files.hpp>

#include <filesystem>

namespace lathe::test {

/// While it lives, the XDG folders are empty temporary ones. Make one in main(), before any thread starts.
/// PoCL's own cache stays in the build folder, since filling it takes most of a cold test run.
class Sandbox {
public:
    Sandbox();

private:
    ScratchDirectory home_;
};

/// A file under tests/, such as "core/experiment/fixtures/format-1.lathe.toml".
[[nodiscard]] std::filesystem::path test_file(const std::filesystem::path& relative);

} // namespace lathe::test
