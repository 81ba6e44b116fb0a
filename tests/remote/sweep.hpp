// An experiment with many configurations and one compile, and a way to lose workers in the middle of it.
#pragma once

#include "support/loopback_host.hpp"

#include <lathe/benchmark/plan.hpp>
#include <lathe/engine/benchmarking.hpp>
#include <lathe/engine/tuner.hpp>

#include <algorithm>
#include <thread>

namespace lathe::test {

/// PAD only tells the configurations apart. It is swept as well as tuned.
inline Project sweep_project(int configurations) {
    return {"/nowhere/sweep.lathe.toml",
            fmt::format(R"toml(format = 1
[params]
PAD = {{ values = "range({})", define = false }}
[tensors]
x = {{ type = "f32", shape = [1024], fill = "uniform(1, 2)" }}
y = {{ type = "f32", shape = [1024] }}
[[step]]
source = "k.cl"
args = ["x", "y", "PAD"]
global = [1024]
local = [64]
[[check]]
tensor = "y"
equals = "2 * x"
)toml",
                        configurations),
            {{"k.cl", "kernel void k(global const float* x, global float* y, int pad) {\n"
                      "    y[get_global_id(0)] = 2 * x[get_global_id(0)];\n}\n"}}};
}

inline std::string joined(const std::vector<std::string>& sentences) {
    std::string text;
    for (const std::string& sentence : sentences) {
        text.append(sentence).append("\n");
    }
    return text;
}

/// Calls `harm` after each row from the third on, until a loss has been noticed.
inline TuningResult tune_with_loss(const TuningRequest& request, const std::function<void()>& harm) {
    bool noticed = false;
    return tune(
        request,
        {.on_result =
             [&](const TuningResult& now) {
                 if (now.rows.size() >= 3 && !noticed) {
                     harm();
                 }
             },
         .on_news = [&](const std::string& news) { noticed = noticed || news.starts_with("A worker was lost"); }});
}

/// Measures every value of PAD on one device, and calls `harm` after each case until a loss has been noticed.
inline BenchmarkResult bench_with_loss(int cases, const std::string& device, const Spread& spread,
                                       const std::function<void()>& harm) {
    CaseMeasurer measurer({}, {}, spread);
    const Sweep sweep{.projects = {sweep_project(cases)},
                      .devices = {device},
                      .values = {{"PAD", fmt::format("range({})", cases)}},
                      .rule = {.least_ms = 20, .most_ms = 100}};
    BenchmarkResult result = plan_benchmark(sweep, measurer.devices({}, sweep.devices));
    bool noticed = false;
    const auto listen = [&](const Progress& news) { noticed = noticed || news.text.starts_with("A worker was lost"); };
    // A worker that dies between two cases is replaced with no news, so each try comes later into the next case.
    std::chrono::milliseconds delay{0};
    measurer.measure_all(result, {{}, listen}, [&](std::size_t /*index*/) {
        if (!noticed) {
            std::this_thread::sleep_for(delay);
            delay += std::chrono::milliseconds(15);
            harm();
        }
    });
    EXPECT_TRUE(noticed);
    EXPECT_EQ(std::ranges::count(result.cases, "correct", &BenchmarkCase::outcome), cases);
    return result;
}

inline std::size_t correct_rows(const TuningResult& result) {
    return static_cast<std::size_t>(std::ranges::count(result.rows, Status::correct, &TuningRow::status));
}

} // namespace lathe::test
