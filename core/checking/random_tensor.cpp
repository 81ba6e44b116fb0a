#include "random_tensor.hpp"

#include <lathe/base/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <functional>
#include <future>
#include <numbers>
#include <thread>
#include <vector>

namespace lathe {
namespace {

/// SplitMix64, asked for by position: an element's value depends on nothing but the seed and its offset.
class Stream {
public:
    explicit Stream(std::uint64_t seed) : key_(mix(seed + golden)) {}

    [[nodiscard]] std::uint64_t bits(std::size_t position) const { return mix(key_ + position * golden); }
    /// In [0, 1).
    [[nodiscard]] double unit(std::size_t position) const {
        return static_cast<double>(static_cast<std::int64_t>(bits(position) >> 11U)) * 0x1p-53;
    }

private:
    static constexpr std::uint64_t golden = 0x9E37'79B9'7F4A'7C15U;

    static std::uint64_t mix(std::uint64_t z) {
        z = (z ^ (z >> 30U)) * 0xBF58'476D'1CE4'E5B9U;
        z = (z ^ (z >> 27U)) * 0x94D0'49BB'1331'11EBU;
        return z ^ (z >> 31U);
    }

    std::uint64_t key_;
};

using Block = std::array<double, 512>;

/// Calls `work(start, end)` for each share of `size` elements, on several threads when there are several shares.
void in_shares(std::size_t size, const std::function<void(std::size_t, std::size_t)>& work) {
    constexpr std::size_t share = 2048 * std::tuple_size_v<Block>;
    std::atomic<std::size_t> taken = 0;
    const auto take_shares = [&] {
        for (std::size_t start = 0; (start = taken.fetch_add(share)) < size;) {
            work(start, std::min(start + share, size));
        }
    };
    const std::size_t threads = std::min<std::size_t>(size / share, std::thread::hardware_concurrency());
    std::vector<std::future<void>> helpers;
    while (helpers.size() + 1 < threads) {
        helpers.push_back(std::async(std::launch::async, take_shares));
    }
    take_shares();
    for (std::future<void>& helper : helpers) {
        helper.get();
    }
}

/// `fill(offset, block)` gives a whole block of values, of which the tensor's last one uses only some.
template <typename Fill>
HostTensor by_blocks(const TensorSpec& spec, const Fill& fill) {
    const auto write = [&](std::span<std::byte> storage) {
        in_shares(spec.size(), [&](std::size_t start, std::size_t end) {
            Block block{};
            for (std::size_t offset = start; offset < end; offset += block.size()) {
                fill(offset, block);
                narrow(std::span(block).first(std::min(block.size(), end - offset)), spec.type,
                       storage.data() + offset * size_of(spec.type));
            }
        });
    };
    return {spec, Bytes::build(spec.bytes(), write)};
}

template <typename Unsigned, typename Draw>
HostTensor integers_as(const TensorSpec& spec, const Draw& draw) {
    const HostTensor bits = HostTensor::build<Unsigned>(spec.shape, [&](std::span<Unsigned> values) {
        for (std::size_t offset = 0; offset < values.size(); ++offset) {
            values[offset] = static_cast<Unsigned>(draw(offset));
        }
    });
    return {spec, bits.bytes()};
}

} // namespace

HostTensor random_uniform(const TensorSpec& spec, double low, double high, std::uint64_t seed) {
    const double width = high - low;
    if (!(width >= 0) || std::isinf(width)) {
        throw Error(ErrorCategory::input, fmt::format("cannot draw uniformly from {} up to {}", low, high));
    }
    const Stream stream(seed);
    const double last = std::nextafter(high, low); // The sum can round up to `high`.
    return by_blocks(spec, [&](std::size_t offset, Block& block) {
        for (std::size_t i = 0; i < block.size(); ++i) {
            block[i] = std::min(low + width * stream.unit(offset + i), last);
        }
    });
}

HostTensor random_normal(const TensorSpec& spec, double mean, double deviation, std::uint64_t seed) {
    const Stream stream(seed);
    return by_blocks(spec, [&](std::size_t offset, Block& block) {
        for (std::size_t i = 0; i < block.size(); i += 2) { // The Box-Muller transform.
            const double radius = deviation * std::sqrt(-2 * std::log(1 - stream.unit(offset + i)));
            const double angle = std::numbers::pi * (2 * stream.unit(offset + i + 1) - 1);
            block[i] = mean + radius * std::cos(angle);
            block[i + 1] = mean + radius * std::sin(angle);
        }
    });
}

HostTensor random_dominant(const TensorSpec& spec, std::uint64_t seed) {
    const Stream stream(seed);
    const std::size_t rows = spec.shape.rbegin()[1];
    const std::size_t columns = spec.shape.back();
    return by_blocks(spec, [&](std::size_t offset, Block& block) {
        for (std::size_t i = offset; i < offset + block.size(); ++i) {
            block[i - offset] = i / columns % rows == i % columns
                                    ? 1 + stream.unit(i)
                                    : (2 * stream.unit(i) - 1) / static_cast<double>(std::max(rows, columns));
        }
    });
}

HostTensor random_integers(const TensorSpec& spec, std::int64_t low, std::int64_t high, std::uint64_t seed) {
    if (low >= high) {
        throw Error(ErrorCategory::input, fmt::format("there is no integer from {} up to {}", low, high));
    }
    std::array<std::byte, 8> scratch{};
    if (!store_scalar(spec.type, low, scratch.data()) || !store_scalar(spec.type, high - 1, scratch.data())) {
        throw Error(ErrorCategory::input,
                    fmt::format("the integers from {} up to {} do not all fit {}", low, high, to_string(spec.type)));
    }
    const Stream stream(seed);
    const std::uint64_t count = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
    const auto draw = [&](std::size_t offset) {
        const auto step = static_cast<std::uint64_t>((static_cast<__uint128_t>(stream.bits(offset)) * count) >> 64U);
        return static_cast<std::int64_t>(static_cast<std::uint64_t>(low) + step);
    };
    if (is_floating(spec.type)) {
        return by_blocks(spec, [&](std::size_t offset, Block& block) {
            for (std::size_t i = 0; i < block.size(); ++i) {
                block[i] = static_cast<double>(draw(offset + i));
            }
        });
    }
    switch (size_of(spec.type)) {
    case 1:
        return integers_as<std::uint8_t>(spec, draw);
    case 2:
        return integers_as<std::uint16_t>(spec, draw);
    case 4:
        return integers_as<std::uint32_t>(spec, draw);
    default:
        return integers_as<std::uint64_t>(spec, draw);
    }
}

} // namespace lathe
