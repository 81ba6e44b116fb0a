#include "host_driver.hpp"

#include <lathe/base/units.hpp>
#include <lathe/profiler/recorder.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace lathe::driver {
namespace {

/// Large blocks are mapped between two inaccessible pages, so that a kernel that runs off one crashes there
/// instead of spoiling its neighbour.
std::shared_ptr<std::byte> allocate_host(std::size_t bytes) {
    constexpr std::size_t alignment = 256;
    constexpr std::size_t least_mapped = std::size_t{128} << 10U;
    const auto round_up = [bytes](std::size_t unit) { return (bytes + unit - 1) / unit * unit; };
    if (bytes < least_mapped) {
        if (void* block = std::aligned_alloc(alignment, round_up(alignment))) {
            return {static_cast<std::byte*>(block), [](std::byte* data) { std::free(data); }};
        }
    } else {
        const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
        const std::size_t whole = round_up(page) + 2 * page;
        if (void* mapping = ::mmap(nullptr, whole, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            mapping != MAP_FAILED) {
            std::shared_ptr<std::byte> block(static_cast<std::byte*>(mapping) + page,
                                             [mapping, whole](std::byte*) { ::munmap(mapping, whole); });
            if (::mprotect(block.get(), round_up(page), PROT_READ | PROT_WRITE) == 0) {
                ::madvise(block.get(), round_up(page), MADV_HUGEPAGE);
                return block;
            }
        }
    }
    throw Error(ErrorCategory::device, "the host has no room for " + format_bytes(bytes));
}

class HostMemory final : public Memory {
public:
    explicit HostMemory(std::shared_ptr<std::byte> data) : data_(std::move(data)) {}

    [[nodiscard]] std::unique_ptr<Memory> slice(std::size_t offset, std::size_t /*bytes*/) const override {
        return std::make_unique<HostMemory>(std::shared_ptr<std::byte>(data_, data_.get() + offset));
    }
    [[nodiscard]] void* handle() const override { return data_.get(); }

private:
    std::shared_ptr<std::byte> data_;
};

class HostEvent final : public Event {
public:
    HostEvent(std::int64_t start_ns, std::int64_t end_ns) : start_ns_(start_ns), end_ns_(end_ns) {}

    void wait() const override {}
    [[nodiscard]] bool done() const override { return true; }
    [[nodiscard]] std::int64_t nanoseconds_since(const Event& first) const override {
        return end_ns_ - static_cast<const HostEvent&>(first).start_ns_;
    }

private:
    std::int64_t start_ns_;
    std::int64_t end_ns_;
};

class HostQueue final : public Queue {
public:
    void write(Memory& to, std::size_t offset, std::span<const std::byte> from, const Ordering& ordering) override {
        perform(ordering, [&] { std::memmove(at(to, offset), from.data(), from.size()); });
    }
    void read(const Memory& from, std::size_t offset, std::span<std::byte> to, const Ordering& ordering) override {
        perform(ordering, [&] { std::memmove(to.data(), at(from, offset), to.size()); });
    }
    void copy(const Memory& from, std::size_t from_offset, Memory& to, std::size_t to_offset, std::size_t bytes,
              const Ordering& ordering) override {
        write(to, to_offset, {at(from, from_offset), bytes}, ordering);
    }
    void fill(Memory& to, std::size_t offset, std::size_t bytes, std::span<const std::byte> pattern,
              const Ordering& ordering) override {
        perform(ordering, [&] {
            // What is filled already is the source of the next copy, up to a piece that stays in the cache.
            constexpr std::size_t largest_piece = 16384;
            std::byte* first = at(to, offset);
            std::memcpy(first, pattern.data(), pattern.size());
            for (std::size_t done = pattern.size(); done < bytes;) {
                const std::size_t piece = std::min({done, bytes - done, largest_piece});
                std::memcpy(first + done, first, piece);
                done += piece;
            }
        });
    }
    void launch(Kernel& kernel, const Launch& launch, const Ordering& ordering) override {
        perform(ordering, [&] { static_cast<HostKernel&>(kernel).run(launch); });
    }
    void barrier(const Ordering& ordering) override {
        perform(ordering, [] {});
    }
    void finish() override {}
    [[nodiscard]] void* handle() const override { return nullptr; }

private:
    static std::byte* at(const Memory& memory, std::size_t offset) {
        return static_cast<std::byte*>(memory.handle()) + offset;
    }

    template <typename Command>
    static void perform(const Ordering& ordering, Command&& command) {
        const std::int64_t start_ns = ordering.signal != nullptr ? now_ns() : 0;
        command();
        if (ordering.signal != nullptr) {
            *ordering.signal = std::make_shared<HostEvent>(start_ns, now_ns());
        }
    }
};

Error runs_no_programs() {
    return {ErrorCategory::device, "plain host memory runs no programs; open the native backend"};
}

} // namespace

std::unique_ptr<Memory> borrowed_host_memory(void* data) {
    return std::make_unique<HostMemory>(
        std::shared_ptr<std::byte>(std::shared_ptr<void>(), static_cast<std::byte*>(data)));
}

std::unique_ptr<Memory> HostDevice::allocate(std::size_t bytes, KernelAccess /*access*/) {
    return std::make_unique<HostMemory>(allocate_host(bytes));
}

std::shared_ptr<std::byte> HostDevice::allocate_pinned(std::size_t bytes) {
    return allocate_host(bytes);
}

std::unique_ptr<Queue> HostDevice::create_queue(std::size_t /*processor*/, QueueOrder /*order*/) {
    return std::make_unique<HostQueue>();
}

const Compiler& HostDevice::compiler(Language /*language*/) {
    throw runs_no_programs();
}

std::unique_ptr<Program> HostDevice::load(const Compilation& /*compilation*/) {
    throw runs_no_programs();
}

} // namespace lathe::driver
