#include "cache_flush.hpp"

#include "../placement.hpp"

#include <fmt/core.h>

#include <sched.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <thread>

namespace lathe::worker {
namespace {

constexpr std::size_t mib = std::size_t{1} << 20U;

/// What one core reads: twice its part of every cache that it uses. Specific to Linux.
struct Share {
    int cpu = 0;
    std::size_t offset = 0;
    std::size_t bytes = 0;
};

std::vector<Share> find_shares() {
    cpu_set_t allowed;
    CPU_ZERO(&allowed);
    ::sched_getaffinity(0, sizeof allowed, &allowed);
    std::map<int, std::vector<std::pair<std::string, std::size_t>>> caches_of;
    std::map<std::string, std::size_t> users;
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
        for (int index = 0; CPU_ISSET(cpu, &allowed); ++index) {
            auto& caches = caches_of[cpu];
            const std::string folder = fmt::format("/sys/devices/system/cpu/cpu{}/cache/index{}/", cpu, index);
            std::size_t kib = 0;
            std::string sharers;
            if (!(std::ifstream(folder + "size") >> kib) || !(std::ifstream(folder + "shared_cpu_list") >> sharers)) {
                break;
            }
            ++users[caches.emplace_back(fmt::format("{} {}", index, sharers), kib << 10U).first];
        }
    }
    std::vector<Share> shares;
    shares.reserve(caches_of.size());
    std::size_t offset = 0;
    for (const auto& [cpu, caches] : caches_of) {
        std::size_t bytes = caches.empty() ? std::max(128 * mib / caches_of.size(), 4 * mib) : 0;
        for (const auto& [name, size] : caches) {
            bytes += 2 * size / users[name];
        }
        shares.push_back({cpu, offset, bytes});
        offset += bytes;
    }
    return shares;
}

const std::vector<Share>& shares() {
    static const std::vector<Share> found = find_shares();
    return found;
}

/// Every core reads, since each has caches of its own. Filling would not do: large fills bypass the caches.
void flush_host(std::size_t bytes) {
    static const std::vector<char> memory(bytes, 1);
    const auto read = [](const Share& share) {
        constexpr std::size_t line = 64;
        const volatile char* const start = memory.data() + share.offset;
        for (std::size_t at = 0; at < share.bytes; at += line) {
            [[maybe_unused]] const char value = start[at];
        }
    };
    const int own_cpu = ::sched_getcpu();
    const Share* own = nullptr;
    std::vector<std::jthread> readers;
    for (const Share& share : shares()) {
        if (share.cpu == own_cpu) {
            own = &share;
            continue;
        }
        readers.emplace_back([share, read] {
            cpu_set_t only;
            CPU_ZERO(&only);
            CPU_SET(share.cpu, &only);
            ::sched_setaffinity(0, sizeof only, &only);
            read(share);
        });
    }
    if (own != nullptr) {
        read(*own);
    }
}

struct FlushBuffer {
    Buffer memory;
};

} // namespace

std::size_t flush_bytes(const Hardware& hardware) {
    if (runs_on_host(hardware)) {
        return shares().empty() ? 0 : shares().back().offset + shares().back().bytes;
    }
    const auto reported = std::ranges::find(hardware.properties, "L2_CACHE_SIZE", &Property::name);
    // OpenCL drivers may report any level as the cache, so there it is more than any GPU has.
    const std::size_t wanted = reported != hardware.properties.end() ? 2 * std::stoull(reported->value) : 256 * mib;
    return std::max<std::size_t>(std::min<std::size_t>(wanted, hardware.memory_bytes / 16) / mib, 1) * mib;
}

void flush_caches(const Backend& backend) {
    if (runs_on_host(backend.hardware())) {
        backend.finish();
        flush_host(flush_bytes(backend.hardware()));
        return;
    }
    const Device& device = backend.device();
    const FlushBuffer& buffer = device.attachment<FlushBuffer>(
        [&] { return std::make_shared<FlushBuffer>(FlushBuffer{device.allocate(flush_bytes(device.hardware()))}); });
    backend.queue().fill(buffer.memory, std::uint32_t{0x5a3c96e1}); // A GPU may compress zeros.
}

} // namespace lathe::worker
