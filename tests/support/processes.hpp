// Finds the workers that a test has started, and waits for other processes.
#pragma once

#include <lathe/base/directories.hpp>
#include <lathe/base/process.hpp>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <thread>

namespace lathe::test {

/// Gives up after a minute.
template <typename Condition>
bool eventually(const Condition& holds) {
    for (int round = 0; round < 3000 && !holds(); ++round) {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    return holds();
}

/// The workers, without their relays, that keep their caches in `folder`. So they are this test's own.
inline std::vector<int> workers_caching_in(const std::filesystem::path& folder) {
    std::vector<int> ids;
    for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
        std::string name;
        std::ifstream(entry.path() / "comm") >> name;
        int marks = 0;
        std::ifstream variables(entry.path() / "environ");
        for (std::string line; name == "lathe-worker" && std::getline(variables, line, '\0');) {
            marks += line == "XDG_CACHE_HOME=" + folder.string() || line.starts_with("LATHE_WORKER_SCRATCH=") ? 1 : 0;
        }
        if (marks == 2) {
            ids.push_back(std::stoi(entry.path().filename()));
        }
    }
    return ids;
}

inline std::vector<int> own_workers() {
    return workers_caching_in(environment("XDG_CACHE_HOME"));
}

inline void kill_all(const std::vector<int>& processes) {
    std::ranges::for_each(processes, [](int id) { ::kill(id, SIGKILL); });
}

inline void kill_own_workers() {
    kill_all(own_workers());
}

} // namespace lathe::test
