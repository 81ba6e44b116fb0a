#include "race.hpp"

#include <lathe/base/units.hpp>
#include <lathe/profiler/recorder.hpp>

#include <fmt/format.h>

#include <array>

namespace lathe::bench {
namespace {

std::string cell(const Timing& timing, double flops) {
    const std::string rate = flops > 0 ? ", " + format_rate(flops / (timing.median / 1000), "FLOP/s") : "";
    return fmt::format("{} ±{:.0f}%{}", format_time(timing.median), 100 * timing.noise(), rate);
}

void print(const Hardware& hardware, const std::vector<Row>& rows) {
    constexpr std::string_view layout = "  {:<17} {:<28} {:<23} {:<28} {:>6} {:>7} {}\n";
    fmt::print("{}: {}\n", hardware.id(), hardware.name);
    fmt::print(layout, "case", "Lathe", "peer", "peer's time", "speed", "target", "");
    for (const Row& row : rows) {
        const double speed = row.result.peer.median / row.result.ours.median;
        fmt::print(layout, row.name, cell(row.result.ours, row.flops), row.peer, cell(row.result.peer, row.flops),
                   fmt::format("{:.2f}×", speed), row.target > 0 ? fmt::format("{:.2f}×", row.target) : "",
                   row.target == 0       ? ""
                   : speed >= row.target ? "met"
                                         : "missed");
    }
}

} // namespace

Result race(const std::function<void()>& ours, const std::function<void()>& peer, std::size_t rounds,
            std::size_t repeats) {
    constexpr std::size_t warm_up_rounds = 2;
    std::array<std::vector<double>, 2> samples;
    for (std::size_t round = 0; round < warm_up_rounds + rounds; ++round) {
        for (const std::size_t side : {round % 2, 1 - round % 2}) {
            const std::int64_t start = now_ns();
            (side == 0 ? ours : peer)();
            const double milliseconds = static_cast<double>(now_ns() - start) / 1e6;
            if (round >= warm_up_rounds) {
                samples.at(side).push_back(milliseconds / static_cast<double>(repeats));
            }
        }
    }
    return {summarize(samples[0]), summarize(samples[1])};
}

void require_success(int status, const char* call) {
    if (status != 0) {
        throw Error(ErrorCategory::device, fmt::format("{} failed with status {}", call, status));
    }
}

int run(std::span<char*> arguments, const std::vector<std::string>& frameworks,
        const std::function<std::vector<Row>(const Backend&)>& measure) {
    if (arguments.size() > 2 || (arguments.size() == 2 && arguments[1][0] == '-')) {
        fmt::print(stderr,
                   "usage: {} [DEVICE]\nDEVICE belongs to {}. \"speed\" is the peer's median time over Lathe's.\n",
                   arguments[0], fmt::join(frameworks, " or "));
        return 2;
    }
    try {
        std::vector<Hardware> devices = list_hardware(frameworks).devices;
        if (arguments.size() == 2 || devices.empty()) { // With no device, this throws the reason.
            devices = {find_hardware(arguments.size() == 2 ? arguments[1] : "", frameworks)};
        }
        for (const Hardware& hardware : devices) {
            print(hardware, measure(Backend::open(hardware)));
        }
        return 0;
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}: {}\n", arguments[0], error.what());
        return 1;
    }
}

} // namespace lathe::bench
