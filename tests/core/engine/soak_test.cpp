// Many mixed runs through one engine, with workers killed at random. Specific to Linux.
#include "small_project.hpp"
#include "support/processes.hpp"

#include <lathe/engine/engine.hpp>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <malloc.h>

#include <random>

namespace lathe {
namespace {

using test::own_workers;

/// What the engine and its worker hold between two runs.
struct Holdings {
    std::size_t heap_bytes = 0;
    std::size_t worker_kib = 0;
    std::ptrdiff_t descriptors = 0;
    std::ptrdiff_t worker_descriptors = 0;
    std::ptrdiff_t scratch_entries = 0;
    std::size_t children = 0; ///< Those that have ended and were never waited for count too.

    static Holdings now(const std::filesystem::path& scratch) {
        using Entries = std::filesystem::directory_iterator;
        Holdings held{.heap_bytes = ::mallinfo2().uordblks,
                      .descriptors = std::distance(Entries("/proc/self/fd"), {}),
                      .scratch_entries = std::distance(Entries(scratch), {})};
        for (const auto& task : Entries("/proc/self/task")) {
            std::ifstream children(task.path() / "children");
            for (int child = 0; children >> child;) {
                ++held.children;
            }
        }
        const std::string worker = fmt::format("/proc/{}/", own_workers().at(0));
        held.worker_descriptors = std::distance(Entries(worker + "fd"), {});
        std::ifstream status(worker + "status");
        for (std::string word; status >> word;) {
            if (word == "RssAnon:") {
                status >> held.worker_kib;
            }
        }
        return held;
    }
};

TEST(DISABLED_SlowSoak, NothingGrowsOverTwoThousandRuns) {
    const ScratchDirectory scratch;
    ::setenv("TMPDIR", scratch.path().c_str(), 1);
    const std::array<std::pair<std::string, Status>, 4> kernels{{{test::right_body, Status::correct},
                                                                 {"if (i < n) y[i] = x[i];", Status::wrong},
                                                                 {"y[i] = nothing;", Status::compile_error},
                                                                 {"__builtin_trap();", Status::crashed}}};
    const std::array devices{"native", "opencl", "emulator"};
    std::mt19937 random(11);
    Engine engine;
    int kills = 0;
    const auto go_on = [&](int runs, bool harmful) {
        std::discrete_distribution<std::size_t> kind{80, 10, 7, harmful ? 3.0 : 0.0};
        for (int run = 0; run < runs; ++run) {
            const auto& kernel = kernels.at(kind(random));
            const bool doomed = harmful && random() % 20 == 0;
            bool killed = false;
            const auto kill = [&, steps = random() % 4](const Progress& /*progress*/) mutable {
                for (const int worker : doomed&& steps-- == 0 ? own_workers() : std::vector<int>()) {
                    killed = ::kill(worker, SIGKILL) == 0;
                }
            };
            const lathe::Run result =
                engine.run({test::small_project(kernel.first), {devices.at(random() % devices.size())}}, {{}, kill});
            EXPECT_TRUE(result.status == kernel.second || (killed && result.status == Status::crashed))
                << "run " << run << ": " << result.message;
            if (killed) {
                ++kills;
                // A kill that came after the answer must have landed before the next run.
                std::this_thread::sleep_for(std::chrono::milliseconds(100));
            }
        }
        for (const char* device : devices) {
            EXPECT_EQ(engine.run({test::small_project(test::right_body), {device}}).status, Status::correct);
        }
        return Holdings::now(scratch.path());
    };

    const Holdings early = go_on(200, true);
    go_on(1200, true);
    // Only a worker that stays can show its own growth.
    const Holdings settled = go_on(150, false);
    const Holdings late = go_on(450, false);
    ::unsetenv("TMPDIR");
    fmt::print("{} kills. The engine's heap went from {} to {} bytes, and the last worker from {} to {} KiB.\n", kills,
               early.heap_bytes, late.heap_bytes, settled.worker_kib, late.worker_kib);
    EXPECT_GT(kills, 30);
    EXPECT_LT(late.heap_bytes, early.heap_bytes + (64U << 10U));
    EXPECT_LT(late.worker_kib, settled.worker_kib + 8192);
    EXPECT_EQ(late.descriptors, early.descriptors);
    EXPECT_EQ(late.worker_descriptors, settled.worker_descriptors);
    EXPECT_EQ(late.children, 1U);
    EXPECT_EQ(late.scratch_entries, early.scratch_entries);
}

} // namespace
} // namespace lathe
