#include "support/devices.hpp"
#include "support/errors.hpp"

#include <lathe/compute/queue.hpp>

#include <algorithm>

namespace lathe {
namespace {

class PooledMemory : public test::DeviceTest {
protected:
    static constexpr std::size_t count = std::size_t{1} << 20U;

    /// Fills a buffer, and releases it without waiting.
    static void leave_behind(const Queue& queue, std::int32_t mark) {
        queue.fill(queue.device().allocate(4 * count), mark);
    }
    /// How many of a buffer's elements hold `mark`.
    static std::size_t marked(const Queue& queue, const Buffer& buffer, std::int32_t mark) {
        std::vector<std::int32_t> values(count);
        queue.read(buffer, std::as_writable_bytes(std::span(values)));
        return static_cast<std::size_t>(std::ranges::count(values, mark));
    }
};

TEST_P(PooledMemory, GivesAReleasedBufferToTheNextOfItsSizeAndKind) {
    const Device device = backend().device();
    device.release_idle_memory();
    leave_behind(device.queue(), 77);
    const Buffer read_only = device.allocate(4 * count, KernelAccess::read_only);
    const Buffer larger = device.allocate(4 * count + 4);
    const Buffer again = device.allocate(4 * count);
    EXPECT_EQ(marked(device.queue(), again, 77), count);
    EXPECT_NE(device.allocate(4 * count).handle(), again.handle());
}

TEST_P(PooledMemory, KeepsABufferThatASliceStillUses) {
    const Device device = backend().device();
    const Buffer slice = device.allocate(8 * count).slice(4 * count, 4 * count);
    device.queue().fill(slice, std::int32_t{5});
    const Buffer next = device.allocate(8 * count);
    device.queue().fill(next, std::int32_t{6});
    EXPECT_EQ(marked(device.queue(), slice, 5), count);
}

TEST_P(PooledMemory, RefusesACopyThatOverlapsThroughASlice) {
    const Queue queue = backend().device().queue();
    const Buffer whole = backend().device().allocate(16384);
    const Buffer slice = whole.slice(4096, 8192);
    EXPECT_REFUSED(queue.copy(whole, 0, whole, 4096, 8192), "overlap");
    EXPECT_REFUSED(queue.copy(whole, 0, slice, 0, 8192), "overlap");
    EXPECT_REFUSED(queue.copy(slice.slice(4096, 4096), 0, whole, 8192, 4), "overlap");
    queue.copy(whole, 0, slice, 0, 4096).wait();
}

TEST_P(PooledMemory, LetsNoEarlierCommandWriteOverAnotherQueuesWork) {
    const Device device = backend().device();
    for (std::int32_t round = 0; round < 20; ++round) {
        leave_behind(device.queue(), -1);
        const Queue other = device.create_queue();
        const Buffer first = device.allocate(4 * count);
        other.fill(first, round);
        leave_behind(other, -2);
        const Buffer second = device.allocate(4 * count);
        device.queue().fill(second, round);
        other.finish();
        device.queue().finish();
        ASSERT_EQ(marked(other, first, round) + marked(other, second, round), 2 * count);
    }
}

LATHE_ON_ALL_DEVICES(PooledMemory);

} // namespace
} // namespace lathe
