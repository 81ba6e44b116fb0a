// Runs the threads of one block as fibers. Each runs until it ends or has to wait, lane by lane and warp by warp.
#pragma once

#include <lathe/compute/access_observer.hpp>
#include <lathe/emulator/runtime.h>

#include <boost/context/detail/fcontext.hpp>
#include <boost/context/stack_context.hpp>
#include <exception>
#include <span>

namespace lathe::emulator {

struct AddressRange {
    std::uintptr_t first = 0;
    std::size_t bytes = 0;

    [[nodiscard]] bool holds(std::uintptr_t address) const { return address - first < bytes; }
};

/// What the blocks of a launch have in common on one thread of the host.
struct BlockJob {
    void (*kernel)(void**) = nullptr;
    void** arguments = nullptr;
    lathe_axes size{1, 1, 1};
    lathe_axes* thread_index = nullptr; ///< The kernel's threadIdx.
    AccessObserver* observer = nullptr;
    std::function<bool(std::uintptr_t)> is_internal; ///< Whether an address is none of the observer's business.
    /// Whether an array of these axes may be a variable that the observer knows, and so can judge by the address.
    std::function<bool(const std::vector<std::size_t>&)> is_known_array;
};

class BlockRunner {
public:
    /// The calling thread's own, which keeps its stacks from launch to launch.
    [[nodiscard]] static BlockRunner& of_this_thread();
    /// What kernels call. They reach the runner of the thread that they are on.
    [[nodiscard]] static lathe_runtime_calls calls();

    BlockRunner() = default;
    ~BlockRunner();
    BlockRunner(const BlockRunner&) = delete;
    BlockRunner& operator=(const BlockRunner&) = delete;

    void run(const BlockJob& job);

private:
    enum class State : std::uint8_t { fresh, ready, at_barrier, at_meeting, done };

    struct Thread {
        State state = State::fresh;
        lathe_axes index{};
        unsigned lanes = 0; ///< Those that it waits for at a meeting, and afterwards those that came.
        unsigned long long value = 0;
        Site site = 0; ///< Where it waits.
        boost::context::detail::fcontext_t context = nullptr;
        boost::context::stack_context stack;
    };

    /// These find the kernel's line by their return address, which in a lambda may be that of its thunk.
    static unsigned on_barrier(int vote);
    static lathe_meeting on_meeting(unsigned lanes, unsigned long long value);
    static void enter(boost::context::detail::transfer_t from);
    void resume(Thread& thread);
    /// On a fiber: returns when the thread is resumed.
    void suspend(State state, Site site);
    void observe(const void* address, std::size_t bytes, AccessKind kind, Site site);
    void overrun(std::string_view type, std::int64_t index, Site site);
    void work(Site site);
    [[nodiscard]] std::uint32_t running_thread() const {
        return static_cast<std::uint32_t>(running_ - threads_.data());
    }
    [[nodiscard]] lathe_meeting meet(unsigned lanes, unsigned long long value, Site site);

    void run_warp(std::uint32_t warp);
    [[nodiscard]] bool hold_meetings(std::uint32_t warp, std::span<Thread> lanes);
    void hold_meeting(std::uint32_t warp, std::span<Thread> lanes, unsigned present, bool orders);
    [[nodiscard]] bool pass_barrier();

    const BlockJob* job_ = nullptr;
    std::vector<Thread> threads_;
    Thread* running_ = nullptr;
    boost::context::detail::fcontext_t scheduler_ = nullptr;
    std::array<unsigned long long, warp_lanes> shown_{};
    unsigned votes_ = 0;
    std::exception_ptr failure_;
    std::vector<boost::context::stack_context> stacks_;
    std::vector<boost::context::stack_context> free_stacks_;
};

} // namespace lathe::emulator
