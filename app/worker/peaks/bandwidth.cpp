#include "bandwidth.hpp"

#include <lathe/base/units.hpp>
#include <lathe/checking/random_tensor.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <numeric>

namespace lathe::worker {
namespace {

/// A prime number of them, so that no two pages of a buffer that repeats them are alike.
HostTensor random_words() {
    return random_integers({ElementType::u32, {262'147}}, 0, std::int64_t{1} << 32U, 1);
}

std::uint32_t total_of(std::span<const std::uint32_t> words) {
    return std::accumulate(words.begin(), words.end(), std::uint32_t{0});
}

} // namespace

MemoryProbe::MemoryProbe(Rig& rig)
    : rig_(rig), block_(random_words()), source_(rig.backend().device().allocate(rig.large_bytes())),
      target_(rig.backend().device().allocate(rig.large_bytes())),
      sums_(rig.backend().device().allocate(rig.large_bytes() / rig.read_bytes() * sizeof(std::uint32_t))) {
    // A page lives near the core that touches it first, so the threads that will use it should be the ones.
    for (const Buffer* buffer : {&source_, &target_}) {
        if (rig.is_cpu()) {
            rig.launch("update_words", buffer->bytes() / rig.stream_bytes(), {*buffer}).wait();
        }
    }
    fill_with(rig.backend().queue(), source_, block_.bytes().view());
}

Event MemoryProbe::sum(const Buffer& words, std::size_t bytes) {
    return rig_.launch("sum_words", bytes / rig_.read_bytes(), {words, sums_});
}

std::uint32_t MemoryProbe::total(std::size_t bytes) const {
    std::vector<std::uint32_t> sums(bytes / rig_.read_bytes());
    rig_.backend().queue().read(sums_, std::as_writable_bytes(std::span(sums)));
    return total_of(sums);
}

std::uint32_t MemoryProbe::source_total(std::size_t bytes) const {
    const std::span<const std::uint32_t> block = block_.values<std::uint32_t>();
    const std::size_t words = bytes / sizeof(std::uint32_t);
    return static_cast<std::uint32_t>(words / block.size()) * total_of(block) +
           total_of(block.first(words % block.size()));
}

double MemoryProbe::rate(Pattern pattern, std::size_t bytes, double budget_ms) {
    const Queue queue = rig_.backend().queue();
    const std::size_t items = bytes / rig_.stream_bytes();
    std::uint32_t expected = source_total(bytes);
    if (pattern == Pattern::update) {
        queue.copy(source_, 0, target_, 0, bytes);
    } else if (pattern != Pattern::read) {
        const std::uint32_t zero = 0;
        queue.fill(target_, 0, bytes, std::as_bytes(std::span(&zero, 1)));
    }
    const double seconds = best_seconds(budget_ms, [&] {
        if (pattern == Pattern::update) {
            expected += static_cast<std::uint32_t>(bytes / sizeof(std::uint32_t));
            return rig_.launch("update_words", items, {target_}).duration();
        }
        return (pattern == Pattern::read   ? sum(source_, bytes)
                : pattern == Pattern::copy ? rig_.launch("copy_words", items, {source_, target_})
                                           : queue.copy(source_, 0, target_, 0, bytes))
            .duration();
    });
    if (pattern != Pattern::read) {
        sum(target_, bytes).wait();
    }
    require_right(total(bytes) == expected, "moving " + format_bytes(bytes));
    return static_cast<double>(pattern == Pattern::read ? bytes : 2 * bytes) / seconds;
}

Figure MemoryProbe::peak() {
    using Way = std::pair<Pattern, const char*>;
    // A CPU fetches a line before it writes it, so a copy there moves half as much again as it is credited with.
    const std::vector<Way> ways =
        rig_.is_cpu() ? std::vector<Way>{{Pattern::copy, "copy"}, {Pattern::read, "read"}, {Pattern::update, "update"}}
                      : std::vector<Way>{{Pattern::copy, "copy"}, {Pattern::driver_copy, "the driver's copy"}};
    Figure figure{0.0, format_bytes(source_.bytes())};
    for (const auto& [pattern, name] : ways) {
        const double reached = rate(pattern, source_.bytes(), 150);
        figure.value = std::max(*figure.value, reached);
        figure.note += fmt::format("{} {} {}", pattern == Pattern::copy ? ":" : ",", name, format_rate(reached, "B/s"));
    }
    return figure;
}

std::vector<BandwidthSample> MemoryProbe::by_size() {
    std::vector<BandwidthSample> samples;
    for (std::size_t bytes = std::size_t{1} << 17U; bytes <= source_.bytes() / 2; bytes *= 2) {
        constexpr double budget_ms = 12;
        samples.push_back({static_cast<double>(bytes),
                           std::max({rate(Pattern::copy, bytes / 2, budget_ms), rate(Pattern::update, bytes, budget_ms),
                                     rate(Pattern::read, bytes, budget_ms)})});
    }
    return samples;
}

Figure measure_transfer(const Rig& rig, Peak direction) {
    const Device& device = rig.backend().device();
    if (device.is_host()) {
        return {.note = "uses host memory"};
    }
    const Queue queue = device.queue();
    const std::size_t bytes = std::min(rig.large_bytes(), std::size_t{128} << 20U);
    const Buffer buffer = device.allocate(bytes);
    const std::shared_ptr<std::byte> pinned = device.allocate_pinned(bytes);
    const std::span<std::byte> host(pinned.get(), bytes);
    const HostTensor words = random_words();
    const std::span<const std::byte> block = words.bytes().view();
    const auto each_piece = [&](const auto& use) {
        for (std::size_t done = 0; done < bytes; done += block.size()) {
            use(host.data() + done, std::min(block.size(), bytes - done));
        }
    };
    const auto move = [&](Peak way) {
        const auto once = [&] {
            return (way == Peak::upload ? queue.write_async(buffer, host) : queue.read_async(buffer, host)).duration();
        };
        return way == direction ? best_seconds(120, once) : seconds_of(once());
    };
    each_piece([&](std::byte* piece, std::size_t size) { std::memcpy(piece, block.data(), size); });
    const double up = move(Peak::upload);
    std::memset(host.data(), 0, bytes);
    const double down = move(Peak::download);
    each_piece([&](const std::byte* piece, std::size_t size) {
        require_right(std::memcmp(piece, block.data(), size) == 0, "a transfer there and back");
    });
    return {static_cast<double>(bytes) / (direction == Peak::upload ? up : down), format_bytes(bytes)};
}

} // namespace lathe::worker
