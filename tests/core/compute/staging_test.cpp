#include "support/devices.hpp"

#include <lathe/compute/queue.hpp>
#include <lathe/compute/staging.hpp>

#include <atomic>
#include <numeric>

namespace lathe {
namespace {

/// No two pieces of it are alike.
std::vector<std::byte> counted_bytes(std::size_t count) {
    std::vector<std::uint32_t> words(count / 4 + 1);
    std::iota(words.begin(), words.end(), static_cast<std::uint32_t>(count));
    const std::span<const std::byte> bytes = std::as_bytes(std::span(words)).first(count);
    return {bytes.begin(), bytes.end()};
}

TEST(Copiers, AJobThatIsGivenUpLeavesNothingRunning) {
    constexpr std::size_t piece = 1000;
    detail::Copiers copiers;
    for (int round = 0; round < 50; ++round) {
        std::atomic<int> begun = 0;
        std::atomic<int> ended = 0;
        {
            detail::Copiers::Job job(copiers, 64 * piece, piece, [&](std::size_t, std::size_t) {
                ++begun;
                std::this_thread::sleep_for(std::chrono::microseconds(200));
                ++ended;
            });
            job.allow(40);
            job.wait_for(0);
        }
        const int done = ended;
        EXPECT_EQ(begun, done);
        EXPECT_TRUE(done >= 1 && done <= 40) << done;
    }
}

using Staged = test::DeviceTest;

TEST_P(Staged, PiecesArriveWholeAndInPlace) {
    constexpr std::size_t piece = 600'000; // One block and a part of another.
    constexpr std::size_t offset = 93;
    detail::Staging staging(backend().device().driver(), piece);
    for (const QueueOrder order : {QueueOrder::in_order, QueueOrder::out_of_order}) {
        const Queue queue = backend().device().create_queue(order);
        for (const std::size_t size : {std::size_t{1}, piece, 4 * piece, 4 * piece + 1, 11 * piece - 7}) {
            const std::vector<std::byte> sent = counted_bytes(size);
            const Buffer buffer = backend().device().allocate(offset + size + 1);
            queue.fill(buffer, std::uint8_t{7}).wait();
            staging.write(queue.driver(), *buffer.memory(), offset, sent);

            std::vector expected(buffer.bytes(), std::byte{7});
            std::copy(sent.begin(), sent.end(), expected.begin() + offset);
            std::vector<std::byte> found(buffer.bytes());
            queue.read_async(buffer, found).wait();
            EXPECT_TRUE(found == expected) << size;

            std::vector<std::byte> received(size);
            staging.read(queue.driver(), *buffer.memory(), offset, received);
            EXPECT_TRUE(received == sent) << size;
        }
    }
}

TEST_P(Staged, ALargeTransferFollowsEarlierCommands) {
    const std::vector<std::byte> sent = counted_bytes(detail::Staging::least_bytes + 4097);
    const Queue queue = backend().queue();
    const Buffer first = backend().device().allocate(sent.size());
    const Buffer second = backend().device().allocate(sent.size());
    queue.fill(first, std::uint8_t{7});
    queue.write(first, sent);
    queue.copy(first, second);
    std::vector<std::byte> received(sent.size());
    queue.read(second, received);
    EXPECT_TRUE(received == sent);
    EXPECT_THROW(queue.write(first, sent, 1), Error);
}

TEST_P(Staged, PinnedMemoryIsKnownWhileItLives) {
    const Device device = backend().device();
    std::shared_ptr<std::byte> pinned = device.allocate_pinned(100);
    const std::byte* const start = pinned.get();
    EXPECT_TRUE(device.is_pinned(start) && device.is_pinned(start + 99));
    EXPECT_FALSE(device.is_pinned(start + 100));
    pinned.reset();
    EXPECT_FALSE(device.is_pinned(start));
}

LATHE_ON_DEVICES(Staged, "pocl", "cuda", "opencl_gpu");

} // namespace
} // namespace lathe
