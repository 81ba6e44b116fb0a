// How a device that simulates its kernels tells an inspector what each thread does. Groups run one after the other.
#pragma once

#include <lathe/source/flatten.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace lathe {

/// Among CompileOptions::flags, builds a kernel for the emulator so that an observer sees its accesses.
inline constexpr const char* inspection_flag = "--lathe-inspect";

/// The framework that simulates OpenCL. It only runs under an observer, so it is not among Framework::names().
inline constexpr const char* opencl_simulator = "oclgrind";

inline constexpr std::uint32_t warp_lanes = 32;

enum class MemorySpace : std::uint8_t { global, shared, constant };
enum class AccessKind : std::uint8_t { read, write, atomic };

/// Stands for one instruction of a kernel.
using Site = std::uintptr_t;

/// Memory that a kernel may touch. All regions of a launch lie in one space of addresses.
struct Region {
    std::string name;
    MemorySpace space = MemorySpace::global;
    std::uint64_t base = 0;
    std::size_t bytes = 0;
    int argument = -1; ///< For a buffer, its place among the arguments: the observer knows its name and size.
    /// For a variable whose type is known: the size of one element, and the lengths of its axes.
    std::size_t element_bytes = 0;
    std::vector<std::size_t> shape;
};

struct ObservedLaunch {
    std::array<std::size_t, 3> groups{1, 1, 1};
    std::array<std::size_t, 3> group_size{1, 1, 1};
    std::vector<Region> regions;
};

struct MemoryAccess {
    std::uint32_t thread = 0; ///< Within its group, with x counting fastest.
    AccessKind kind = AccessKind::read;
    std::uint32_t bytes = 0;
    std::uint64_t address = 0;
    /// Where the host can read those bytes, as they are before the access. Only used when they lie in a region.
    const std::byte* contents = nullptr;
    Site site = 0;
};

/// While it lives, it observes the launches that this thread makes on a simulating device.
class AccessObserver {
public:
    using Locate = std::function<std::vector<Place>(const std::vector<Site>&)>;

    AccessObserver();
    virtual ~AccessObserver();
    AccessObserver(const AccessObserver&) = delete;
    AccessObserver& operator=(const AccessObserver&) = delete;

    /// Null when there is none.
    [[nodiscard]] static AccessObserver* current();

    virtual void begin_launch(ObservedLaunch launch) = 0;
    /// No group from `group` on is wanted before this one, so a huge grid need not be counted through.
    [[nodiscard]] virtual std::uint64_t next_group(std::uint64_t group) const { return group; }
    /// Asked of groups in turn, with x counting fastest. One that is not wanted is not run.
    [[nodiscard]] virtual bool begin_group(std::uint64_t group) = 0;
    /// Comes before the access. False when it must not take place, and the thread should end there.
    [[nodiscard]] virtual bool access(const MemoryAccess& access) = 0;
    /// A thread is about to use an index that an array of `length` elements lacks, and ends there. This is for what an
    /// address does not show: a thread's own arrays, and the rows of others. A `length` of 0 is unknown.
    virtual void bad_index(std::uint32_t /*thread*/, Site /*site*/, std::int64_t /*index*/, std::size_t /*length*/) {}
    /// Computing has taken about as long as `effort` accesses take to inspect. False when the thread should end.
    [[nodiscard]] virtual bool work(std::uint32_t /*thread*/, Site /*site*/, std::uint32_t /*effort*/) { return true; }
    /// Every thread of the group that still runs has reached a barrier.
    virtual void barrier() = 0;
    virtual void barrier_at(Site /*site*/) { barrier(); }
    /// The same for some lanes of a warp.
    virtual void warp_barrier(std::uint32_t warp, std::uint32_t lanes) = 0;
    /// `waiting` threads wait at `site` for others, of which `absent` is one, that will not come.
    virtual void divergence(Site site, std::uint32_t waiting, std::uint32_t absent, bool of_warp) = 0;
    /// A thread has published its writes.
    virtual void fence() = 0;
    virtual void end_group() = 0;
    virtual void end_launch(const Locate& locate) = 0;

private:
    AccessObserver* earlier_;
};

} // namespace lathe
