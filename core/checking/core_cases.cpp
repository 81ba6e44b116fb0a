// The conformance cases for a backend itself: memory, queues, launches and tensors that move.
#include "random_tensor.hpp"
#include "test_case.hpp"

#include <lathe/base/directories.hpp>

#include <algorithm>
#include <array>
#include <numeric>

namespace lathe::detail {
namespace {

using Memory = std::vector<std::byte>;

/// Odd, and more than a page, a vector or a staging step.
constexpr std::size_t test_bytes = 1'000'003;

Memory random_memory(std::uint64_t seed, std::size_t bytes = test_bytes) {
    const HostTensor values = random_integers({ElementType::u8, {bytes}}, 0, 256, seed);
    return {values.bytes().view().begin(), values.bytes().view().end()};
}

Buffer upload(const Backend& backend, const Memory& memory) {
    Buffer buffer = backend.device().allocate(memory.size());
    backend.queue().write(buffer, memory);
    return buffer;
}

Memory download(const Buffer& buffer) {
    Memory memory(buffer.bytes());
    buffer.device().queue().read(buffer, memory);
    return memory;
}

void overwrite(Memory& memory, std::size_t offset, std::span<const std::byte> part) {
    std::copy(part.begin(), part.end(), std::span(memory).subspan(offset).begin());
}

Kernel test_kernel(const Backend& backend, std::string_view name) {
    const std::string& framework = backend.hardware().framework;
    const Source source =
        Source::from_file(shared_directory() / "kernels" / (framework == "native" ? "self_test.cpp" : "self_test.cl"));
    try {
        return backend.compile(source).kernel(name);
    } catch (const CompileError&) {
        throw;
    } catch (const Error& error) {
        // A backend from elsewhere may run only ops.
        if (const auto ours = frameworks_for(source.language); std::count(ours.begin(), ours.end(), framework) == 0) {
            throw Skipped(error.what());
        }
        throw;
    }
}

void transfers(const Backend& backend) {
    Memory expected = random_memory(1);
    const Buffer buffer = upload(backend, expected);
    expect(download(buffer) == expected, "a buffer did not give back what was written to it");

    const Memory patch = random_memory(2, 93);
    backend.queue().write(buffer, patch, 4097);
    overwrite(expected, 4097, patch);
    expect(download(buffer) == expected, "a partial write changed the wrong bytes");
    Memory part(patch.size());
    backend.queue().read(buffer, part, 4097);
    expect(part == patch, "a partial read gave the wrong bytes");
    expect(download(upload(backend, {})).empty(), "an empty buffer is not empty");
}

void asynchronous_transfers(const Backend& backend) {
    const Memory expected = random_memory(3);
    const Queue queue = backend.queue();
    const Buffer buffer = backend.device().allocate(test_bytes);
    const std::shared_ptr<std::byte> storage = backend.device().allocate_pinned(test_bytes);
    const std::span pinned(storage.get(), test_bytes);
    const Event written = queue.write_async(buffer, expected);
    const Event read = queue.read_async(buffer, pinned);
    read.wait();
    expect(written.done() && read.done(), "an event is not done although a later command is");
    expect(std::equal(pinned.begin(), pinned.end(), expected.begin()), "pinned memory received the wrong bytes");
}

void fills(const Backend& backend) {
    Memory expected = random_memory(4);
    const Buffer buffer = upload(backend, expected);
    for (const std::size_t width : {1, 2, 4, 8}) {
        const Memory pattern = random_memory(width, width);
        const std::size_t offset = 7 * width;
        const std::size_t bytes = 4097 * width;
        backend.queue().fill(buffer, offset, bytes, pattern);
        for (std::size_t done = 0; done < bytes; done += width) {
            overwrite(expected, offset + done, pattern);
        }
        expect(download(buffer) == expected, "a fill with a pattern of " + std::to_string(width) + " bytes is wrong");
    }
}

void copies(const Backend& backend) {
    const Memory source = random_memory(5);
    Memory expected = random_memory(6);
    const Buffer from = upload(backend, source);
    const Buffer to = upload(backend, expected);
    backend.queue().copy(from, 7, to, 93, 4097);
    overwrite(expected, 93, std::span(source).subspan(7, 4097));
    expect(download(to) == expected, "a partial copy changed the wrong bytes");
    backend.queue().copy(from, to);
    expect(download(to) == source, "a whole copy is wrong");
}

void slices(const Backend& backend) {
    constexpr std::size_t page = driver::slice_alignment;
    Memory expected = random_memory(7);
    const Buffer whole = upload(backend, expected);
    const Memory patch = random_memory(8, 93);
    backend.queue().write(whole.slice(page, 3 * page).slice(page, patch.size()), patch);
    overwrite(expected, 2 * page, patch);
    expect(download(whole) == expected, "a write to a slice of a slice changed the wrong bytes");
    const Buffer orphan = upload(backend, expected).slice(2 * page, patch.size());
    expect(download(orphan) == patch, "a slice did not keep its buffer alive");
}

/// Passes bytes down a chain of buffers, each step on the next of `queues` and ordered by nothing but its wait list.
void relay(const Backend& backend, const std::vector<Queue>& queues) {
    const Memory expected = random_memory(9);
    Memory received(test_bytes);
    std::vector<Buffer> chain;
    for (std::uint64_t i = 0; i < 6; ++i) {
        chain.push_back(upload(backend, random_memory(10 + i)));
    }
    Event last = queues.front().write_async(chain.front(), expected);
    for (std::size_t i = 1; i < chain.size(); ++i) {
        last = queues[i % queues.size()].copy(chain[i - 1], 0, chain[i], 0, test_bytes, {last});
    }
    queues.front().read_async(chain.back(), received, 0, {last}).wait();
    expect(received == expected, "a command ran before its wait list was done");
}

void events(const Backend& backend) {
    const Queue queue = backend.device().create_queue();
    const Buffer buffer = backend.device().allocate(std::size_t{16} << 20U);
    const Event before = queue.barrier();
    const Event filled = queue.fill(buffer, 1.5F);
    const Event after = queue.barrier();
    queue.finish();
    expect(before.done() && filled.done() && after.done(), "an event is not done after its queue has finished");
    expect(filled.duration().count() > 0, "filling 16 MiB took no time on the device's clock");
    expect(after.since(before) >= filled.duration(), "a command took longer than the barriers around it");
}

void value_arguments(const Backend& backend) {
    struct Pair {
        std::int32_t whole;
        float real;
    };
    const std::array<float, 2> values{0.25F, -8};
    const Buffer buffer = backend.device().allocate(sizeof(values));
    backend.queue().write(buffer, std::as_bytes(std::span(values)));
    SharedTensor seen(ElementType::f32, {9});
    test_kernel(backend, "echo")
        .launch(Items{1}, GroupSize{1}, write_only(seen), buffer, std::uint8_t{200}, -70'000,
                (std::uint64_t{5} << 32U) + 6, 2.5F, by_value(Pair{-3, 0.125F}));
    const std::array<float, 9> expected{0.25F, -8, 200, -70'000, 5, 6, 2.5F, -3, 0.125F};
    const auto host = seen.read<float>();
    expect(std::equal(host.begin(), host.end(), expected.begin()), "a kernel received the wrong values");
}

void group_arguments(const Backend& backend) {
    if (backend.hardware().framework == "native") {
        throw Skipped("a native function has no groups, local memory or vector arguments");
    }
    const GroupSize group{4, 2, 2};
    const Items items{12, 4, 6};
    GuardZones zones;
    SharedTensor out = zones.make_tensor("out", {ElementType::f32, {items[2], items[1], items[0]}});
    const std::array<float, 4> weights{1, 100, 10'000, 0.5F};
    test_kernel(backend, "mirror")
        .launch(items, group, write_only(out), weights, LocalBytes{group.total() * sizeof(float)});
    expect_intact(zones);
    const auto host = out.read<float>();
    for (std::size_t offset = 0; offset < host.size(); ++offset) {
        const Shape index = unravel(offset, out.shape());
        float expected = weights[3];
        for (std::size_t d = 0; d < 3; ++d) {
            expected += weights[d] * static_cast<float>(index[2 - d] ^ (group[d] - 1));
        }
        expect(host[offset] == expected, "item " + to_string(index) + " got the wrong value through local memory");
    }
}

/// A tensor goes from one device to the other and back, and changes on each.
void exchange(const Backend& here, const Backend& there) {
    constexpr int size = 4097;
    GuardZones zones;
    SharedTensor tensor = zones.make_tensor("x", {ElementType::i32, {size}});
    {
        const auto host = tensor.write_only<int>();
        std::iota(host.begin(), host.end(), 0);
    }
    int step = 0;
    for (const Backend* backend : {&here, &there, &here}) {
        test_kernel(*backend, "append_digit").launch(Items{size}, GroupSize{16}, read_write(tensor), size, ++step);
        expect(tensor.is_current_on(backend->device()) && tensor.current_devices().size() == 1,
               "a write did not leave exactly one current copy");
    }
    expect_intact(zones);
    const auto host = tensor.read<int>();
    for (int i = 0; i < size; ++i) {
        expect(host[i] == 1000 * i + 123, "a device worked on a stale copy of a tensor");
    }
}

} // namespace

std::vector<TestCase> core_cases(const Hardware& hardware) {
    std::vector<TestCase> cases{
        {"core/transfer", transfers},
        {"core/async_transfer", asynchronous_transfers},
        {"core/fill", fills},
        {"core/copy", copies},
        {"core/slice", slices},
        {"core/two_queues",
         [](const Backend& on) {
             relay(on, {on.queue(), on.device().create_queue()});
         }},
        {"core/out_of_order",
         [](const Backend& on) { relay(on, {on.device().create_queue(QueueOrder::out_of_order)}); }},
        {"core/event", events},
        {"core/launch_values", value_arguments},
        {"core/launch_groups", group_arguments},
        {"core/tensor/host", [](const Backend& on) { exchange(on, on); }},
    };
    for (const Hardware& other : list_hardware().devices) {
        if (other.id() != hardware.id()) {
            cases.push_back(
                {"core/tensor/" + other.id(), [other](const Backend& on) { exchange(on, Backend::open(other)); }});
        }
    }
    return cases;
}

} // namespace lathe::detail
