// bench-transfers [DEVICE]: transfers of ordinary host memory, beside those of pinned memory, which run at the speed
// of the link, and beside what the driver makes of ordinary memory.
#include "race.hpp"

#include <lathe/checking/random_tensor.hpp>

#include <algorithm>

namespace lathe::bench {
namespace {

std::vector<Row> measure_transfers(const Backend& backend) {
    constexpr std::size_t rounds = 9;
    constexpr double target = 0.9;
    const Queue queue = backend.queue();
    const HostTensor values = random_uniform({ElementType::f32, {std::size_t{1} << 27U}}, -1, 1, 1);
    const std::span<const std::byte> sent = values.bytes().view();
    const Buffer buffer = backend.device().allocate(sent.size());
    const Buffer host = Device::host().allocate(sent.size());
    const std::span received(static_cast<std::byte*>(host.handle()), sent.size());
    const std::shared_ptr<std::byte> storage = backend.device().allocate_pinned(sent.size());
    const std::span pinned(storage.get(), sent.size());
    std::ranges::copy(sent, pinned.begin());

    const auto upload = [&] { queue.write(buffer, sent); };
    const auto download = [&] { queue.read(buffer, received); };
    upload();
    download();
    require_success(std::ranges::equal(sent, received) ? 0 : 1, "the check of the transfers");
    return {{"upload 512 MiB", "pinned",
             race(
                 upload, [&] { queue.write_async(buffer, pinned).wait(); }, rounds),
             target},
            {"download 512 MiB", "pinned",
             race(
                 download, [&] { queue.read_async(buffer, pinned).wait(); }, rounds),
             target},
            {"upload 512 MiB", "the driver",
             race(
                 upload, [&] { queue.write_async(buffer, sent).wait(); }, 3),
             0},
            {"download 512 MiB", "the driver",
             race(
                 download, [&] { queue.read_async(buffer, received).wait(); }, 3),
             0}};
}

} // namespace
} // namespace lathe::bench

int main(int argc, char** argv) {
    return lathe::bench::run({argv, argv + argc}, {"cuda", "opencl"}, lathe::bench::measure_transfers);
}
